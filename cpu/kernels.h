// What every file that is compiled for each instruction set includes.
#pragma once

#include "backend/simulation/texture_jobs.h"
#include "cpu/job_kernel.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

template <class Job>
void execute(Isa /*isa*/, const Rows<Job>& task, std::int64_t first, std::int64_t count) {
  const Job job = task.job;  // a copy, which no store can be taken to change
  for (auto y = static_cast<int>(first), width = task.width; y < first + count; ++y) {
    for (int x = 0; x < width; x += lanes) {
      job.template at<Pack>(x, y);
    }
  }
}

template <class Normals>
void execute(Isa /*isa*/, const LobeSamples<Normals>& task, std::int64_t first,
             std::int64_t count) {
  constexpr int block_size = 256;
  const Normals normals = task.normals;
  const OutputView out = task.out;
  SampleBlock<4, block_size> block;
  for (const std::int64_t end = first + count; first < end; first += block_size) {
    const auto size = static_cast<int>(lesser(block_size, end - first));
    block.read(task.list, first, size);
    for (int i = 0; i < size; i += lanes) {
      const Pack value = normals.value(task.quantity, block.uv(i), block.footprint(i),
                                       directions(block.light(i), block.view(i)));
      write_lanes(out, first + i, value, size - i);
    }
  }
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA

template <class Isa, class Task>
void glintkit::detail::cpu::Compiled<Isa, Task>::run(const Task& task, std::int64_t first,
                                                     std::int64_t count) {
  execute(Isa{}, task, first, count);
}

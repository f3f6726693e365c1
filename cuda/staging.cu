#include <deque>
#include <map>
#include <mutex>
#include <semaphore>

#include "backend/support/threads.h"
#include "cuda/staging.cuh"

namespace glintkit::detail::cuda {
namespace {

/// Pinning memory takes milliseconds, so stages last as long as the process.
class StageLoan {
 public:
  explicit StageLoan(int gpu) : gpu_(gpu) {
    limit.acquire();
    const std::scoped_lock lock(mutex);
    if (std::vector<Stage>& stages = idle[gpu]; !stages.empty()) {
      stage_ = stages.back();
      stages.pop_back();
    }
  }
  ~StageLoan() {
    const std::scoped_lock lock(mutex);
    idle[gpu_].push_back(stage_);
    limit.release();
  }
  StageLoan(const StageLoan&) = delete;
  StageLoan& operator=(const StageLoan&) = delete;

  const Stage& stage() {
    if (stage_.pinned == nullptr) {
      check(cudaMallocHost(&stage_.pinned, Stage::bytes));
    }
    if (stage_.device == nullptr) {
      check(cudaMalloc(&stage_.device, Stage::bytes));
    }
    if (stage_.stream == nullptr) {
      stage_.stream = own_stream().release();
    }
    return stage_;
  }

 private:
  static inline std::counting_semaphore<> limit{16};  // enough threads to fill any bus
  static inline std::mutex mutex;
  static inline std::map<int, std::vector<Stage>> idle;

  int gpu_;
  Stage stage_{};
};

}  // namespace

void Stage::send(std::int64_t count) const {
  check(cudaMemcpyAsync(device, pinned, count, cudaMemcpyHostToDevice, stream));
}

void Stage::receive(void* target, const void* device_source, std::int64_t count) const {
  check(cudaMemcpyAsync(pinned, device_source, count, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  std::memcpy(target, pinned, count);
}

void for_each_staged(int gpu, std::int64_t size, std::int64_t grain,
                     const std::function<void(const Stage&, std::int64_t, std::int64_t)>& work) {
  // A thread's pieces are neighbours, so that threads do not fault the same fresh pages.
  const std::int64_t run = grain * ceil_div(ceil_div(size, grain), 4 * thread_count());
  parallel_for(size, run, [&](std::int64_t first, std::int64_t count) {
    const CurrentGpu current(gpu);
    StageLoan loan(gpu);
    for (std::int64_t done = 0; done < count; done += grain) {
      work(loan.stage(), first + done, lesser(grain, count - done));
    }
  });
}

void queue_upload(int gpu, void* target, const void* source, std::int64_t bytes,
                  cudaStream_t stream) {
  // The driver may read the source as late as when the stream gets there. So it reads a copy, which
  // is freed only once its event has passed.
  struct Upload {
    std::vector<char> bytes;
    cudaEvent_t done = nullptr;
  };
  static std::mutex mutex;
  static auto& uploads = *new std::map<int, std::deque<Upload>>;  // outlives copies queued at exit
  const std::scoped_lock lock(mutex);
  const OutsideCapture outside;
  std::deque<Upload>& queue = uploads[gpu];
  for (; !queue.empty() && cudaEventQuery(queue.front().done) != cudaErrorNotReady;
       queue.pop_front()) {
    cudaEventDestroy(queue.front().done);
  }
  cudaEvent_t done = nullptr;
  check(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
  const auto* first = static_cast<const char*>(source);
  queue.push_back({{first, first + bytes}, done});
  check(cudaMemcpyAsync(target, queue.back().bytes.data(), bytes, cudaMemcpyHostToDevice, stream));
  check(cudaEventRecord(done, stream));
}

void staged_upload(int gpu, void* target, const void* source, std::int64_t bytes) {
  for_each_staged(gpu, bytes, Stage::bytes,
                  [&](const Stage& stage, std::int64_t first, std::int64_t count) {
                    std::memcpy(stage.pinned, static_cast<const char*>(source) + first, count);
                    check(cudaMemcpyAsync(static_cast<char*>(target) + first, stage.pinned, count,
                                          cudaMemcpyHostToDevice, stage.stream));
                    check(cudaStreamSynchronize(stage.stream));
                  });
}

void staged_download(int gpu, void* target, const void* source, std::int64_t bytes) {
  for_each_staged(gpu, bytes, Stage::bytes,
                  [&](const Stage& stage, std::int64_t first, std::int64_t count) {
                    stage.receive(static_cast<char*>(target) + first,
                                  static_cast<const char*>(source) + first, count);
                  });
}

}  // namespace glintkit::detail::cuda

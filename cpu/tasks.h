// Work that is compiled once for each instruction set.
//
// A task is a struct. In the namespace of an instruction set, `execute(Isa, task, first, count)`
// does a share of it on the calling thread. No result depends on how the work is shared out.
#pragma once

#include "backend/jobs/operation.h"

namespace glintkit::detail::cpu {

// NOLINTBEGIN(bugprone-forward-declaration-namespace): each is defined where it is compiled
namespace portable {
struct Isa;
}
namespace avx2 {
struct Isa;
}
namespace avx512 {
struct Isa;
}
// NOLINTEND(bugprone-forward-declaration-namespace)

/// A file that is compiled for each instruction set instantiates this for each task that it has.
template <class Isa, class Task>
struct Compiled {
  static void run(const Task& task, std::int64_t first, std::int64_t count);
};

/// The rows of an image.
template <class Job>
struct Rows {
  const Job& job;
  int width;
};

/// The samples of a material's list.
template <class Normals>
struct JobSamples {
  const Normals& normals;
  const Operation& operation;
  const WideList& list;
  OutputView out;
};

/// The samples of a bare lobe's list.
template <class Normals>
struct LobeSamples {
  const Normals& normals;
  Quantity quantity;
  const SampleList& list;
  OutputView out;
};

}  // namespace glintkit::detail::cpu

#include "backend/support/threads.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace glintkit::detail {
namespace {

TEST(ParallelFor, NestedAndConcurrentLoopsVisitEachIndexOnce) {
  constexpr int side = 101;
  constexpr int callers = 3;
  constexpr int rounds = 50;
  std::vector<std::atomic<int>> visits(std::size_t{side} * side);
  const auto visit_all = [&] {
    for (int round = 0; round < rounds; ++round) {
      parallel_for(side, 1, [&](std::int64_t row, std::int64_t /*one*/) {
        parallel_for(side, 7, [&](std::int64_t first, std::int64_t count) {
          std::for_each_n(&visits[row * side + first], count, [](auto& seen) { ++seen; });
        });
      });
    }
  };
  {
    std::vector<std::jthread> threads(callers);
    std::ranges::generate(threads, [&] { return std::jthread(visit_all); });
  }
  EXPECT_TRUE(std::ranges::all_of(visits, [](auto& seen) { return seen == callers * rounds; }));
}

TEST(ParallelFor, AnExceptionStopsTheLoopAndReachesTheCaller) {
  std::atomic<int> started = 0;
  const auto fail = [&](std::int64_t /*first*/, std::int64_t /*count*/) {
    ++started;
    throw std::range_error("from a piece");
  };
  EXPECT_THROW(parallel_for(1'000'000, 1, fail), std::range_error);
  EXPECT_LE(started, thread_count());
}

}  // namespace
}  // namespace glintkit::detail

#pragma once

#include <glintkit/device.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace glintkit::detail {

class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (const std::string problem = GetParam() == "cuda" ? cuda_problem() : ""; !problem.empty()) {
      const char* required = std::getenv("GLINTKIT_REQUIRE_GPU");
      ASSERT_FALSE(required != nullptr && std::string(required) == "1") << problem;
      GTEST_SKIP() << problem;
    }
  }

  static Device device() { return Device::named(GetParam()); }
};

#define GLINTKIT_ON_EACH_DEVICE(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, testing::Values("cpu", "cuda"), \
                           [](const auto& test) { return test.param; })

}  // namespace glintkit::detail

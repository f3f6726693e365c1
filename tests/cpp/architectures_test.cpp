#include "cuda/architectures.h"

#include <gtest/gtest.h>

namespace glintkit::detail::cuda {
namespace {

TEST(Architectures, AGpuWithoutCodeIsNamed) {
  EXPECT_EQ(missing_code("A10", 860, {750, 800}, false), "");
  EXPECT_EQ(missing_code("B200", 1000, {750, 900}, true), "");
  EXPECT_EQ(missing_code("H100", 900, {750, 800}, false),
            "this build has no code for the H100 (sm_90), only for sm_75 sm_80");
  EXPECT_NE(missing_code("V100", 700, {750, 900}, true), "");
}

}  // namespace
}  // namespace glintkit::detail::cuda

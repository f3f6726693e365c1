#include "lobes/flakes/charts.h"

namespace glintkit::detail {

namespace {

/// A chart has no share until it is this near to being the nearest, so most normals need only one
/// or two.
constexpr float least_nearness = 0.6F;
/// It lies along no axis, and so gives each a tangent.
constexpr Vec3<float> oblique{0.2F, 0.5F, 0.84F};

TangentFrame<float> frame_about(const Vec3<float>& z, const Vec3<float>& towards_y) {
  const Vec3<float> x = normalize(cross(towards_y, z));
  return {x, cross(z, x), z};
}

}  // namespace

std::array<Chart, 3> charts_about(const Vec3<float>& normal) {
  const Vec3<float> size{abs(normal.x), abs(normal.y), abs(normal.z)};
  const float high = max(size.x, max(size.y, size.z)), low = min(size.x, min(size.y, size.z));
  const float middle = max(min(size.x, size.y), min(max(size.x, size.y), size.z));
  // The normal is the sum of the three unit axes, each times its nearness.
  const float nearness[] = {high - middle, std::sqrt(2.0F) * (middle - low), std::sqrt(3.0F) * low};
  const float floor = least_nearness * max(nearness[0], max(nearness[1], nearness[2]));
  const float least_sizes[] = {high, middle, low};

  std::array<Chart, 3> charts{};
  float total = 0;
  for (int n = 0; n < 3; ++n) {
    const auto step = [&](float x) {
      return abs(x) >= least_sizes[n] ? std::copysign(1.0F, x) : 0;
    };
    const Vec3<float> axis = normalize(Vec3<float>{step(normal.x), step(normal.y), step(normal.z)});
    const TangentFrame<float> plane = frame_about(axis, oblique);
    charts[n] = {max(nearness[n] - floor, 0.0F), dot(axis, normal), plane,
                 frame_about(normal, plane.y)};
    total += charts[n].share;
  }
  for (Chart& chart : charts) {
    chart.share /= total;
  }
  return charts;
}

}  // namespace glintkit::detail

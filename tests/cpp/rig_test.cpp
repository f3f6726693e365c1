#include "host/capture/rig.h"

#include <gtest/gtest.h>

namespace glintkit::detail {
namespace {

TEST(Rig, AFootprintIsTheDerivativeOfUv) {
  for (const std::array<double, 2> curvature : {std::array{0.0, 0.0}, {0.4, 0.0}, {0.0, -0.4}}) {
    const Geometry geometry = geometry_of({.width = 400,
                                           .height = 300,
                                           .fov_deg = 40,
                                           .camera = {0.3, -0.2, 1},
                                           .curvature = curvature});
    const SurfacePoint<double> point = surface_point(geometry, 330.0, 40.0);
    const Vec2<double> right = surface_point(geometry, 330.01, 40.0).uv;
    const Vec2<double> below = surface_point(geometry, 330.0, 40.01).uv;
    EXPECT_NEAR(point.footprint.dx.x, (right.x - point.uv.x) * 100, 2e-7);
    EXPECT_NEAR(point.footprint.dx.y, (right.y - point.uv.y) * 100, 2e-7);
    EXPECT_NEAR(point.footprint.dy.x, (below.x - point.uv.x) * 100, 2e-7);
    EXPECT_NEAR(point.footprint.dy.y, (below.y - point.uv.y) * 100, 2e-7);
  }
}

TEST(Rig, AFlashsHighlightIsWhereItWasPut) {
  const Rig rig{.width = 400, .height = 300, .fov_deg = 60, .curvature = {0.3, 0.1}};
  for (const Pose pose : {Pose::tilted, Pose::shifted}) {
    const Geometry geometry = geometry_with_highlight(rig, {290, 60}, pose);
    EXPECT_LT(surface_point(geometry, 290.0, 60.0).slope(), 1e-5);
    EXPECT_GT(surface_point(geometry, 200.0, 150.0).slope(), 0.3);
  }
}

TEST(Rig, TheCornersOfASquareOnViewGiveThatView) {
  Rig rig{.width = 400, .height = 300, .fov_deg = 50, .light = {{0.2, 0.1, 1, 1}}};
  const SurfacePoint<double> aimed = surface_point(geometry_of(rig), 120.0, 80.0);
  rig.corners = {{{100, 50}, {300, 50}, {300, 250}, {100, 250}}};
  rig.uv_width = 0.5;
  const SurfacePoint<double> framed = surface_point(geometry_of(rig), 120.0, 80.0);
  EXPECT_NEAR(framed.directions.h.x, aimed.directions.h.x, 1e-6);
  EXPECT_NEAR(framed.directions.h.y, aimed.directions.h.y, 1e-6);
  EXPECT_NEAR(framed.irradiance, aimed.irradiance, 1e-6);
  EXPECT_NEAR(framed.footprint.dy.y, aimed.footprint.dy.y, 1e-9);
}

}  // namespace
}  // namespace glintkit::detail

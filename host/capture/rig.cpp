#include "host/capture/rig.h"

#include <Eigen/Geometry>

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector2d;
using Eigen::Vector3d;
using Eigen::Vector4d;

/// A camera in Geometry's coordinates.
struct View {
  Matrix3d to_plane;  // from homogeneous pixels
  Vector4d eye;
  Vector3d middle;  // of the sample
};

double focal_pixels(const Rig& rig) {
  return rig.width / 2.0 /
         std::tan(in_range("the field of view in degrees", rig.fov_deg.value_or(0), 1, 140) * pi /
                  360);
}

/// From homogeneous pixels to (right, down, `depth`) about the image's centre.
Matrix3d centred(const Rig& rig, double depth) {
  return Matrix3d{{1, 0, -rig.width / 2.0}, {0, 1, -rig.height / 2.0}, {0, 0, depth}};
}

Vector3d camera_direction(const Rig& rig) {
  const Vector3d direction = Vector3d(rig.camera[0], -rig.camera[1], rig.camera[2]).normalized();
  require(direction.z() > 0.05, "the camera must be less than 87 degrees from the normal");
  return direction;
}

Matrix3d turning(const Vector3d& from, const Vector3d& to) {
  const Vector3d axis = from.cross(to);
  return Eigen::Quaterniond(1 + from.dot(to), axis.x(), axis.y(), axis.z()).normalized().matrix();
}

/// A camera that looks at the sample's middle, turned from square on.
View aimed(const Rig& rig, const Matrix3d& turn) {
  const double pixel = rig.uv_width / rig.width;
  const Vector3d middle(pixel * rig.width / 2, pixel * rig.height / 2, 0);
  Vector4d eye;
  if (rig.fov_deg) {
    eye << middle + turn.col(2) * pixel * focal_pixels(rig), 1;
  } else {
    eye << turn.col(2), 0;
  }
  // The line from the eye through a pixel's place on the plane of focus meets z = 0.
  Matrix3d focused = pixel * turn * centred(rig, 0);
  focused.col(2) += middle;
  Matrix3d to_plane = eye.z() * focused - eye.head<3>() * focused.row(2);
  to_plane.row(2) = Eigen::RowVector3d(0, 0, eye.z()) - eye.w() * focused.row(2);
  return {to_plane, eye, middle};
}

/// From the unit square to the corners' pixels.
Matrix3d corner_homography(const Corners& corners) {
  Eigen::Matrix<double, 3, 4> points;
  for (int i = 0; const auto& [x, y] : corners) {
    points.col(i++) << x, y, 1;
  }
  for (int i = 0; i < 4; ++i) {
    require(points.col(i).dot(points.col((i + 1) % 4).cross(points.col((i + 2) % 4))) > 0,
            "the corners must go clockwise round a convex shape: top left, top right, bottom "
            "right, bottom left");
  }
  const Matrix3d others = points(Eigen::indexing::all, {1, 3, 0});
  const Matrix3d scaled = others * (others.inverse() * points.col(2)).asDiagonal();
  return scaled * Matrix3d{{1, 0, 0}, {0, 1, 0}, {1, 1, -1}};
}

View from_corners(const Rig& rig, const Corners& corners) {
  const auto chord = [](double arc, double k) {
    return k == 0 ? arc : 2 * std::sin(arc * k / 2) / k;
  };
  const Matrix3d square_to_pixels = corner_homography(corners);
  // Its columns are the two edges and the first corner, as the camera sees them, up to a scale.
  const Matrix3d seen = rig.fov_deg ? Matrix3d(centred(rig, -focal_pixels(rig)) * square_to_pixels)
                                    : square_to_pixels;
  require(rig.fov_deg || rig.uv_height,
          "corners under a telecentric lens need the sample's height as well as its width");
  const double width = chord(rig.uv_width, rig.curvature[0]);
  const double seen_height = width * seen.col(1).norm() / seen.col(0).norm();
  const double height = rig.uv_height ? chord(*rig.uv_height, rig.curvature[1]) : seen_height;
  const Vector3d size(width, height, 1);
  Vector4d eye;
  if (rig.fov_deg) {
    const double skew = seen.col(0).normalized().dot(seen.col(1).normalized());
    require(abs(skew) < 0.1 && abs(std::log(height / seen_height)) < 0.1,
            "the corners are not those of such a rectangle under this field of view: its sides "
            "would be in the ratio ",
            width / seen_height, " and meet at ", std::acos(skew) * 180 / pi, " degrees");
    const Vector3d x = seen.col(0).normalized();
    const Vector3d y = seen.col(1).normalized();
    const Vector3d sum = (x + y).normalized() / std::sqrt(2);  // the nearest axes at right angles
    const Vector3d difference = (x - y).normalized() / std::sqrt(2);
    const Vector3d to_eye = -seen * Vector3d(0.5, 0.5, 1) *
                            std::sqrt(width * height / seen.col(0).norm() / seen.col(1).norm());
    eye << width / 2 + to_eye.dot(sum + difference), height / 2 + to_eye.dot(sum - difference),
        abs(to_eye.dot(x.cross(y).normalized())), 1;
  } else {
    eye << camera_direction(rig), 0;
  }
  // The corners lie in z = 0, and a curved sample's middle stands above them.
  const auto sag = [](double chord, double k) {
    return k * square(chord / 2) / (1 + std::sqrt(max(1 - square(k * chord / 2), 0.0)));
  };
  return {size.asDiagonal() * square_to_pixels.inverse(),
          eye,
          {width / 2, height / 2, sag(width, rig.curvature[0]) + sag(height, rig.curvature[1])}};
}

Geometry assembled(const Rig& rig, const View& view) {
  Vector4d light = view.eye;
  if (rig.light) {
    const auto& [x, y, z, w] = *rig.light;
    require(z > 0, "the light must be in front of the sample");
    light << Vector3d(x, -y, z) + w * view.middle, w;
  }
  const Eigen::Matrix3f rows = (view.to_plane / view.to_plane.row(2).norm()).cast<float>();
  const auto point = [](const Eigen::Vector3f& v) { return Vec3<float>{v.x(), v.y(), v.z()}; };
  const auto position = [](const Eigen::Vector4f& v) {
    return Position{v.x(), v.y(), v.z(), v.w()};
  };
  return {point(rows.row(0)),
          point(rows.row(1)),
          point(rows.row(2)),
          position(view.eye.cast<float>()),
          position(light.cast<float>()),
          static_cast<float>((light.head<3>() - light.w() * view.middle).norm()),
          {static_cast<float>(rig.curvature[0]), static_cast<float>(rig.curvature[1]),
           point(view.middle.cast<float>())}};
}

}  // namespace

Geometry geometry_of(const Rig& rig) {
  in_range("the photograph's width in UV units", rig.uv_width, 1e-3, 1e3);
  return assembled(rig, rig.corners
                            ? from_corners(rig, *rig.corners)
                            : aimed(rig, turning(Vector3d::UnitZ(), camera_direction(rig))));
}

Geometry geometry_with_highlight(const Rig& rig, const Vec2<double>& pixel, Pose pose) {
  const Vector3d ray = centred(rig, -focal_pixels(rig)) * Vector3d(pixel.x, pixel.y, 1);
  View view = aimed(rig, pose == Pose::tilted ? turning(-ray.normalized(), Vector3d::UnitZ())
                                              : Matrix3d::Identity());
  const Vector2d highlight = (view.to_plane * Vector3d(pixel.x, pixel.y, 1)).hnormalized();
  view.eye.head<2>() = view.middle.head<2>() = highlight;
  return assembled(rig, view);
}

double pixel_size(const Geometry& geometry, const Vec2<float>& pixel) {
  const auto [dx, dy] = surface_point(geometry, pixel.x, pixel.y).footprint;
  return sqrt(abs(dx.x * dy.y - dx.y * dy.x));
}

}  // namespace glintkit::detail

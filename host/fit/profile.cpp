#include "host/fit/profile.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "backend/threads.h"
#include "host/fit/parameters.h"

namespace glintkit {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

struct Rectangle {
  int x, y, width, height;

  Vec2<float> centre() const {
    return {static_cast<float>(2 * x + width) / 2, static_cast<float>(2 * y + height) / 2};
  }
};

/// Halves rectangles until each is no longer than `largest(its centre)`.
template <class Largest>
std::vector<Rectangle> tile(const Photograph& photograph, Largest largest) {
  std::vector<Rectangle> done;
  std::vector<Rectangle> pending{{0, 0, photograph.width, photograph.height}};
  while (!pending.empty()) {
    const auto [x, y, width, height] = pending.back();
    const double limit = std::max(largest(pending.back().centre()), 2.0);
    pending.pop_back();
    if (std::max(width, height) <= limit) {
      done.push_back({x, y, width, height});
    } else if (width >= height) {
      pending.insert(pending.end(),
                     {{x, y, width / 2, height}, {x + width / 2, y, width - width / 2, height}});
    } else {
      pending.insert(pending.end(),
                     {{x, y, width, height / 2}, {x, y + height / 2, width, height - height / 2}});
    }
  }
  return done;
}

Block average(const Photograph& photograph, const Luminance& luminance, const Rectangle& area) {
  Block block{area.centre(), 0, 0, {}};
  const std::int64_t step = photograph.channels == 3 ? 1 : 0;
  for (std::int64_t y = area.y; y < area.y + area.height; ++y) {
    const std::int64_t first = y * photograph.width + area.x;
    for (std::int64_t i = first; i < first + area.width; ++i) {
      if (!std::isnan(luminance.pixels[i])) {
        block.pixels += 1;
        block.luminance += luminance.pixels[i];
        for (int c = 0; c < 3; ++c) {
          block.rgb[c] +=
              std::min(photograph.pixels[i * photograph.channels + c * step], 16 * luminance.white);
        }
      }
    }
  }
  block.luminance /= block.pixels;
  return block;
}

template <class Largest>
std::vector<Block> blocks_of(const Photograph& photograph, const Luminance& luminance,
                             Largest largest) {
  const std::vector<Rectangle> areas = tile(photograph, largest);
  std::vector<Block> blocks(areas.size());
  parallel_for(std::ssize(areas), 16, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t i = first; i < first + count; ++i) {
      blocks[i] = average(photograph, luminance, areas[i]);
    }
  });
  std::erase_if(blocks, [](const Block& block) { return block.pixels == 0; });
  return blocks;
}

struct FirstLook {
  Vec2<float> highlight;
  double dark, typical, bright;
};

FirstLook first_look(std::vector<Block> blocks, double white) {
  std::ranges::sort(blocks, {}, &Block::luminance);
  const auto quantile = [&](double q) {
    const auto index = static_cast<std::size_t>(q * static_cast<double>(blocks.size() - 1));
    return std::max(blocks[index].luminance, 1e-4 * white);
  };
  const double threshold = (quantile(0.5) + quantile(0.998)) / 2;
  Vec3<double> sum{0, 0, 0};
  for (const Block& block : blocks) {
    const double weight = std::max(block.luminance - threshold, 1e-12 * white);
    sum = sum + Vec3<double>{block.centre.x, block.centre.y, 1} * weight;
  }
  return {{static_cast<float>(sum.x / sum.z), static_cast<float>(sum.y / sum.z)},
          quantile(0.05),
          quantile(0.5),
          quantile(0.99)};
}

class ProfileModel {
 public:
  ProfileModel(const Photograph& photograph, const std::vector<Block>& blocks,
               const FirstLook& look, double white)
      : photograph_(photograph), blocks_(blocks), white_(white) {
    const double width = photograph.width;
    const double height = photograph.height;
    const double bright = look.bright;
    const double pixel_step = std::max(width, height) / 500;
    parameters_.add({"x", -width / 2, 1.5 * width, pixel_step, {}}, look.highlight.x);
    parameters_.add({"y", -height / 2, 1.5 * height, pixel_step, {}}, look.highlight.y);
    parameters_.add({"alpha", least_alpha, 1, 0.03, 0}, 0.2);
    parameters_.add({"flake_peak", 0, 1e3 * bright, 0.05, 1e-2 * bright}, bright - look.dark);
    parameters_.add({"base", 0, 10 * bright, 0.05, 0.05 * look.typical}, look.dark);
    parameters_.add({"coat_peak", 0, 1e6 * bright, 0.2, 1e-2 * bright}, bright);
    parameters_.add({"coat_ratio", least_coat_ratio, most_coat_ratio, 0.1, 0}, 0.1);

    // Square roots even out the sparkle's variance, which grows with the mean. Past a certain
    // size, a block's error is the model's and no longer falls.
    const double saturating_pixels = width * height / 2000;
    weights_.resize(std::ssize(blocks));
    observed_.resize(std::ssize(blocks));
    for (Eigen::Index i = 0; const Block& block : blocks) {
      weights_[i] = 30 * std::sqrt(block.pixels / (block.pixels + saturating_pixels) / bright);
      observed_[i++] = std::sqrt(block.luminance);
    }
  }

  const Parameters& parameters() const { return parameters_; }

  Geometry geometry(const VectorXd& x) const {
    return with_highlight_at(photograph_.geometry, {get(x, "x"), get(x, "y")});
  }

  Paint paint(const VectorXd& x) const {
    const float alpha = get(x, "alpha");
    const float coat_alpha = alpha * get(x, "coat_ratio");
    return {get(x, "flake_peak") * 4 * pi * square(alpha),
            get(x, "base") * pi,
            get(x, "coat_peak") * 4 * pi * square(coat_alpha),
            {coat_alpha, coat_alpha}};
  }

  MatrixXd operator()(const MatrixXd& points) const {
    MatrixXd residuals(observed_.size(), points.cols());
    parallel_for(points.cols(), 1, [&](std::int64_t column, std::int64_t /*one*/) {
      const VectorXd x = points.col(column);
      const Geometry moved = geometry(x);
      const Paint lobes = paint(x);
      const Alpha alpha{get(x, "alpha"), get(x, "alpha")};
      for (Eigen::Index i = 0; const Block& block : blocks_) {
        const double mean =
            lobes.mean_radiance(surface_point(moved, block.centre.x, block.centre.y), alpha);
        residuals(i, column) = weights_[i] * (std::sqrt(std::min(mean, white_)) - observed_[i]);
        ++i;
      }
    });
    return residuals;
  }

  float get(const VectorXd& x, std::string_view name) const {
    return static_cast<float>(parameters_.get(x, name));
  }

 private:
  const Photograph& photograph_;
  const std::vector<Block>& blocks_;
  double white_;
  Parameters parameters_;
  VectorXd weights_, observed_;
};

constexpr LeastSquaresOptions profile_options{.difference = 0.05, .tolerance = 0.01};

/// From each block's own residual, since the blocks' variances are known only roughly.
Estimate position_estimate(const ProfileModel& model, const VectorXd& x, std::string_view name) {
  const Parameters& parameters = model.parameters();
  const MatrixXd slopes =
      central_jacobian(std::cref(model), x, parameters.bounds(), profile_options.difference);
  MatrixXd normal = slopes.transpose() * slopes;
  normal.diagonal().array() += 1e-6;
  const Eigen::Index i = parameters.index(name);
  const VectorXd influence = slopes * normal.ldlt().solve(VectorXd::Unit(x.size(), i));
  const double reach = 1.96 * influence.cwiseProduct(model(x)).norm();
  const Parameter& parameter = parameters[name];
  return {parameter.value(x[i]), parameter.value(x[i] - reach), parameter.value(x[i] + reach)};
}

}  // namespace

Profile fit_profile(const Photograph& photograph, const Luminance& luminance) {
  const double side = std::sqrt(static_cast<double>(photograph.width) * photograph.height);
  const FirstLook look = first_look(
      blocks_of(photograph, luminance, [&](Vec2<float>) { return side / 24; }), luminance.white);
  Profile profile{};
  profile.blocks = blocks_of(photograph, luminance, [&](Vec2<float> centre) {
    const double distance = std::hypot(centre.x - look.highlight.x, centre.y - look.highlight.y);
    return std::clamp(distance / 3, side / 200, side / 15);
  });

  const ProfileModel model(photograph, profile.blocks, look, luminance.white);
  const Parameters& parameters = model.parameters();
  // The widths start in proportion to the slopes that the frame covers.
  const double corner_slope = surface_point(photograph.geometry, 0.0, 0.0).slope();
  LeastSquaresSummary best{parameters.start(), INFINITY, false};
  for (const double share : {0.07, 0.2, 0.6}) {
    const VectorXd start = parameters.with(parameters.start(), "alpha", share * corner_slope);
    LeastSquaresSummary summary =
        minimize(std::cref(model), start, parameters.bounds(), profile_options);
    if (summary.cost < best.cost) {
      best = std::move(summary);
    }
  }

  profile.highlight_x = position_estimate(model, best.x, "x");
  profile.highlight_y = position_estimate(model, best.x, "y");
  profile.geometry = model.geometry(best.x);
  profile.alpha = model.get(best.x, "alpha");
  profile.paint = model.paint(best.x);
  profile.peak = look.bright;
  profile.typical = look.typical;
  return profile;
}

Colors fit_colors(const Profile& profile, const Appearance& appearance) {
  const Paint& paint = appearance.paint;
  const Paint lobes[] = {{paint.flake_brightness, 0, 0, paint.coat_alpha},
                         {0, paint.diffuse, 0, paint.coat_alpha},
                         {0, 0, paint.coat, paint.coat_alpha}};
  const Eigen::Vector3d to_luminance = Eigen::Vector3f(luminance_weights).cast<double>();
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d target = Eigen::Matrix3d::Zero();
  for (const Block& block : profile.blocks) {
    const SurfacePoint<float> point =
        surface_point(profile.geometry, block.centre.x, block.centre.y);
    Eigen::Vector3d shares;
    for (int lobe = 0; lobe < 3; ++lobe) {
      shares[lobe] = lobes[lobe].mean_radiance(point, {appearance.alpha, appearance.alpha});
    }
    const Eigen::Vector3d rgb(block.rgb.data());
    if (block.luminance < 0.7 * appearance.sensor.white && rgb.minCoeff() > 0 && shares.sum() > 0) {
      shares /= shares.sum();
      normal += shares * shares.transpose();
      target += shares * rgb.transpose() / to_luminance.dot(rgb);
    }
  }
  // A lobe that the blocks barely show stays grey.
  constexpr double pull_to_grey = 0.5;
  normal.diagonal().array() += pull_to_grey;
  target.array() += pull_to_grey;
  const Eigen::Matrix3d colors = normal.ldlt().solve(target).cwiseMax(0);
  const auto row = [&](int lobe) { return Rgb{colors(lobe, 0), colors(lobe, 1), colors(lobe, 2)}; };
  return {row(0), row(1), row(2)};
}

}  // namespace glintkit

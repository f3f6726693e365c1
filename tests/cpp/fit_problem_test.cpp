#include <gtest/gtest.h>

#include <numbers>

#include "host/fit/photograph/foreign.h"
#include "host/fit/photograph/glint_angle.h"
#include "host/fit/problem/forward_model.h"
#include "tests/cpp/simulated_capture.h"

namespace glintkit::detail {
namespace {

TEST(Parameters, CoordinatesAreInStepsAndComeBackAsTheirValues) {
  const Parameter linear{"", Role::mean, 0, 8, 0.5, {}, 1};
  Parameter logarithmic = linear;
  logarithmic.log_offset = 1;
  Parameter squared = logarithmic;
  squared.is_squared = true;
  EXPECT_DOUBLE_EQ(linear.coordinate(3), 6);
  EXPECT_DOUBLE_EQ(logarithmic.coordinate(3), 2 * std::log(4));
  EXPECT_DOUBLE_EQ(squared.coordinate(3), 2 * std::log(10));
  for (const Parameter& own : {linear, logarithmic, squared}) {
    EXPECT_NEAR(own.value(own.coordinate(2.7)), 2.7, 1e-12);
    for (const double exact : {own.low, own.start, own.high}) {
      EXPECT_EQ(own.value(own.coordinate(exact)), exact);
    }
    EXPECT_EQ(own.value(-99), own.low);
    EXPECT_EQ(own.value(99), own.high);
  }
}

TEST(Parameters, AHypothesisFreesItsOwnAndResetsTheRest) {
  Parameters parameters;
  const Handle always = parameters.add({"", Role::mean, 0, 9, 1, {}, 1});
  const Handle coat = parameters.add({"", Role::mean, 0, 9, 1, {}, 2, INFINITY, Term::coat});
  parameters.add({"", Role::texture, 0, 9, 1, {}, 3, INFINITY, Term::tail, users::glint});
  const VectorXd x = VectorXd::Constant(3, 5);
  const auto expect = [](const Bounds& bounds, const Eigen::Vector3d& low,
                         const Eigen::Vector3d& high) {
    EXPECT_EQ(bounds.low, low);
    EXPECT_EQ(bounds.high, high);
  };
  const Hypothesis flakes{TextureModel::flakes, {Term::coat, Term::tail}};
  expect(parameters.bounds(flakes, x), {0, 0, 3}, {9, 9, 3});
  expect(parameters.bounds(flakes.with({}), x), {0, 2, 3}, {9, 2, 3});
  expect(parameters.bounds({TextureModel::glint, {Term::tail}, {Term::coat}}, x), {0, 2, 0},
         {9, 2, 9});
  EXPECT_TRUE(parameters.open_terms(flakes.without(Term::coat)).empty());
  expect(parameters.bounds(flakes, x, [](const Parameter& own) { return own.term == Term::coat; }),
         {5, 0, 3}, {5, 9, 3});
  EXPECT_EQ(parameters.open_terms(flakes), std::vector{Term::coat});

  parameters.hold(always, 4);
  parameters.hold(coat, 7);
  expect(parameters.bounds(flakes, x), {4, 7, 3}, {4, 7, 3});
  EXPECT_TRUE(parameters.open_terms(flakes).empty());
}

TEST(Parameters, APriorCostsItsSquaredDeviations) {
  Parameters parameters;
  const Handle known = parameters.add({"", Role::mean, 0.01, 99, 0.05, 0, 1, 0.25});
  const Handle unknown = parameters.add({"", Role::mean, 0, 9, 1, {}, 1});
  const VectorXd x =
      parameters.with(parameters.with(parameters.start(), unknown, 8), known, std::exp(0.75));
  EXPECT_NEAR(parameters.prior_cost(x), 9, 1e-9);
  EXPECT_NEAR(parameters.with_priors(MatrixXd::Ones(1, 1), x).squaredNorm(), 10, 1e-9);
}

class Modelling : public testing::Test {
 protected:
  VectorXd with(std::initializer_list<std::pair<Handle, double>> values) const {
    VectorXd x = problem_.parameters.start();
    for (const auto& [handle, value] : values) {
      x = problem_.parameters.with(x, handle, value);
    }
    return x;
  }

  const Rig rig_ = known_rig(96, 64);
  const SimulatedCapture capture_{{Device::Kind::cpu}, rig_, known_paint(rig_), 3};
  const FitProblem& problem_ = capture_.problem;
  const PaintHandles& paint_ = problem_.paint;
  const ForwardModel model_{problem_, {TextureModel::flakes, {Term::coat, Term::tail}}};
};

TEST_F(Modelling, ParametersMeanWhatTheirNamesSay) {
  const VectorXd x = with({{paint_.alpha, 0.2},
                           {paint_.anisotropy, 4},
                           {paint_.direction_deg, 30},
                           {paint_.flake_brightness, 0.5},
                           {paint_.flake_color.red, 3},
                           {problem_.of_photograph[0].falloff, 0.4}});
  const Appearance a = model_.appearance(x, 0);
  EXPECT_NEAR(a.paint.lobe.alpha.x, 0.4, 1e-6);
  EXPECT_NEAR(a.paint.lobe.alpha.y, 0.1, 1e-6);
  EXPECT_NEAR(a.paint.lobe.axis.y, -0.5, 1e-6);  // anticlockwise, with y down
  EXPECT_NEAR(luminance(a.paint.flakes), 0.5, 1e-6);
  EXPECT_NEAR(a.paint.flakes.x / a.paint.flakes.y, 3, 1e-5);
  EXPECT_NEAR(a.sensor.transmission(1.0F), 0.6, 1e-6);
}

TEST_F(Modelling, TheReportedDensityIsDrawnAndKeepsTheCountsVariance) {
  const VectorXd x = with({{paint_.count, 1e7}, {paint_.size_spread, 2}, {paint_.sparkle, 0.5}});
  const auto [density, spread, sparkle] = model_.appearance(x, 0).texture.values;
  EXPECT_NEAR(density / (square(sparkle) * (1 + square(spread))), 1e7, 10);
  std::map<std::string, double> reported;
  for (const Output& output : model_.outputs()) {
    reported[output.name] = output.at(x);
  }
  EXPECT_NEAR(reported.at("density"), density, 10);
  EXPECT_FALSE(reported.contains("log_density"));
}

TEST_F(Modelling, NearAnAnchorOnlyDrawnParametersChangeTheSparkles) {
  const VectorXd& start = problem_.parameters.start();
  const Appearance anchor = model_.appearance(start, 0, 3);
  const Appearance wider = model_.appearance_near(anchor, with({{paint_.alpha, 0.3}}), 0);
  EXPECT_TRUE(wider.texture == anchor.texture);
  EXPECT_FALSE(wider.paint == anchor.paint);
  EXPECT_FALSE(model_.appearance_near(anchor, with({{paint_.size_spread, 2}}), 0).texture ==
               anchor.texture);
  EXPECT_FALSE(model_.appearance(start, 0, 4).texture == anchor.texture);
}

TEST_F(Modelling, AUsersRangeHoldsOrIsRefused) {
  const FitOptions fixed{.ranges = {{"roughness", {0.5, 0.5}}}};
  const FitProblem problem(capture_.prepared, fixed);
  EXPECT_TRUE(problem.parameters[problem.paint.alpha].is_held());
  EXPECT_EQ(problem.parameters.get(problem.parameters.start(), problem.paint.alpha), 0.25);
  EXPECT_THROW(FitProblem(capture_.prepared, {.ranges = {{"alfa", {0.1, 0.2}}}}),
               std::invalid_argument);
  EXPECT_THROW(FitProblem(capture_.prepared, {.ranges = {{"alpha", {0.3, 0.2}}}}),
               std::invalid_argument);
}

// Over all shifts, an autocorrelation integrates to (integral of B)^2 / (integral of B^2), which
// for this bump is the pi theta^2 of docs/flakes.md.
TEST(BumpCorrelation, FallsFromOneToZeroOverTheAreaOfTheGlintAngle) {
  EXPECT_DOUBLE_EQ(bump_correlation(0), 1);
  EXPECT_EQ(bump_correlation(2 * std::sqrt(1.8)), 0);
  constexpr double step = 0.02;
  double area = 0;
  for (int i = 0; i < 150; ++i) {
    const double shift = (i + 0.5) * step;
    EXPECT_LE(bump_correlation(shift + step), bump_correlation(shift));
    area += 2 * std::numbers::pi * shift * step * bump_correlation(shift);
  }
  EXPECT_NEAR(area, std::numbers::pi, 0.01);
}

TEST(ForeignAreas, ALabelIsCoveredAndPaintIsNot) {
  constexpr int side = 256;
  const Rig rig = known_rig(side, side);
  SimulatedCapture capture({Device::Kind::cpu}, rig, known_paint(rig));
  const auto covered = [&] {
    std::vector<bool> is_covered(capture.pixels.size());
    for (const Rectangle& area : find_foreign_areas(
             capture.photograph, luminance_of(capture.photograph), {0, 0, side, side})) {
      area.each_pixel(side, [&](int x, int y, std::int64_t i) {
        if (std::min(x, y) >= 0 && std::max(x, y) < side) {
          is_covered[i] = true;
        }
      });
    }
    return is_covered;
  };
  EXPECT_EQ(std::ranges::count(covered(), true), 0);

  const Rectangle label{171, 187, 53, 37};
  for (const float level : {0.6F, 0.005F}) {
    label.each_pixel(side, [&](int, int, std::int64_t i) { capture.pixels[i] = level; });
    const std::vector<bool> is_covered = covered();
    int missed = 0;
    label.each_pixel(side, [&](int, int, std::int64_t i) { missed += is_covered[i] ? 0 : 1; });
    EXPECT_EQ(missed, 0) << level;
    EXPECT_LT(std::ranges::count(is_covered, true), 4 * label.width * label.height) << level;
  }
}

}  // namespace
}  // namespace glintkit::detail

#include "host/fit/mean/start.h"
#include "host/fit/results/diagnose.h"
#include "host/fit/results/intervals.h"
#include "tests/cpp/on_each_device.h"
#include "tests/cpp/simulated_capture.h"

namespace glintkit::detail {
namespace {

using Kind = Statistic::Kind;

constexpr int side = 192;

float deviate(std::int64_t index) {
  return normal_quantile(
      signed_fraction<float>(random_word(static_cast<std::uint32_t>(index), 5U)));
}

/// A mean image times 1 + a known texture.
class Summarizing : public OnEachDevice {
 protected:
  template <class Texture>
  void measure(Texture texture) {
    const Rig rig = known_rig(side, side);
    Appearance smooth = known_paint(rig);
    smooth.gains.sparkle = 0;
    smooth.sensor = {};
    SimulatedCapture capture(device(), rig, smooth);
    const PreparedPhotograph& prepared = capture.prepared[0];
    prepared.frame.window.each_pixel(
        side, [&](int x, int y, std::int64_t i) { capture.pixels[i] *= 1 + texture(x, y); });
    const Rings rings(prepared, smooth, prepared.frame);
    const auto simulator = simulator_on(*capture.backend, prepared.frame);
    simulator->divide(rings.divide(prepared.frame), smooth);
    const ZoneSums sums = simulator->observe(capture.pixels, prepared.luminance.pixels, grey(1.0F));
    const Summary summary(rings, 1, sums, sums);
    statistics_ = summary.statistics();
    values_ = summary.measure(sums);
    share_ = 0;
    for (int ring = 0; ring < rings.count(); ++ring) {
      const Rings::Facts& facts = rings.facts(ring);
      share_ += facts.pixels > 0 ? facts.pixels * (1 - rings.dark() / facts.reference) : 0;
    }
    share_ /= side * side;
  }

  /// Over all rings. NaN if there is no such statistic.
  double mean(Kind kind, int scale, int part = 0) const {
    double total = 0, pixels = 0;
    for (Eigen::Index i = 0; const Statistic& s : statistics_) {
      const double weight = s.kind == kind && s.scale == scale && s.part == part ? s.pixels : 0;
      total += weight * values_[i++];
      pixels += weight;
    }
    return total / pixels;
  }

  std::vector<Statistic> statistics_;
  VectorXd values_;
  double share_ = 0;  // of the reference, that is light and not its dark level
};

TEST_P(Summarizing, WhiteNoiseHasTheStatisticsOfANormalDeviate) {
  constexpr float sigma = 0.1F;
  measure([](int x, int y) { return sigma * deviate(y * side + x); });
  // Lightness is a root, and a band is a pixel less the mean of four.
  const double band = share_ * sigma / 2 * std::sqrt(1.25);
  const auto size = [](double own) { return std::log(own + Summary::least_band); };
  EXPECT_NEAR(mean(Kind::brightness, Rings::mean_scale), 0, 0.005);
  EXPECT_NEAR(mean(Kind::power, 0), size(band), 0.02);
  EXPECT_NEAR(mean(Kind::power, 2), size(band / 2), 0.04);
  EXPECT_NEAR(mean(Kind::amplitude, 0), size(band * std::sqrt(2 / pi)), 0.02);
  EXPECT_NEAR(mean(Kind::tails, 0), size(band) - size(band * std::sqrt(2 / pi)), 0.01);
  EXPECT_NEAR(mean(Kind::spectrum, 1), 0, 0.03);
  EXPECT_NEAR(mean(Kind::direction, 0), 0, 0.03);
}

TEST_P(Summarizing, StripesHaveADirectionAndSpecksASkew) {
  const auto wave = [](int place) { return 0.2F * std::sin(static_cast<float>(place)); };
  measure([&](int x, int /*y*/) { return wave(x); });
  EXPECT_NEAR(mean(Kind::direction, 0, 0), 1, 0.02);
  EXPECT_NEAR(mean(Kind::direction, 0, 1), 0, 0.02);
  measure([&](int x, int y) { return wave(x - y); });
  EXPECT_NEAR(mean(Kind::direction, 0, 0), 0, 0.02);
  EXPECT_NEAR(mean(Kind::direction, 0, 1), -1, 0.02);
  // A speck's band is 1, and -1/4 at each of four neighbours.
  measure([](int x, int y) { return x % 4 == 0 && y % 4 == 0 ? 0.1F : 0.0F; });
  EXPECT_NEAR(mean(Kind::skew, 0), (1 - 0.25) / (1 + 0.25), 0.03);
}

GLINTKIT_ON_EACH_DEVICE(Summarizing);

/// The known paint, through a lens that loses this share of the light in its corners.
struct Study {
  explicit Study(const Device& device, float falloff = 0)
      : capture(device, known_rig(side, side), through_lens(falloff)),
        start(find_start(capture.problem)),
        moments(*capture.backend, capture.problem, start.x, [] {}) {}

  static Appearance through_lens(float falloff) {
    Appearance appearance = known_paint(known_rig(side, side));
    appearance.sensor.vignetting = inverse_sqrt(1 - falloff) - 1;
    return appearance;
  }

  Solution solved() const {
    const Solution near = search(moments, {TextureModel::flakes, {Term::falloff}}, start.x);
    return settle(moments, settle(moments, near, rough_budget), fine_budget);
  }

  SimulatedCapture capture;
  Start start;
  Moments moments;
};

TEST(ErrorModel, MeasuresMisfitAndExcusesOnlyTheFamilyThatStrays) {
  const Study study({Device::Kind::cpu});
  const std::vector<Statistic>& statistics = study.moments.statistics();
  const Eigen::Index count = std::ssize(statistics);
  const VectorXd sigmas = VectorXd::NullaryExpr(
      count, [&](Eigen::Index i) { return 100 / std::sqrt(statistics[i].pixels); });
  const ErrorModel errors(study.moments, sigmas.asDiagonal());
  const VectorXd chance =
      VectorXd::NullaryExpr(count, [&](Eigen::Index i) { return sigmas[i] * deviate(i); });
  EXPECT_NEAR(errors.misfit(chance), 1, 0.4);
  EXPECT_GT(errors.misfit(3 * chance), evident_misfit);
  EXPECT_EQ(errors.deviance(0 * chance), 0);
  EXPECT_GT(errors.deviance(2 * chance), errors.deviance(chance));

  const VectorXd strays = VectorXd::NullaryExpr(count, [&](Eigen::Index i) {
    const Kind kind = statistics[i].kind;
    return kind == Kind::amplitude || kind == Kind::direction ? 20 * sigmas[i] : 0;
  });
  const VectorXd before = errors.weights(0 * strays), after = errors.weights(strays);
  const VectorXd unseen = errors.unseen_variances(strays);
  for (Eigen::Index i = 0; i < count; ++i) {
    if (statistics[i].kind == Kind::amplitude) {
      EXPECT_LT(after[i], before[i] / 2);
      EXPECT_GT(unseen[i], square(sigmas[i]));
    } else {
      EXPECT_EQ(after[i], before[i]);
    }
    if (statistics[i].kind == Kind::brightness) {
      EXPECT_NEAR(before[i] * sigmas[i], 1, 0.01);
    }
  }
}

using Estimating = OnEachDevice;

TEST_P(Estimating, AFalloffIsFoundWhereThereIsOne) {
  const Study study(device(), 0.4F);
  const Solution solution = study.solved();
  const FitProblem& problem = study.capture.problem;
  EXPECT_TRUE(solution.hypothesis.terms.has(Term::falloff));
  EXPECT_NEAR(problem.parameters.get(solution.x, problem.of_photograph[0].falloff), 0.4, 0.05);
  EXPECT_TRUE(
      select_terms(*solution.linear, solution.hypothesis.with({})).terms.has(Term::falloff));
}

TEST_P(Estimating, NoFalloffIsFoundWhereThereIsNoneAndIntervalsHoldTheTruth) {
  const Study study(device());
  const Solution solution = study.solved();
  const FitProblem& problem = study.capture.problem;
  EXPECT_TRUE(solution.is_settled);
  EXPECT_FALSE(solution.hypothesis.terms.has(Term::falloff));

  const MatrixXd draws = draw_solutions(*solution.linear, solution.hypothesis, 100);
  const Bounds bounds = problem.parameters.bounds(solution.hypothesis, solution.x);
  for (Eigen::Index i = 0; i < draws.rows(); ++i) {
    const double low = draws.row(i).minCoeff(), high = draws.row(i).maxCoeff();
    EXPECT_TRUE(bounds.low[i] <= low && high <= bounds.high[i]) << i;
    EXPECT_EQ(low < high, bounds.low[i] < bounds.high[i]) << i;
  }

  const Estimates found = with_intervals(problem, solution).parameters;
  for (const auto& [name, truth, widest_ratio] : {std::tuple{"alpha", known_alpha, 1.2},
                                                  {"blur_px", 0.9F, 1.3},
                                                  {"density", known_density, 4}}) {
    const Estimate own = found.at(name);
    EXPECT_LT(own.low, truth) << name;
    EXPECT_GT(own.high, truth) << name;
    EXPECT_LT(own.high / own.low, widest_ratio) << name;
  }
}

TEST_P(Estimating, TheSmallestAndThinnestFramesGiveFiniteStatistics) {
  for (const auto& [width, height] : {std::pair{64, 64}, {65, 79}, {1501, 64}, {64, 1501}}) {
    Rig rig = known_rig(width, height);
    rig.fov_deg.reset();
    rig.uv_width = static_cast<double>(width) / std::max(width, height);
    const SimulatedCapture capture(device(), rig, known_paint(rig), 3);
    const VectorXd& x = capture.problem.parameters.start();
    const Moments moments(*capture.backend, capture.problem, x, [] {});
    for (const TextureModel model :
         {TextureModel::flakes, TextureModel::glint, TextureModel::pattern}) {
      EXPECT_TRUE(moments.sketch({model}, x, x, 0).allFinite()) << width << " x " << height;
      EXPECT_TRUE(moments.replicates({model}, x, 2).difference.allFinite());
    }
  }
}

GLINTKIT_ON_EACH_DEVICE(Estimating);

class Diagnosing : public testing::Test {
 protected:
  FitResult diagnosed() const {
    FitResult result{.model = GlintModelName::flakes, .models = {{GlintModelName::flakes, fit_}}};
    diagnose(result, {capture_.problem, solution_, false});
    return result;
  }

  void expect_no_density(FitStatus status) const {
    const FitResult result = diagnosed();
    EXPECT_STREQ(name_of(result.status), name_of(status));
    EXPECT_TRUE(std::isnan(result.models.at(result.model).parameters.at("density").value));
    EXPECT_FALSE(result.undetermined.at("density").empty());
  }

  const Rig rig_ = known_rig(96, 96);
  const SimulatedCapture capture_{{Device::Kind::cpu}, rig_, known_paint(rig_)};
  Solution solution_{{TextureModel::flakes}, capture_.problem.parameters.start(), {}, true};
  ModelFit fit_{.parameters = {{"alpha", {0.2, 0.19, 0.21}}, {"density", {1e7, 8e6, 1.2e7}}},
                .misfit = 1};
};

TEST_F(Diagnosing, AGoodFitKeepsItsEstimatesAndSaysWhetherItSettled) {
  const FitResult result = diagnosed();
  EXPECT_EQ(result.status, FitStatus::ok);
  EXPECT_EQ(result.models.at(result.model).parameters.at("density").value, 1e7);
  EXPECT_FALSE(result.undetermined.contains("density"));
  solution_.is_settled = false;
  EXPECT_EQ(diagnosed().status, FitStatus::not_converged);
}

TEST_F(Diagnosing, ARenderThatLooksLikeAnotherPaintGivesNoDensity) {
  fit_.likeness.texture = 1;
  expect_no_density(FitStatus::undetermined);
}

TEST_F(Diagnosing, AVagueRoughnessGivesNoDensity) {
  fit_.parameters["alpha"] = {0.2, 0.1, 0.5};
  expect_no_density(FitStatus::undetermined);
}

TEST_F(Diagnosing, APhotographFarOutOfFocusGivesNoDensity) {
  solution_.x = ForwardModel(capture_.problem, solution_.hypothesis).with_blur(solution_.x, 99);
  expect_no_density(FitStatus::undetermined);
}

TEST_F(Diagnosing, ASmoothSampleIsToldFromAPatternedOne) {
  solution_.hypothesis = {TextureModel::pattern};
  expect_no_density(FitStatus::no_sparkle);
  solution_.hypothesis.terms = {Term::pattern};
  expect_no_density(FitStatus::not_flakes);
}

}  // namespace
}  // namespace glintkit::detail

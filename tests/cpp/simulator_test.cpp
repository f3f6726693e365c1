#include <glintkit/flakes.h>

#include "backend/simulation/device_simulator.h"
#include "lobes/flakes/distribution.h"
#include "tests/cpp/on_each_device.h"
#include "tests/cpp/simulated_capture.h"

namespace glintkit::detail {
namespace {

/// Runs jobs as a GPU may: one float at a time, only the pixels launched, and in another order.
struct ScalarDevice {
  template <class T>
  struct Buffer {
    std::shared_ptr<std::vector<T>> items;
    T* data() const { return items->data(); }
  };

  /// Fresh memory holds NaN.
  template <class T>
  Buffer<T> allocate(std::int64_t count) {
    const Buffer<T> buffer{std::make_shared<std::vector<T>>(count)};
    std::memset(buffer.data(), 0xFF, count * sizeof(T));
    return buffer;
  }
  static void zero(float* memory, std::int64_t count) { std::fill_n(memory, count, 0.0F); }
  template <class T>
  void upload(T* to, const T* from, std::int64_t count) {
    std::copy_n(from, count, to);
  }
  void download(float* to, const float* from, std::int64_t count) { upload(to, from, count); }
  void upload_rows(float* to, std::int64_t pitch, const float* from, std::int64_t from_pitch,
                   int width, int height) {
    for (int y = 0; y < height; ++y) {
      upload(to + y * pitch, from + y * from_pitch, width);
    }
  }
  void download_rows(float* to, const float* from, std::int64_t pitch, int width, int height) {
    upload_rows(to, width, from, pitch, width, height);
  }

  template <class Job>
  void for_each_pixel(const Job& job, int width, int height, int /*cost*/ = 1) {
    static_assert(sizeof(Job) < 4000 && std::is_trivially_copyable_v<Job>);
    EXPECT_GT(std::min(width, height), 0) << "a GPU refuses an empty launch";
    for (int y = height - 1; y >= 0; --y) {
      for (int x = width - 1; x >= 0; --x) {
        job.template at<float>(x, y);
      }
    }
  }
};

class ScalarFlakes final : public LobeKernels {
 public:
  void operate(const Operation&, const WideList&, const OutputView&) override { FAIL(); }
  void list(Quantity, const SampleList&, const OutputView&) override { FAIL(); }
  void grid(const Grid&, const OutputView&) override { FAIL(); }
  void draw(const TextureImage& image, int width, int height) override {
    const DrawnTexture& texture = image.texture;
    const FlakesOneByOne flakes(model_on_gpu(Flakes({.alpha_x = texture.lobe.alpha.x,
                                                     .density = texture.values[0],
                                                     .tail = texture.lobe.tail,
                                                     .size_spread = texture.values[1]})));
    ScalarDevice().for_each_pixel(DrawCells<FlakesOneByOne>{flakes, image}, width, height);
  }
};

/// Every other row of cells is in each of two zones.
Zones stripes(const Frame& frame) {
  Zones zones{.count = 2, .cell_sides = {8, 8, 4, 1, 1}, .dark = 0.01F};
  for (int scale = 0; scale < zones.scales(); ++scale) {
    const int level = Zones::level_of(scale), side = zones.cell_sides[scale];
    for (const int zone : {0, 1}) {
      zones.first_runs.push_back(static_cast<int>(zones.runs.size()));
      for (int row = zone; row < (frame.rows >> level) / side; row += 2) {
        zones.runs.push_back({row, 0, (frame.columns >> level) / side * side});
      }
    }
  }
  zones.first_runs.push_back(static_cast<int>(zones.runs.size()));
  return zones;
}

Appearance fully_processed(Appearance a) {
  a.paint.flakes = {0.05F, 0.1F, 0.15F};
  a.paint.coat = 0.05F;
  a.texture.with_hues = true;
  a.gains.tint = 0.5F;
  a.blur = {0.7F, 1.6F, 0.3F};
  a.sensor = {0.2F, 1e-4F, 1e-3F, 1.5F, 1, 1.1F, 0.5F, {0.8F, 0.9F, 0.7F}};
  a.processing = {1.3F, 0.8F, 0.005F, 0.5F};
  return a;
}

Appearance patterned(Appearance a) {
  a.texture = {TextureModel::pattern, a.geometry, a.paint.lobe, {2, 1}};
  a.gains = {0, 0.2F, 0.1F};
  a.blur = {LensBlur::largest, LensBlur::largest, 0.5F};
  return a;
}

class Simulating : public OnEachDevice {
 protected:
  void expect_scalar_agreement(const Frame& frame, const Appearance& appearance) {
    const auto backend = choose_backend(device(), 0);
    const auto real = simulator_on(*backend, frame);
    ScalarDevice scalar_device;
    DeviceSimulator scalar(
        scalar_device, [](const DrawnTexture&) { return std::make_unique<ScalarFlakes>(); }, frame);
    const std::vector<float> ours = scalar.render(appearance), theirs = real->render(appearance);
    ASSERT_EQ(ours.size(), theirs.size());
    for (std::size_t i = 0; i < ours.size(); ++i) {
      ASSERT_NEAR(ours[i], theirs[i], 1e-3) << "at " << i;
    }

    const Zones zones = stripes(frame);
    scalar.divide(zones, appearance);
    real->divide(zones, appearance);
    expect_same(scalar.simulate({&appearance, 1})[0], real->simulate({&appearance, 1})[0]);

    const Frame whole{frame.width, frame.height, frame.channels, frame.max_blur};
    const std::vector<float> pixels = simulator_on(*backend, whole)->render(appearance);
    std::vector<float> used(pixels.size() / frame.channels, 1);
    used[used.size() / 2] = NAN;
    expect_same(scalar.observe(pixels, used, grey(1.0F)), real->observe(pixels, used, grey(1.0F)));
  }

  static void expect_same(const ZoneSums& ours, const ZoneSums& theirs) {
    ASSERT_EQ(ours.size(), theirs.size());
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const float pixels = ours[i - i % sum::count];
      EXPECT_NEAR(ours[i], theirs[i],
                  i % sum::count == sum::pixels ? 0 : 1e-3 * abs(ours[i]) + 1e-5 * pixels)
          << "sum " << i % sum::count << " of row " << i / sum::count;
    }
    EXPECT_GT(ours[sum::band], 0);
  }
};

TEST_P(Simulating, OnePixelAtATimeInReverseGivesTheSameGreyPhotograph) {
  expect_scalar_agreement({97, 65, 1, 5}, known_paint(known_rig(97, 65)));
}

TEST_P(Simulating, OnePixelAtATimeInReverseGivesTheSameProcessedColours) {
  expect_scalar_agreement({131, 90, 3, 5, {17, 5, 99, 77}},
                          fully_processed(known_paint(known_rig(131, 90))));
}

TEST_P(Simulating, OnePixelAtATimeInReverseGivesTheSamePatternUnderTheWidestBlur) {
  expect_scalar_agreement({301, 64, 3, LensBlur::largest},
                          patterned(known_paint(known_rig(301, 64))));
}

TEST_P(Simulating, APhotographDoesNotDependOnThoseBeforeIt) {
  const Frame frame{83, 67, 3, LensBlur::largest};
  const Appearance plain = known_paint(known_rig(83, 67));
  Appearance wide = fully_processed(plain), blurred = plain;
  wide.processing.radius = Processing::largest_radius;
  blurred.blur = {6, 12, 0.4F};
  const std::vector all{plain, fully_processed(plain), wide, blurred, patterned(plain)};
  const auto backend = choose_backend(device(), 0);
  const auto used = simulator_on(*backend, frame);
  for (const Appearance& appearance : all) {
    const std::vector<float> fresh = simulator_on(*backend, frame)->render(appearance);
    for (const Appearance& before : all) {
      used->render(before);
      EXPECT_TRUE(used->render(appearance) == fresh);
    }
  }
}

TEST_P(Simulating, CellsWithoutALitFlakeAreDark) {
  for (const float spread : {0.5F, 1.0F, 1.05F, 1.2F, 2.0F}) {
    Appearance sparse = known_paint(known_rig(64, 64));
    sparse.paint.diffuse = grey(0.0F);
    sparse.sensor = {};
    sparse.texture.values = {10, spread, 1};  // about one pixel in 100,000 has a lit flake
    Appearance smooth = sparse;
    smooth.gains.sparkle = 0;
    const auto backend = choose_backend(device(), 0);
    const auto simulator = simulator_on(*backend, {64, 64, 1, 5});
    constexpr int middle = 32 * 64 + 32;
    EXPECT_LT(simulator->render(sparse)[middle] / simulator->render(smooth)[middle], 0.01)
        << spread;
  }
}

GLINTKIT_ON_EACH_DEVICE(Simulating);

/// Cells of one pixel, seen and lit along the normal, that each hold `lit` lit flakes.
class Cells {
 public:
  Cells(double lit, double spread, double angle_deg = 1, float lamp_radius_deg = 0)
      : flakes_(model_on_gpu(
            Flakes({.alpha_x = alpha,
                    .density = lit / (peak * pi * square(pi / 180) * square(pixel) *
                                      (square(angle_deg) + square(lamp_radius_deg / 2))),
                    .size_spread = spread,
                    .glint_angle_deg = angle_deg}))),
        options_{.light_radius_deg = lamp_radius_deg} {}

  /// What it adds to the four pixels around it, over the mean.
  double light(std::uint32_t cell) const {
    HuedNdf<float> corners[4];
    flakes_.cell<float>(random_word(cell, 7U), {{pixel, 0}, {0, pixel}}, up_, options_, corners);
    return (corners[0].plain + corners[1].plain + corners[2].plain + corners[3].plain) / peak;
  }

 private:
  static constexpr float pixel = 1e-3F;
  static constexpr double alpha = 0.2, peak = 1 / (pi * alpha * alpha);

  FlakesOneByOne flakes_;
  NdfOptions<float> options_;
  Directions<float> up_ = directions<float>({0, 0, 1}, {0, 0, 1});
};

// Cells are independent, so the variance of a mean over n pixels is one cell's over n.
TEST(FlakesOneByOne, HaveNoMeanAndTheVarianceOfTheDefinition) {
  constexpr int count = 400000;
  for (const auto& [angle_deg, lamp_radius_deg] : {std::pair{1.0, 0.0F}, {0.05, 4.0F}}) {
    for (const double spread : {0.3, 1.0, 2.0}) {
      for (const double lit : {0.1, 2.0, 8.0, 1000.0}) {
        const Cells cells(lit, spread, angle_deg, lamp_radius_deg);
        double first = 0, second = 0, fourth = 0;
        for (std::uint32_t cell = 0; cell < count; ++cell) {
          const double light = cells.light(cell);
          first += light / count;
          second += square(light) / count;
          fourth += square(square(light)) / count;
        }
        SCOPED_TRACE(testing::Message()
                     << "lit " << lit << ", spread " << spread << ", lamp " << lamp_radius_deg);
        const double variance = (1 + square(spread)) / lit;
        EXPECT_NEAR(first, 0, 4 * std::sqrt(variance / count));
        EXPECT_NEAR(second, variance, 0.02 * variance + 4 * std::sqrt(fourth / count));
      }
    }
  }
}

TEST(FlakesOneByOne, DoNotSparkleWhereAlmostNoneIsLit) {
  constexpr std::uint32_t count = 1U << 25U;  // of which 0.07 should hold a lit flake
  const Cells cells(1e-9, 1);
  int sparkles = 0;
  for (std::uint32_t cell = 0; cell < count; ++cell) {
    sparkles += cells.light(cell) > 1e3 ? 1 : 0;
  }
  EXPECT_LE(sparkles, 1);
}

}  // namespace
}  // namespace glintkit::detail

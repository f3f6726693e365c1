// Flakes: mirrors at random places, with random normals and sizes. docs/flakes.md defines them.
#pragma once

#include <glintkit/lobe.h>

#include <limits>

namespace glintkit {

enum FlakeShape : std::uint8_t { round_flakes, hexagonal_flakes, irregular_flakes };

struct FlakesParameters {
  double alpha_x = 0.3, alpha_y = alpha_x;
  double density = 1e8;        // flakes per unit UV area
  double tail = 1;             // of the slopes: 0 is Beckmann, and 1 is GGX
  double size_spread = 1;      // the sizes' coefficient of variation
  double glint_angle_deg = 1;  // how far the half vector can be from a flake's normal
  double diameter = 0;         // in UV units; 0 is a point
  std::uint32_t shape = irregular_flakes;
  double sparkle = 1;  // the share of the lobe that comes from distinct flakes
  std::uint32_t seed = 0;
  double light_radius_deg = 0;  // of every light, unless a call's map gives it
  double uv_size_mm =
      std::numeric_limits<double>::infinity();  // for the record; infinite if unknown
};

class Flakes : public Lobe {
 public:
  explicit Flakes(const FlakesParameters& parameters);

  const FlakesParameters& parameters() const;
};

namespace detail {
template <class Width>
struct FlakesOf;
}

/// For a CUDA kernel of your own: see flakes.cuh. It holds no pointer, so it serves on any GPU.
detail::FlakesOf<float> model_on_gpu(const Flakes& flakes);

}  // namespace glintkit

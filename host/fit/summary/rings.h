// Cuts a photograph into zones: rings of equal slope about the highlight, each in sectors.
#pragma once

#include "backend/simulation/zone_sums.h"
#include "host/fit/photograph/prepared.h"
#include "model/photograph/appearance.h"

namespace glintkit::detail {

class Rings {
 public:
  static constexpr int most = 16;
  /// Enough to show where a highlight is, and both components of its anisotropy.
  static constexpr int sectors = 6;
  /// Means are taken at this scale, where a texture that the model lacks barely moves them.
  static constexpr int mean_scale = 3;

  struct Facts {
    double pixels = 0;
    double angle_deg = 0;  // from the normal to the half vector
    double reference = 0;  // the luminance that its pixels are divided by
  };

  /// `coarsest` is the smallest frame that will be divided.
  Rings(const PreparedPhotograph& photograph, const Appearance& reference, const Frame& coarsest);

  int count() const { return count_; }
  int scales() const { return scales_; }
  float dark() const { return dark_; }
  const Facts& facts(int ring) const { return facts_.at(ring); }

  /// Zone n is in ring n / sectors. A cell that the photograph mostly lacks is in none.
  Zones divide(const Frame& frame) const;

 private:
  int zone_at(const Vec2<float>& pixel) const;

  const PreparedPhotograph& photograph_;
  Appearance reference_;
  Range slopes_;  // if they are equal, rings follow the lens's field
  int count_, scales_;
  float dark_;
  std::array<Facts, most> facts_;
};

}  // namespace glintkit::detail

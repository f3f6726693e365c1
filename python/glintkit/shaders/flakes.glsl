// The flakes near a pixel, summed: single ones, and then grain.

// The scale of x, the shear and the scale of y that take an ellipse to the unit disc.
gk_float3 gk_whitening(float uv, float vv, float determinant) {
  float y_scale = gk_rsqrt(vv);
  float per_root = gk_rsqrt(determinant);
  return gk_float3(vv * y_scale * per_root, uv * per_root, y_scale);
}

gk_float2 gk_whitened(gk_float3 whitening, gk_float2 offset) {
  float y = offset.y * whitening.z;
  return gk_float2(offset.x * whitening.x - whitening.y * y, y);
}

// It has no branch, which on a GPU would cost more than it saves.
gk_float3 gk_point(GlintkitFlakes flakes, GkLevel level, gk_float3 whitening, int s, int t,
                   bool with_hues) {
  GkFlake flake = gk_flake(level, s, t);
  gk_float2 p = gk_whitened(whitening * gk_float3(level.side, 1.0, level.side), flake.offset);
  float root = flake.bump_root * gk_saturate(1.0 - p.y * p.y - p.x * p.x);
  return gk_size(flakes, flake.rank) * root * root * gk_hued(flake.word, with_hues);
}

// The finer level's cells are at least as wide as the reach, and the coarser's twice.
gk_float3 gk_points(GlintkitFlakes flakes, GkField field, GkLevel fine, GkLevel coarse,
                    bool with_hues) {
  gk_float3 whitening = gk_whitening(field.form.y, field.form.z, field.determinant);
#define gk_at(level, s, t) gk_point(flakes, level, whitening, s, t, with_hues)
  return gk_at(fine, -1, -1) + gk_at(fine, 0, -1) + gk_at(fine, 1, -1) +
         gk_at(fine, -1, 0) + gk_at(fine, 0, 0) + gk_at(fine, 1, 0) +
         gk_at(fine, -1, 1) + gk_at(fine, 0, 1) + gk_at(fine, 1, 1) +
         gk_at(coarse, 0, 0) + gk_at(coarse, 1, 0) + gk_at(coarse, 0, 1) + gk_at(coarse, 1, 1);
#undef gk_at
}

// r^2 for a flake's hexagon, which is 1 on its outline. It is scaled to the area of the unit disc.
float gk_hexagon_radius2(float irregularity, uint word, gk_float2 p) {
  gk_float2 own = gk_turned(p, gk_on_circle(gk_number(word, 0x846CA68Bu) * (gk_pi * gk_per_2_31)));
  gk_float3 along =
      gk_float3(1.0, 0.5, -0.5) * own.x + gk_float3(0.0, 1.0, 1.0) * (0.8660254 * own.y);
  float stray = irregularity * gk_per_2_31;
  gk_float3 front = 1.0 + stray * gk_float3(gk_number(word, 0xA136AAADu),
                                            gk_number(word, 0x21F0AAADu),
                                            gk_number(word, 0xD35A2D97u));
  gk_float3 back = 1.0 + stray * gk_float3(gk_number(word, 0x735A2D97u),
                                           gk_number(word, 0xAC4C1B51u),
                                           gk_number(word, 0x31848BABu));
  gk_float3 radii = max(along / front, -along / back);
  float area = dot(front, 2.0 * gk_float3(front.yz, back.x) - front) +
               dot(back, 2.0 * gk_float3(back.yz, front.x) - back);
  return gk_square(max(radii.x, max(radii.y, radii.z))) * area * 0.183776298;
}

// The image of a flake that has a width. Its integral is that of a point's image.
float gk_wide_image(GlintkitFlakes flakes, GkField field, float radius, uint word,
                    gk_float2 offset) {
  float softness = min(2.5 * field.reach / (field.reach + radius), 1.0);
  float fullness = 3.0 - 2.0 * softness;
  float added = 3.0 * radius * radius / fullness;
  float widened = field.determinant + added * (field.form.x + field.form.z + added);
  gk_float2 p = gk_whitened(gk_whitening(field.form.y, field.form.z + added, widened), offset);
  float value = gk_square(gk_saturate((1.0 - dot(p, p)) / softness));
  if (flakes.has_corners && softness < 1.0) {
    float inside = 1.0 - gk_hexagon_radius2(flakes.irregularity, word, p);
    float roundness = gk_square(softness * softness);
    value = gk_mix(gk_square(gk_saturate(inside / softness)), value, roundness);
  }
  return value * sqrt(field.determinant / widened) / fullness;
}

// Cells are at least as wide as the mean flake's radius, which bounds the loops. The bounds are
// clamped as integers, so that the loops end whatever a driver makes of NaN.
gk_float3 gk_wide_flakes(GlintkitFlakes flakes, GkField field, GkLevel level, float radius,
                         bool with_hues) {
  float largest = radius * sqrt(min(flakes.size_largest, 4.0));
  float reach = (field.reach + largest * flakes.outline_reach) / level.side;
  gk_float2 first = round(level.offset - reach);
  gk_float2 last = round(level.offset + reach);
  gk_float3 sum = gk_grey(0.0);
  for (int t = max(int(first.y), -7); t <= min(int(last.y), 7); ++t) {
    for (int s = max(int(first.x), -7); s <= min(int(last.x), 7); ++s) {
      GkFlake flake = gk_flake(level, s, t);
      float apart = max(abs(flake.offset.x), abs(flake.offset.y));
      if (flake.rank < 1.0 && flake.bump_root > 0.0 && apart < reach) {
        float size = gk_size(flakes, flake.rank);
        float image = gk_wide_image(flakes, field, radius * sqrt(min(size, 4.0)), flake.word,
                                    flake.offset * level.side);
        sum += size * gk_square(flake.bump_root) * image * gk_hued(flake.word, with_hues);
      }
    }
  }
  return sum;
}

// A vertex of the grain's lattice holds a wave over the half vector.
gk_float3 gk_grain_vertex(uint key, uint salt, gk_float2 turns, bool with_hues) {
  uint rough = gk_lattice_word(key, salt);
  uint word = rough ^ (rough >> 16u);
  return gk_hued(word, with_hues) *
         gk_wave(gk_number(word, 0xC2B2AE35u) * gk_per_2_32 +
                 gk_number(word, 0x297A2D39u) * turns.x + gk_number(word, 0x846CA68Bu) * turns.y);
}

// Adds the three nearest vertices of a triangular lattice, and their squared weights.
void gk_add_grain(gk_float2 scaled, uint salt, float weight, gk_float2 turns, bool with_hues,
                  inout gk_float3 sum, inout float total2) {
  gk_float2 home = round(scaled);
  gk_float2 rest = scaled - home;
  gk_float2 skewed = 15.0 * rest + 4.0 * rest.yx;
  gk_float2 cell = floor(skewed);
  gk_float2 within = skewed - cell;
  uint key = salt + gk_index(home.x) * (15u * gk_along_s + 4u * gk_along_t) +
             gk_index(home.y) * (4u * gk_along_s + 15u * gk_along_t) +
             gk_index(cell.x) * gk_along_s + gk_index(cell.y) * gk_along_t;
  float high = max(within.x, within.y);
  float low = min(within.x, within.y);
  gk_float3 shares = gk_float3(1.0 - high, high - low, low) * weight;
  uint between = within.x > within.y ? gk_along_s : gk_along_t;
  sum += shares.x * gk_grain_vertex(key, salt, turns, with_hues) +
         shares.y * gk_grain_vertex(key + between, salt, turns, with_hues) +
         shares.z * gk_grain_vertex(key + (gk_along_s + gk_along_t), salt, turns, with_hues);
  total2 += dot(shares, shares);
}

// (a + b z)^2 for a deviate z, with a^2 + b^2 = 1.
gk_float3 gk_grain(GkOctave octave, gk_float2 uv, gk_float2 angular, float variance,
                   bool with_hues) {
  gk_float2 turns = angular * (1.006 * gk_per_2_31);
  gk_float2 scaled = uv * octave.per_lower;
  gk_float3 sum = gk_grey(0.0);
  float total2 = 0.0;
  gk_add_grain(scaled, octave.salt, 2.0 - octave.ratio, turns, with_hues, sum, total2);
  gk_add_grain(0.5 * scaled, octave.salt + 0x6A09E667u, octave.ratio - 1.0, turns, with_hues, sum,
               total2);
  float b2 = variance / (2.0 + sqrt(4.0 - 3.0 * variance));
  sum *= sqrt(b2 * 1.875 / total2);
  float root = abs(sqrt(1.0 - b2) + sum.x);
  return root * gk_float3(root, clamp(2.0 * sum.yz, -root, root));
}

// The factor on the mean lobe, whose D at the unit half vector h is `mean`. In y and z is the same
// with each flake weighted by its hue.
gk_float3 gk_flakes(GlintkitFlakes flakes, gk_float2 uv, gk_float2 dx, gk_float2 dy, gk_float3 h,
                    float mean, float light_radius_deg, bool with_hues) {
  uv *= flakes.uv_scale;
  dx *= flakes.uv_scale;
  dy *= flakes.uv_scale;
  float extent = abs(dx.x) + abs(dx.y) + abs(dy.x) + abs(dy.y) + 0.5 * flakes.diameter;
  // A point sees point flakes only as their mean, and so does whatever is not finite.
  if (!(extent > 0.0 && extent + abs(uv.x) + abs(uv.y) < 1e25 && mean > 0.0)) {
    return gk_float3(1.0, 0.0, 0.0);
  }
  GkPixel pixel = gk_pixel(dx, dy, flakes.diameter, extent);

  // The grain's two lattices, and the area that it is correlated over.
  gk_float2 radii = sqrt(gk_float2(pixel.major2, pixel.minor2) + pixel.blur2);
  float spacing = sqrt(1.745 * radii.x * radii.y / pixel.shortening);
  GkOctave grain = gk_octave(spacing * pixel.unit * 10.2225242, ~flakes.seed);
  gk_float2 spacings = gk_float2(1.0, 2.0) * (spacing / grain.ratio);
  gk_float2 weights = gk_float2(gk_square(2.0 - grain.ratio), gk_square(grain.ratio - 1.0));
  float grain_area =
      dot(weights, max(spacings, radii.x) * max(spacings, radii.y)) / (weights.x + weights.y);

  // An angular cell is as wide as the bump that lights a flake, on an equal-area map.
  float lamp2 = gk_square(flakes.light_radius_deg) + gk_square(light_radius_deg);
  float cell2 = (gk_square(flakes.glint_angle_deg) + 0.25 * lamp2) * 2.19324542e-3;
  gk_float2 angular = h.xy * gk_rsqrt((1.0 + h.z) * (0.5 * cell2));
  GkField field = gk_field(flakes, pixel, mean * h.z * (flakes.density * cell2), grain_area);

  gk_float3 sum = gk_grey(0.0);
  if (field.flake_share > 0.0) {
    GkLevel fine = gk_level(field, pixel.unit, uv, angular, false);
    GkLevel coarse = gk_level(field, pixel.unit, uv, angular, true);
    if (flakes.diameter > 0.0) {
      sum = gk_wide_flakes(flakes, field, fine, pixel.flake_radius, with_hues) +
            gk_wide_flakes(flakes, field, coarse, pixel.flake_radius, with_hues);
    } else {
      sum = gk_points(flakes, field, fine, coarse, with_hues);
    }
    sum *= field.flake_gain;
  }
  if (field.flake_share < 1.0) {
    float share = 1.0 - field.flake_share;
    sum += share * gk_grain(grain, uv, angular, field.grain_variance, with_hues);
  }
  return gk_float3(1.0 - flakes.sparkle, 0.0, 0.0) + flakes.sparkle * clamp(sum, -1e12, 1e12);
}

// The mean D, at a unit half vector in the tangent frame.
float glintkit_flakes_mean(GlintkitFlakes flakes, gk_float3 h) {
  gk_float2 per_alpha = 1.0 / max(flakes.alpha, gk_least_alpha);
  gk_float2 stretched = h.xy * per_alpha;
  float secant2 = 1.0 / (h.z * h.z);
  float value = gk_slope_density(dot(stretched, stretched) * secant2, flakes.tail) *
                gk_square(secant2) * (per_alpha.x * per_alpha.y / gk_pi);
  return h.z > 5e-7 ? value : 0.0;
}

// Multiply your own specular term by this. Its mean is 1. `light_radius_deg` is the light's angular
// radius, and `h` the half vector in the tangent frame, which need not have unit length.
float glintkit_flakes_factor(GlintkitFlakes flakes, gk_float2 uv, gk_float2 duv_dx,
                             gk_float2 duv_dy, gk_float3 h, float light_radius_deg) {
  h = normalize(h);
  float mean = glintkit_flakes_mean(flakes, h);
  return gk_flakes(flakes, uv, duv_dx, duv_dy, h, mean, light_radius_deg, false).x;
}

// The sparkling D, under a point light.
float glintkit_flakes_ndf(GlintkitFlakes flakes, gk_float2 uv, gk_float2 duv_dx, gk_float2 duv_dy,
                          gk_float3 light, gk_float3 view) {
  gk_float3 h = normalize(normalize(light) + normalize(view));
  float mean = glintkit_flakes_mean(flakes, h);
  return mean * gk_flakes(flakes, uv, duv_dx, duv_dy, h, mean, 0.0, false).x;
}

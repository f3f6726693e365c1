// Glint: the distribution of Chermain, Sauvage, Dischler and Dachsbacher, "Procedural Physically
// based BRDF for Real-Time Rendering of Glints" (2020). It reads a LUT.

// An export's glintkit_glint() fills this, and gives each field's unit.
struct GlintkitGlint {
  float log_density;
  float uv_scale;
  float density_spread;
  float relative_area;
  float max_anisotropy;
  float level_bias;
  float fade_footprint;
  uint seed;
  int lut_levels;
  int lut_rows;
  int lut_resolution;
  float lut_alpha;
  gk_float3 lut_landmark;
};

gk_const float gk_row_reach = 2.82842712;  // four standard deviations, in alphas
gk_const int gk_smooth_level = 21;  // of the pyramid
gk_const int gk_most_reach = 130;  // in cells, of an ellipse at an anisotropy of 64

// exp2 need not be exact, and a cell's coordinate must be.
float gk_power_of_two(int exponent) { return gk_float_of_bits(uint(127 + exponent) << 23u); }

// The model's hash, doubled so that its 31 bits fill the word.
uint gk_hash(uint n) {
  n = (n << 13u) ^ n;
  return 2u * (n * (n * n * 15731u + 789221u) + 1376312589u);
}

uint gk_scramble(uint n) {
  n = (n ^ (n >> 16u)) * 0x85EBCA6Bu;
  n = (n ^ (n >> 13u)) * 0xC2B2AE35u;
  return n ^ (n >> 16u);
}

// A word as a number from -1 to 1.
float gk_signed_fraction(uint word) { return float(int(word)) * gk_per_2_31; }

// floor(count * word / 2^32). In floats, rounding would now and then pick the next row.
int gk_pick(uint word, int count) {
  uint n = uint(count);
  return int(((word >> 16u) * n + (((word & 0xFFFFu) * n) >> 16u)) >> 16u);
}

// The standard normal quantile of (1 + x) / 2.
float gk_normal_quantile(float x) {
  float w = -log2(max(1.00000012 - x * x, 1.1920929e-7));
  float tail = 2.24477339e-5 + w * (-1.83848323e-6 + w * (6.9725572e-8 - w * 1.03777788e-9));
  float body = 7.79591603e-3 + w * (-1.03942721e-3 + w * (-7.78971166e-5 + w * tail));
  return x * (1.25331229 + w * (0.227451967 + w * body));
}

// One value of the atlas. Rows are counted through all levels, three to a line.
float gk_lut_value(GlintkitGlint glint, GlintkitLut lut, bool is_flipped, int row, int texel) {
  int y = int(uint(row) / 3u);
  if (is_flipped) y = glint.lut_levels * (glint.lut_rows / 3) - 1 - y;
  return gk_texel(lut, texel, y)[int(uint(row) % 3u)];
}

// Whether the loader stored the atlas bottom line first, as Panda3D's and Blender's do. It did if
// the landmark's value is found at the mirrored place. A landmark of zeros never is.
bool gk_is_flipped(GlintkitGlint glint, GlintkitLut lut) {
  int row = int(glint.lut_landmark.x);
  int texel = int(glint.lut_landmark.y);
  float value = glint.lut_landmark.z;
  float upright_error = abs(gk_lut_value(glint, lut, false, row, texel) - value);
  float flipped_error = abs(gk_lut_value(glint, lut, true, row, texel) - value);
  return flipped_error < min(upright_error, 0.1 * value);
}

// One row, at `place` from 0 to 1. Texels are fetched and blended here: a sampler could bleed into
// the next line, and its 8 bits of fraction are up to 3% off on the flank of a sharp glint.
float gk_row(GlintkitGlint glint, GlintkitLut lut, bool is_flipped, int row, float place) {
  int last = glint.lut_resolution - 1;
  float texel = clamp(place * float(glint.lut_resolution) - 0.5, 0.0, float(last));
  int left = clamp(int(texel), 0, last - 1);
  return gk_mix(gk_lut_value(glint, lut, is_flipped, row, left),
                gk_lut_value(glint, lut, is_flipped, row, left + 1), texel - float(left));
}

// One cell's density at a slope in alphas, over the smooth lobe's peak.
float gk_cell(GlintkitGlint glint, GlintkitLut lut, bool is_flipped, uint seed, float mean_level,
              gk_float2 slope) {
  if (float(gk_hash(seed * 13u) >> 1u) * gk_per_2_31 > glint.relative_area) return 0.0;
  float deviate = gk_normal_quantile(gk_signed_fraction(gk_hash(seed * 2171u) + 0x80000000u));
  int level = int(max(mean_level + glint.density_spread * deviate + 0.5, 0.0));
  if (level >= glint.lut_levels) return exp(-dot(slope, slope));

  gk_float2 axis = gk_on_circle(gk_pi * gk_signed_fraction(gk_hash(seed)));
  gk_float2 place = abs(gk_turned(slope, axis)) / gk_row_reach;
  if (max(place.x, place.y) > 1.0) return 0.0;
  int row_x = level * glint.lut_rows + gk_pick(gk_hash(seed * 16807u), glint.lut_rows);
  int row_y = level * glint.lut_rows + gk_pick(gk_hash(seed * 48271u), glint.lut_rows);
  return gk_row(glint, lut, is_flipped, row_x, place.x) *
         gk_row(glint, lut, is_flipped, row_y, place.y) *
         (gk_pi * glint.lut_alpha * glint.lut_alpha);
}

// Levels of the pyramid above this one are smooth.
int gk_last_glint_level(GlintkitGlint glint) {
  if (glint.fade_footprint <= 0.0) return gk_smooth_level - 1;
  // The slack keeps an inexact log2 of a power of two from rounding up.
  float level = float(glint.lut_levels - 1) + glint.level_bias + log2(glint.fade_footprint) - 1e-4;
  return int(clamp(ceil(level), -1.0, float(gk_smooth_level - 1)));
}

// The same place within half a period of the origin, where every cell has a 32-bit coordinate.
float gk_periodic(float x, float period) {
  float wrapped = x - period * round(x / period);
  return abs(wrapped) < 0.5 * period ? wrapped : -0.5 * period;
}

// Clamped as an integer, so that a loop ends whatever a driver makes of NaN.
int gk_loop_bound(float whole) { return clamp(int(whole), -gk_most_reach, gk_most_reach); }

// The cells of one pyramid level under the footprint with the axes a and b. In x is their mean, and
// in y and z the same with each cell weighted by its hue, a point on the unit circle.
gk_float3 gk_filtered(GlintkitGlint glint, GlintkitLut lut, bool is_flipped, int level,
                      gk_float2 uv, gk_float2 a, gk_float2 b, gk_float2 slope,
                      bool with_hues) {
  int top_level = glint.lut_levels - 1;
  float cells_per_uv = gk_power_of_two(top_level - level);
  float period = gk_power_of_two(32 - top_level);
  gk_float2 centre = gk_float2(gk_periodic(uv.x, period), gk_periodic(uv.y, period)) * cells_per_uv;
  gk_float2 home = floor(centre);
  // A compiler may reorder centre - home - 0.5, which loses the half far from the origin.
  gk_float2 offset = gk_fract(centre) - 0.5;

  // The ellipse as sheared rows: r^2 = (ds - shear dt)^2 / half_width2 + dt^2 / tt.
  a *= cells_per_uv;
  b *= cells_per_uv;
  float ss = a.x * a.x + b.x * b.x + 1.0;
  float tt = a.y * a.y + b.y * b.y + 1.0;
  float shear = (a.x * a.y + b.x * b.y) / tt;
  float area = a.x * b.y - a.y * b.x;
  float half_width2 = (area * area + ss + tt - 1.0) / tt;  // ss tt - st^2 would cancel

  bool has_glints = level <= gk_last_glint_level(glint);
  float smooth_value = glint.relative_area * exp(-dot(slope, slope));
  float log_density = glint.log_density - 2.0 * log(glint.uv_scale);
  float mean_level = float(level - top_level) + log_density / log(4.0);

  gk_float3 sum = gk_float3(0.0, 0.0, 0.0);
  float total_weight = 0.0;
  int last_t = gk_loop_bound(floor(offset.y + sqrt(tt)));
  for (int t = gk_loop_bound(ceil(offset.y - sqrt(tt))); t <= last_t; ++t) {
    float dt = float(t) - offset.y;
    float row_r2 = dt * dt / tt;
    float middle = offset.x + shear * dt;
    float half_span = sqrt(half_width2 * max(1.0 - row_r2, 0.0));
    uint row_start = uint(int(home.x)) + 1549u * (uint(int(home.y)) + uint(t));
    int last_s = gk_loop_bound(floor(middle + half_span));
    for (int s = gk_loop_bound(ceil(middle - half_span)); s <= last_s; ++s) {
      float ds = float(s) - middle;
      float weight = max(exp(-2.0 * (row_r2 + ds * ds / half_width2)) - exp(-2.0), 0.0);
      uint seed = glint.seed + ((row_start + uint(s)) << uint(level));
      float value = smooth_value;
      if (has_glints) value = gk_cell(glint, lut, is_flipped, seed, mean_level, slope);
      total_weight += weight;
      sum.x += weight * value;
      if (has_glints && with_hues) {
        sum.yz += weight * value * gk_on_circle(gk_pi * gk_signed_fraction(gk_scramble(seed)));
      }
    }
  }
  return sum / total_weight;
}

// The blend of the two levels that a footprint selects.
gk_float3 gk_glints(GlintkitGlint glint, GlintkitLut lut, gk_float2 uv, gk_float2 dx, gk_float2 dy,
                    gk_float2 slope, bool with_hues) {
  bool in_order = dot(dx, dx) >= dot(dy, dy);
  gk_float2 a = in_order ? dx : dy;
  gk_float2 b = in_order ? dy : dx;
  float given2 = dot(b, b);
  float minor2 = max(given2, dot(a, a) / (glint.max_anisotropy * glint.max_anisotropy));
  b = given2 > 1e-36 ? b * (sqrt(minor2) / sqrt(given2))
                     : gk_float2(-a.y, a.x) / glint.max_anisotropy;
  float unit_level = float(glint.lut_levels - 1) + glint.level_bias;
  float placed = max(unit_level + 0.5 * log2(clamp(minor2, 1e-36, 1e36)), 0.0);

  // A point, a vast footprint and a non-finite one all become a point on a smooth level.
  float size = abs(dx.x) + abs(dx.y) + abs(dy.x) + abs(dy.y);
  if (!(size > 0.0 && size < 1e18 && placed < float(gk_last_glint_level(glint) + 1))) {
    a = gk_float2(0.0, 0.0);
    b = a;
    placed = float(gk_smooth_level);
  }
  int level = int(placed);
  float blend = placed - float(level);
  bool is_flipped = gk_is_flipped(glint, lut);
  gk_float3 sum =
      (1.0 - blend) * gk_filtered(glint, lut, is_flipped, level, uv, a, b, slope, with_hues);
  if (blend > 0.0) {
    sum += blend * gk_filtered(glint, lut, is_flipped, level + 1, uv, a, b, slope, with_hues);
  }
  return sum;
}

// glintkit's paint: glinting flakes over a diffuse base, under a smooth coat. MIT licence.
// The glint distribution is that of Chermain, Sauvage, Dischler and Dachsbacher, "Procedural
// Physically based BRDF for Real-Time Rendering of Glints" (2020).
//
// This one source is GLSL (3.30 and ES 3.00, or later) and HLSL. Call glintkit_brdf, at its end.
#ifndef GLINTKIT_INCLUDED
#define GLINTKIT_INCLUDED

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
#endif

// Of the HLSL compilers, FXC leaves __VERSION__ undefined and glslang makes it 500. DXC makes it a
// string, which is an error anywhere in an #if, even after &&.
#ifndef __hlsl_dx_compiler
#if __VERSION__ >= 300 && __VERSION__ < 500
#define GLINTKIT_GLSL
#endif
#endif

#ifdef GLINTKIT_GLSL
#define GlintkitLut sampler2D
#define gk_float2 vec2
#define gk_float3 vec3
#define gk_const const
#define gk_mix mix
#define gk_fract fract
#define gk_float_of_bits intBitsToFloat
#define gk_texel(lut, x, y) texelFetch(lut, ivec2(x, y), 0)
#else
#define GlintkitLut Texture2D<float4>
#define gk_float2 float2
#define gk_float3 float3
#define gk_const static const
#define gk_mix lerp
#define gk_fract frac
#define gk_float_of_bits asfloat
#define gk_texel(lut, x, y) lut.Load(int3(x, y, 0))
#endif

// An export's glintkit_paint() fills this, and gives each field's unit.
struct GlintkitPaint {
  gk_float3 base_color;
  gk_float3 flake_color;
  float sparkle_tint;
  gk_float2 alpha;
  float direction_deg;
  float correlation;
  float log_density;
  float uv_scale;
  float density_spread;
  float relative_area;
  float max_anisotropy;
  float level_bias;
  float fade_footprint;
  uint seed;
  float coat;
  gk_float3 coat_color;
  float coat_alpha;
  float coat_index;
  float coat_shading;
  float occlusion;
  int lut_levels;
  int lut_rows;
  int lut_resolution;
  float lut_alpha;
  gk_float3 lut_landmark;
};

gk_const float gk_pi = 3.14159265;
gk_const float gk_per_2_31 = 4.65661287e-10;
gk_const float gk_least_alpha = 1e-4;  // keeps every peak finite
gk_const float gk_row_reach = 2.82842712;  // four standard deviations, in alphas
gk_const int gk_smooth_level = 21;  // of the pyramid
gk_const int gk_most_reach = 130;  // in cells, of an ellipse at an anisotropy of 64

// A vector in the axes whose x lies along the unit vector `axis`.
gk_float2 gk_turned(gk_float2 w, gk_float2 axis) {
  return gk_float2(w.x * axis.x + w.y * axis.y, w.y * axis.x - w.x * axis.y);
}

gk_float2 gk_on_circle(float angle) { return gk_float2(cos(angle), sin(angle)); }

// exp2 need not be exact, and a cell's coordinate must be.
float gk_power_of_two(int exponent) { return gk_float_of_bits((127 + exponent) << 23); }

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
float gk_lut_value(GlintkitPaint paint, GlintkitLut lut, bool is_flipped, int row, int texel) {
  int y = int(uint(row) / 3u);
  if (is_flipped) y = paint.lut_levels * (paint.lut_rows / 3) - 1 - y;
  return gk_texel(lut, texel, y)[int(uint(row) % 3u)];
}

// Whether the loader stored the atlas bottom line first, as Panda3D's and Blender's do. It did if
// the landmark's value is found at the mirrored place. A landmark of zeros never is.
bool gk_is_flipped(GlintkitPaint paint, GlintkitLut lut) {
  int row = int(paint.lut_landmark.x);
  int texel = int(paint.lut_landmark.y);
  float value = paint.lut_landmark.z;
  float upright_error = abs(gk_lut_value(paint, lut, false, row, texel) - value);
  float flipped_error = abs(gk_lut_value(paint, lut, true, row, texel) - value);
  return flipped_error < min(upright_error, 0.1 * value);
}

// One row, at `place` from 0 to 1. Texels are fetched and blended here: a sampler could bleed into
// the next line, and its 8 bits of fraction are up to 3% off on the flank of a sharp glint.
float gk_row(GlintkitPaint paint, GlintkitLut lut, bool is_flipped, int row, float place) {
  int last = paint.lut_resolution - 1;
  float texel = clamp(place * float(paint.lut_resolution) - 0.5, 0.0, float(last));
  int left = clamp(int(texel), 0, last - 1);
  return gk_mix(gk_lut_value(paint, lut, is_flipped, row, left),
                gk_lut_value(paint, lut, is_flipped, row, left + 1), texel - float(left));
}

// One cell's density at a slope in alphas, over the smooth lobe's peak.
float gk_cell(GlintkitPaint paint, GlintkitLut lut, bool is_flipped, uint seed, float mean_level,
              gk_float2 slope) {
  if (float(gk_hash(seed * 13u) >> 1u) * gk_per_2_31 > paint.relative_area) return 0.0;
  float deviate = gk_normal_quantile(gk_signed_fraction(gk_hash(seed * 2171u) + 0x80000000u));
  int level = int(max(mean_level + paint.density_spread * deviate + 0.5, 0.0));
  if (level >= paint.lut_levels) return exp(-dot(slope, slope));

  gk_float2 axis = gk_on_circle(gk_pi * gk_signed_fraction(gk_hash(seed)));
  gk_float2 place = abs(gk_turned(slope, axis)) / gk_row_reach;
  if (max(place.x, place.y) > 1.0) return 0.0;
  int row_x = level * paint.lut_rows + gk_pick(gk_hash(seed * 16807u), paint.lut_rows);
  int row_y = level * paint.lut_rows + gk_pick(gk_hash(seed * 48271u), paint.lut_rows);
  return gk_row(paint, lut, is_flipped, row_x, place.x) *
         gk_row(paint, lut, is_flipped, row_y, place.y) *
         (gk_pi * paint.lut_alpha * paint.lut_alpha);
}

// Levels of the pyramid above this one are smooth.
int gk_last_glint_level(GlintkitPaint paint) {
  if (paint.fade_footprint <= 0.0) return gk_smooth_level - 1;
  // The slack keeps an inexact log2 of a power of two from rounding up.
  float level = float(paint.lut_levels - 1) + paint.level_bias + log2(paint.fade_footprint) - 1e-4;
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
gk_float3 gk_filtered(GlintkitPaint paint, GlintkitLut lut, bool is_flipped, int level,
                      gk_float2 uv, gk_float2 a, gk_float2 b, gk_float2 slope) {
  int top_level = paint.lut_levels - 1;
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

  bool has_glints = level <= gk_last_glint_level(paint);
  float smooth_value = paint.relative_area * exp(-dot(slope, slope));
  float log_density = paint.log_density - 2.0 * log(paint.uv_scale);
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
      uint seed = paint.seed + ((row_start + uint(s)) << uint(level));
      float value = smooth_value;
      if (has_glints) value = gk_cell(paint, lut, is_flipped, seed, mean_level, slope);
      total_weight += weight;
      sum.x += weight * value;
      if (has_glints && paint.sparkle_tint > 0.0) {
        sum.yz += weight * value * gk_on_circle(gk_pi * gk_signed_fraction(gk_scramble(seed)));
      }
    }
  }
  return sum / total_weight;
}

// The blend of the two levels that a footprint selects.
gk_float3 gk_glints(GlintkitPaint paint, GlintkitLut lut, gk_float2 uv, gk_float2 dx, gk_float2 dy,
                    gk_float2 slope) {
  bool in_order = dot(dx, dx) >= dot(dy, dy);
  gk_float2 a = in_order ? dx : dy;
  gk_float2 b = in_order ? dy : dx;
  float given2 = dot(b, b);
  float minor2 = max(given2, dot(a, a) / (paint.max_anisotropy * paint.max_anisotropy));
  b = given2 > 1e-36 ? b * (sqrt(minor2) / sqrt(given2))
                     : gk_float2(-a.y, a.x) / paint.max_anisotropy;
  float unit_level = float(paint.lut_levels - 1) + paint.level_bias;
  float placed = max(unit_level + 0.5 * log2(clamp(minor2, 1e-36, 1e36)), 0.0);

  // A point, a vast footprint and a non-finite one all become a point on a smooth level.
  float size = abs(dx.x) + abs(dx.y) + abs(dy.x) + abs(dy.y);
  if (!(size > 0.0 && size < 1e18 && placed < float(gk_last_glint_level(paint) + 1))) {
    a = gk_float2(0.0, 0.0);
    b = a;
    placed = float(gk_smooth_level);
  }
  int level = int(placed);
  float blend = placed - float(level);
  bool is_flipped = gk_is_flipped(paint, lut);
  gk_float3 sum = (1.0 - blend) * gk_filtered(paint, lut, is_flipped, level, uv, a, b, slope);
  if (blend > 0.0) sum += blend * gk_filtered(paint, lut, is_flipped, level + 1, uv, a, b, slope);
  return sum;
}

// Hue moves red and blue, and green makes up for them, so that each sparkle keeps its luminance.
gk_float3 gk_tinted(GlintkitPaint paint, gk_float3 glints) {
  gk_float3 luminance = gk_float3(0.2126, 0.7152, 0.0722) * paint.flake_color;
  float green = max(max(luminance.y, luminance.x + luminance.z), 1e-6);
  gk_float3 shift = gk_float3(glints.y, -dot(luminance.xz, glints.yz) / green, glints.z);
  return paint.flake_color * max(glints.x + paint.sparkle_tint * shift, 0.0);
}

// The glint lobe, with V-cavity masking and no Fresnel term.
gk_float3 gk_flakes(GlintkitPaint paint, GlintkitLut lut, gk_float2 uv, gk_float2 dx, gk_float2 dy,
                    gk_float3 l, gk_float3 v, gk_float3 h) {
  gk_float2 alpha = max(paint.alpha, gk_least_alpha);
  gk_float2 slope = gk_turned(-h.xy / h.z, gk_on_circle(radians(paint.direction_deg))) / alpha;
  float decorrelation = 1.0 / sqrt(1.0 - paint.correlation * paint.correlation);
  slope.x = (slope.x - paint.correlation * slope.y) * decorrelation;
  // Out here no row reaches, and a smooth cell gives under 2e-7 of its peak.
  if (dot(slope, slope) >= 16.0) return gk_float3(0.0, 0.0, 0.0);

  float scale = paint.uv_scale;
  gk_float3 glints = gk_glints(paint, lut, uv * scale, dx * scale, dy * scale, slope);
  float peak = decorrelation / (gk_pi * alpha.x * alpha.y);
  float cavity = 2.0 * h.z / (0.5 * length(l + v));
  float visibility = 0.25 * min(1.0 / l.z, cavity) * min(1.0 / v.z, cavity);
  return gk_tinted(paint, glints) * (peak * visibility / (h.z * h.z * h.z * h.z));
}

// Schlick's form.
float gk_coat_fresnel(GlintkitPaint paint, float cosine) {
  float root = (paint.coat_index - 1.0) / (paint.coat_index + 1.0);
  float x = max(1.0 - cosine, 0.0);
  return gk_mix(root * root, 1.0, x * x * x * x * x);
}

// GGX with exact height-correlated Smith masking. It is written in x and y, since 1 - z^2 cancels
// at the highlight.
float gk_coat(GlintkitPaint paint, gk_float3 l, gk_float3 v, gk_float3 h) {
  float alpha = max(paint.coat_alpha, gk_least_alpha);
  float stretched = dot(h.xy, h.xy) / alpha + h.z * h.z * alpha;
  float visibility = 0.5 / (l.z * length(gk_float3(alpha * v.xy, v.z)) +
                            v.z * length(gk_float3(alpha * l.xy, l.z)));
  return gk_coat_fresnel(paint, 0.5 * length(l + v)) * visibility / (gk_pi * stretched * stretched);
}

// The BRDF in linear RGB, without the cosine. `light` and `view` point away from the surface, in
// the tangent frame with z along the normal, and need not have unit length. `duv_dx` and `duv_dy`
// are the screen derivatives of `uv`; take them outside any branch.
gk_float3 glintkit_brdf(GlintkitPaint paint, GlintkitLut lut, gk_float2 uv, gk_float2 duv_dx,
                        gk_float2 duv_dy, gk_float3 light, gk_float3 view) {
  gk_float3 l = normalize(light);
  gk_float3 v = normalize(view);
  if (!(l.z > 0.0 && v.z > 0.0)) return gk_float3(0.0, 0.0, 0.0);

  gk_float3 beneath = paint.base_color / gk_pi;
  float coat = 0.0;
  if (l.z + v.z > 1e-6) {  // keeps 1 / hz^4 finite
    gk_float3 h = normalize(l + v);
    beneath += gk_flakes(paint, lut, uv, duv_dx, duv_dy, l, v, h);
    coat = paint.coat * gk_coat(paint, l, v, h);
  }
  float passed = (1.0 - gk_coat_fresnel(paint, l.z)) * (1.0 - gk_coat_fresnel(paint, v.z));
  beneath *= gk_mix(1.0, passed, paint.coat_shading);
  return (beneath + paint.coat_color * coat) * paint.occlusion;
}

#endif

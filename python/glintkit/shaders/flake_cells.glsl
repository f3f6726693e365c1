// Flakes: mirrors at random places, with random normals and sizes. They need no texture.
//
// Half vectors are cut into angular cells, and UV space into square cells on levels an octave
// apart. A pair of cells holds at most one flake. What the cells cannot hold is grain.

// An export's glintkit_flakes() fills this, and gives each field's unit.
struct GlintkitFlakes {
  gk_float2 alpha;
  float tail;
  float density;
  float glint_angle_deg;
  float diameter;
  float sparkle;
  float light_radius_deg;
  float uv_scale;
  float uv_size_mm;
  float size_exponent;
  float size_gain;
  float size_mean_square;
  float size_largest;
  bool has_corners;
  float irregularity;
  float outline_reach;
  uint seed;
};

#define gk_along_s 0x9E3779B1u
#define gk_along_t 0x17E879B1u
#define gk_per_column 0x68E31DA5u
#define gk_per_row 0xB5297A4Du

// A whole number as the library hashes it.
uint gk_index(float whole) { return uint(int(whole)) + 0x4B400000u; }

// The random word of a lattice's point. Each of its multiples by an odd factor is another.
uint gk_lattice_word(uint key, uint salt) { return (key ^ (key >> 15u) ^ salt) * 0x2C1B3C6Du; }
float gk_number(uint word, uint factor) { return float(int(word * factor)); }

// Much like sin(2 pi turns), from two parabolas.
float gk_wave(float turns) {
  float phase = turns - round(turns);
  return phase * (8.0 - 16.0 * abs(phase));
}

// A light of 1, and in y and z the same weighted by the word's hue.
gk_float3 gk_hued(uint word, bool with_hues) {
  if (!with_hues) return gk_float3(1.0, 0.0, 0.0);
  float turns = gk_number(word, 0x7FEB352Du) * gk_per_2_32;
  return gk_float3(1.0, gk_wave(turns), gk_wave(turns + 0.25));
}

// A length, between the powers of two on either side of it.
struct GkOctave {
  uint salt;
  float per_lower;
  float ratio;
};

GkOctave gk_octave(float extent, uint seed) {
  uint exponent = gk_bits_of_float(extent) & 0x7F800000u;
  GkOctave octave;
  octave.salt = (exponent >> 23u) * 0x6A09E667u + seed;
  octave.per_lower = gk_float_of_bits(0x7F000000u - exponent);
  octave.ratio = extent * octave.per_lower;
  return octave;
}

// The ellipse of a pixel's filter. Lengths are in multiples of `unit`.
struct GkPixel {
  float unit;
  gk_float3 form;  // uu, uv and vv of the ellipse's matrix
  float major2;
  float minor2;
  float flake_radius;
  float blur2;  // what a flake's width adds to a squared radius
  float shortening;
};

GkPixel gk_pixel(gk_float2 dx, gk_float2 dy, float diameter, float extent) {
  const float least_width2 = 3.814697266e-6;
  float scale = 1.0 / max(extent, 1e-9);
  gk_float2 a = dx * scale;
  gk_float2 b = dy * scale;
  GkPixel pixel;
  pixel.unit = clamp(extent, 1e-9, 1e9);
  pixel.form = a.xxy * a.xyy + (b.xxy * b.xyy + gk_float3(least_width2, 0.0, least_width2));
  float trace = pixel.form.x + pixel.form.z;
  pixel.major2 = 0.5 * trace + length(gk_float2(0.5 * (pixel.form.x - pixel.form.z), pixel.form.y));
  pixel.minor2 =
      (gk_square(a.x * b.y - a.y * b.x) + least_width2 * (trace - least_width2)) / pixel.major2;
  pixel.flake_radius = diameter > 0.0 ? 0.5 * diameter * scale : 0.0;
  pixel.blur2 = 3.0 * gk_square(pixel.flake_radius);
  pixel.shortening =
      clamp(sqrt((pixel.major2 + pixel.blur2) / (pixel.minor2 + pixel.blur2)), 1.0, 4.0);
  return pixel;
}

// The flakes that one half vector lights, as one pixel sees them.
struct GkField {
  gk_float3 form;  // the pixel's, once it is shortened
  float determinant;
  float reach;
  GkOctave octave;  // of a cell's side
  float count;      // of the flakes drawn in such a cell
  float flake_share;
  float flake_gain;
  float grain_variance;
};

// Divides the light between flakes and grain, so that the mean is 1 and the variance is right.
void gk_share_out(GlintkitFlakes flakes, float wanted, float in_grain_area, inout GkField field) {
  float mean_square = 2.29183118 * flakes.size_mean_square;
  float evenness = 0.8 / mean_square;
  float at_sparse = 1.0 + 0.5 * evenness;
  field.count = min(wanted * at_sparse / (1.0 + evenness * wanted), 1.0);
  float drawn = min(1.0 / ((at_sparse - evenness) * wanted), 1.0);
  field.flake_share = 1.0;
  field.grain_variance = 0.0;
  if (drawn < 1.0) {
    float needed = mean_square / in_grain_area;
    float allowed = in_grain_area * (1.3 / mean_square);
    float ample = min(allowed, 1.0 / max(1.0 - drawn, 1e-6));
    float slack = max(1.0 - allowed * (1.0 - drawn), 0.0);
    float root = slack * sqrt(drawn / (0.998 * slack + 0.002));
    float least = (ample * drawn + root) / (1.0 + ample * drawn);
    float largest = exp2(log2(drawn) * (1.0 - clamp(flakes.size_exponent, 0.0, 0.35)));
    float share = min(max(least, largest), 1.0);
    share *= gk_saturate(share * share / drawn * 50.0 - 0.5);
    float left = (1.0 - share * share / drawn) / max(gk_square(1.0 - share), 1e-6);
    field.flake_share = share;
    field.grain_variance = clamp(needed * (share > least ? left : ample), 0.0, 1.3);
  }
}

// `density` is of the flakes in one angular cell, per unit UV area.
GkField gk_field(GlintkitFlakes flakes, GkPixel pixel, float density, float grain_area) {
  density = min(max(density, 1e-6) * gk_square(pixel.unit), 1e12);
  // A long ellipse needs large cells, which hold few flakes. So a crowded one is shortened.
  float crowding =
      8.0 * density * gk_square(sqrt(max(pixel.form.x, pixel.form.z)) + pixel.flake_radius);
  float by = clamp(0.757 * (crowding - 1.0) + 1.0, 1.0, pixel.shortening);
  float excess = max(pixel.major2 - pixel.minor2, 1e-12);
  float kept = gk_saturate((pixel.major2 + pixel.blur2) / excess * (1.0 / (by * by) - 1.0) + 1.0);
  float sampled_density = density * max(0.757 * by, 1.0);

  GkField field;
  field.form = gk_mix(gk_float3(pixel.minor2, 0.0, pixel.minor2), pixel.form, kept);
  field.determinant = (pixel.minor2 + excess * kept) * pixel.minor2;
  field.reach = sqrt(max(field.form.x, field.form.z));
  float side = max(2.0 * (field.reach + pixel.flake_radius), gk_rsqrt(2.0 * sampled_density));
  field.octave = gk_octave(side * pixel.unit, flakes.seed);
  field.count = field.flake_share = field.flake_gain = field.grain_variance = 0.0;
  gk_share_out(flakes, sampled_density * side * side, density * grain_area, field);
  field.flake_gain =
      field.flake_share * 58.3610018 * side * side / field.count * gk_rsqrt(field.determinant);
  return field;
}

// The cells of one level around a UV, under one half vector.
struct GkLevel {
  gk_float2 offset;  // of the UV from the middle of cell (0, 0), in cells
  uint origin;
  uint salt;
  float side;
  float rank_scale;
  // The half vector's angular cell, and its place there in fixed point. Integers wrap around where
  // floats would need rounding, which is slow and which a compiler may reorder.
  uint angular_cell;
  uint across;
  uint up;
};

uint gk_fixed_point(float x) { return uint(int(min(x, 0.99999994) * 2147483648.0)) << 1u; }

// On the finer level, cell (0, 0) is the nearest to the UV. On the coarser it is the nearest on the
// low side.
GkLevel gk_level(GkField field, float unit, gk_float2 uv, gk_float2 angular, bool is_coarse) {
  float area = gk_square(field.octave.ratio);
  float coarse = (area - 1.0) * (1.0 / 3.0);
  float chance = field.count * (is_coarse ? coarse : 1.0 / area - 0.25 * coarse);
  float per_side = field.octave.per_lower * (is_coarse ? 0.5 : 1.0);
  gk_float2 in_cells = uv * per_side;
  gk_float2 home = is_coarse ? floor(in_cells) : round(in_cells);
  gk_float2 cell = floor(angular);
  GkLevel level;
  level.offset = in_cells - home;
  level.salt = field.octave.salt + (is_coarse ? 0x6A09E667u : 0u);
  level.origin = level.salt + gk_index(home.x) * gk_along_s + gk_index(home.y) * gk_along_t;
  level.side = 1.0 / (per_side * unit);
  level.rank_scale = gk_per_2_31 * 0.9999 / max(chance, 1e-12);
  level.angular_cell = gk_index(cell.x) * gk_per_column + gk_index(cell.y) * gk_per_row;
  level.across = gk_fixed_point(angular.x - cell.x);
  level.up = gk_fixed_point(angular.y - cell.y);
  return level;
}

struct GkFlake {
  gk_float2 offset;  // from the UV, in cells
  float rank;        // beyond 1 there is no flake
  float bump_root;
  uint word;
};

// The cell shifts its own copy of the angular cells, so one of those is enough to look in.
GkFlake gk_flake(GkLevel level, int s, int t) {
  uint steps = uint(s) * gk_along_s + uint(t) * gk_along_t;
  uint x = gk_lattice_word(level.origin + steps, level.salt);
  uint y = x * 0xA136AAADu;
  int dx = int(x + level.across);
  int dy = int(y + level.up);
  uint rough = x + level.angular_cell + (dx < int(x) ? gk_per_column : 0u) +
               (dy < int(y) ? gk_per_row : 0u);
  gk_float2 off_normal = gk_float2(float(dx), float(dy));
  GkFlake flake;
  flake.word = rough ^ (rough >> 16u);
  flake.offset =
      gk_float2(gk_number(flake.word, 0x85EBCA6Bu), gk_number(flake.word, 0xC2B2AE35u)) *
          gk_per_2_32 + (gk_float2(float(s), float(t)) - level.offset);
  flake.rank = abs(gk_number(flake.word, 0x297A2D39u)) * level.rank_scale + 1e-4;
  flake.bump_root = gk_saturate(0.25 - dot(off_normal, off_normal) * 5.421010862e-20);
  return flake;
}

float gk_size(GlintkitFlakes flakes, float rank) {
  return max(exp2(log2(rank) * -flakes.size_exponent) * flakes.size_gain - flakes.size_gain, 0.0);
}

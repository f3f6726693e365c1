// One paint's constants. It follows glintkit.glsl.
// Its LUT has the SHA-256 21dccd2b21a82956729c4ff9271e6d41843a1490249b99e3eeda949ef75a9d86.
GlintkitPaint glintkit_paint() {
  GlintkitPaint paint;
  // linear RGB albedo of the Lambertian base
  paint.base_color = gk_float3(0.00897928954, 0.0189779384, 0.0620070158);
  // linear RGB weight of the glint lobe
  paint.flake_color = gk_float3(0.0220915431, 0.0325061548, 0.0501143583);
  // how far a sparkle's colour strays, 0 to 1
  paint.sparkle_tint = 0.00302600861;
  // Beckmann widths along and across the direction
  paint.alpha = gk_float2(0.200420889, 0.200420889);
  // degrees from tangent towards bitangent
  paint.direction_deg = 0.0;
  // of the two slopes, -1 to 1
  paint.correlation = 0.0;
  // natural log of microfacets per unit of mesh UV area
  paint.log_density = 16.1918116;
  // UV units of the cells' grid per mesh UV unit
  paint.uv_scale = 1.0;
  // standard deviation in LUT levels
  paint.density_spread = 2.0;
  // share of cells that hold microfacets
  paint.relative_area = 1.0;
  // largest ratio of a footprint's axes
  paint.max_anisotropy = 4.0;
  // pyramid levels added to a footprint's own
  paint.level_bias = 0.0;
  // UV units beyond which glints fade; 0 for never
  paint.fade_footprint = 0.0;
  // 32-bit offset to every cell's seed
  paint.seed = 0u;
  // weight of the coat's highlight
  paint.coat = 0.111690898;
  // linear RGB factor on that highlight
  paint.coat_color = gk_float3(1.05126928, 0.995099541, 0.897575627);
  // GGX width
  paint.coat_alpha = 0.0200211585;
  // refractive index
  paint.coat_index = 1.5;
  // how far the coat dims the rest, 0 to 1
  paint.coat_shading = 0.0;
  // factor on the whole BRDF
  paint.occlusion = 1.0;
  // count
  paint.lut_levels = 6;
  // count on each level
  paint.lut_rows = 12;
  // texels in a row
  paint.lut_resolution = 32;
  // Beckmann width that the rows average to
  paint.lut_alpha = 0.5;
  return paint;
}

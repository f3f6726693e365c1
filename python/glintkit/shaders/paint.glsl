// A Paint with a Glint, in one struct: the interface of glintkit 0.1.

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

gk_float3 glintkit_brdf(GlintkitPaint paint, GlintkitLut lut, gk_float2 uv, gk_float2 duv_dx,
                        gk_float2 duv_dy, gk_float3 light, gk_float3 view) {
  GlintkitMaterial material;
  material.workflow = GLINTKIT_PAINT;
  material.masking = GLINTKIT_V_CAVITY;
  material.has_flake_color = true;
  material.energy_compensation = false;
  material.albedo = gk_float2(1.0, 0.0);
  material.metallic = material.specular = material.tail = material.fuzz = 0.0;
  material.fuzz_color = gk_grey(0.0);
  material.fuzz_alpha = 1.0;
  material.coverage = paint.relative_area;
  material.base_color = paint.base_color;
  material.flake_color = paint.flake_color;
  material.sparkle_tint = paint.sparkle_tint;
  material.alpha = paint.alpha;
  material.direction_deg = paint.direction_deg;
  material.correlation = paint.correlation;
  material.coat = paint.coat;
  material.coat_color = paint.coat_color;
  material.coat_alpha = paint.coat_alpha;
  material.coat_index = paint.coat_index;
  material.coat_shading = paint.coat_shading;
  material.occlusion = paint.occlusion;

  GlintkitGlint glint;
  glint.log_density = paint.log_density;
  glint.uv_scale = paint.uv_scale;
  glint.density_spread = paint.density_spread;
  glint.relative_area = paint.relative_area;
  glint.max_anisotropy = paint.max_anisotropy;
  glint.level_bias = paint.level_bias;
  glint.fade_footprint = paint.fade_footprint;
  glint.seed = paint.seed;
  glint.lut_levels = paint.lut_levels;
  glint.lut_rows = paint.lut_rows;
  glint.lut_resolution = paint.lut_resolution;
  glint.lut_alpha = paint.lut_alpha;
  glint.lut_landmark = paint.lut_landmark;
  return glintkit_brdf(material, glint, lut, uv, duv_dx, duv_dy, light, view);
}

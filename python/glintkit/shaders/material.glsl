// A material without its sparkle: a specular lobe over a diffuse base, with fuzz and a clear coat.
//
// Directions point away from the surface, in the tangent frame with z along the normal, and need
// not have unit length.

#define GLINTKIT_DEFAULT_LIT 0
#define GLINTKIT_COOK_TORRANCE 1
#define GLINTKIT_PAINT 2

#define GLINTKIT_SMITH 0
#define GLINTKIT_SMITH_APPROXIMATE 1
#define GLINTKIT_SCHLICK_GGX 2
#define GLINTKIT_V_CAVITY 3

// An export's glintkit_material() fills this, and gives each field's unit.
struct GlintkitMaterial {
  int workflow;
  int masking;
  gk_float3 base_color;
  float metallic;
  float specular;
  bool has_flake_color;
  gk_float3 flake_color;
  float sparkle_tint;
  gk_float2 alpha;
  float tail;
  float correlation;
  float coverage;
  float direction_deg;
  bool energy_compensation;
  gk_float2 albedo;
  float fuzz;
  gk_float3 fuzz_color;
  float fuzz_alpha;
  float coat;
  gk_float3 coat_color;
  float coat_alpha;
  float coat_index;
  float coat_shading;
  float occlusion;
};

// Each in linear RGB. `specular` is the mean of the flakes' term.
struct GlintkitTerms {
  gk_float3 diffuse;
  gk_float3 specular;
  gk_float3 fuzz;
  gk_float3 coat;
};

GlintkitTerms gk_no_terms() {
  GlintkitTerms terms;
  terms.diffuse = terms.specular = terms.fuzz = terms.coat = gk_grey(0.0);
  return terms;
}

gk_float3 glintkit_sum(GlintkitTerms terms, gk_float3 sparkle) {
  return terms.diffuse + terms.specular * sparkle + terms.fuzz + terms.coat;
}

// A unit vector in the lobe's own axes.
gk_float3 gk_inside(GlintkitMaterial material, gk_float3 w) {
  if (material.direction_deg != 0.0) {
    w.xy = gk_turned(w.xy, gk_on_circle(radians(material.direction_deg)));
  }
  return normalize(w);
}

struct GkDirections {
  gk_float3 l;
  gk_float3 v;
  gk_float3 h;
  float l_dot_h;
  bool is_lit;
  bool has_half;
};

// From unit vectors in the lobe's axes.
GkDirections gk_directions(GlintkitMaterial material, gk_float3 l, gk_float3 v) {
  gk_float3 sum = l + v;
  float length2 = dot(sum, sum) + 1e-37;
  GkDirections d;
  d.l = l;
  d.v = v;
  d.h = sum * gk_rsqrt(length2);
  d.l_dot_h = 0.5 * length2 * gk_rsqrt(length2);
  // Default lit shades a view from below as one from above, since normal maps give such views.
  if (material.workflow == GLINTKIT_DEFAULT_LIT) d.v.z = min(abs(v.z) + 1e-5, 1.0);
  d.is_lit = l.z > 0.0 && d.v.z > 0.0 && length2 < 5.0;
  d.has_half = sum.z > 1e-6;  // keeps 1 / hz^4 finite
  return d;
}

// A smooth distribution of normals.
struct GkLobe {
  gk_float2 alpha;
  float tail;
  float correlation;
};

GkLobe gk_specular_lobe(GlintkitMaterial material) {
  GkLobe lobe;
  lobe.alpha = max(material.alpha, gk_least_alpha);
  lobe.tail = material.tail;
  lobe.correlation = material.correlation;
  return lobe;
}

GkLobe gk_coat_lobe(GlintkitMaterial material) {
  GkLobe lobe;
  lobe.alpha = max(gk_float2(material.coat_alpha, material.coat_alpha), gk_least_alpha);
  lobe.tail = 1.0;
  lobe.correlation = 0.0;
  return lobe;
}

// A normal's slope in alphas, with its two parts made independent.
gk_float2 gk_slope(GkLobe lobe, gk_float3 h) {
  gk_float2 slope = -h.xy / (h.z * lobe.alpha);
  slope.x = (slope.x - lobe.correlation * slope.y) * gk_rsqrt(1.0 - gk_square(lobe.correlation));
  return slope;
}

float gk_peak(GkLobe lobe) {
  return gk_rsqrt(1.0 - gk_square(lobe.correlation)) / (gk_pi * lobe.alpha.x * lobe.alpha.y);
}

float gk_ndf(GkLobe lobe, gk_float3 h) {
  gk_float2 slope = gk_slope(lobe, h);
  return gk_slope_density(dot(slope, slope), lobe.tail) / gk_square(h.z * h.z) * gk_peak(lobe);
}

// wz (1 + 2 Lambda(w)), with Smith's Lambda for GGX or an approximation of it.
float gk_masking_length(int masking, gk_float2 alpha, gk_float3 w) {
  float projected2 = dot(w.xy * alpha, w.xy * alpha);
  if (masking == GLINTKIT_SMITH) return sqrt(projected2 + w.z * w.z);
  float width = sqrt(projected2 / (dot(w.xy, w.xy) + 1e-30));
  return gk_mix(w.z, 1.0,
                masking == GLINTKIT_SCHLICK_GGX ? 0.25 * gk_square(sqrt(width) + 1.0) : width);
}

// G / (4 lz vz)
float gk_visibility(int masking, gk_float2 alpha, GkDirections d) {
  if (masking == GLINTKIT_V_CAVITY) {
    float cavity = 2.0 * d.h.z / d.l_dot_h;
    return 0.25 * min(1.0 / d.l.z, cavity) * min(1.0 / d.v.z, cavity);
  }
  float of_l = gk_masking_length(masking, alpha, d.l);
  float of_v = gk_masking_length(masking, alpha, d.v);
  if (masking == GLINTKIT_SCHLICK_GGX) return 1.0 / ((d.l.z + of_l) * (d.v.z + of_v));
  return 0.5 / (d.l.z * of_v + d.v.z * of_l);
}

float gk_schlick_weight(float cosine) {
  float x = max(1.0 - cosine, 0.0);
  return gk_square(x * x) * x;
}

gk_float3 gk_f0(GlintkitMaterial material) {
  if (material.has_flake_color) return material.flake_color;
  return 0.08 * material.specular * (1.0 - material.metallic) +
         material.base_color * material.metallic;
}

gk_float3 gk_fresnel(GlintkitMaterial material, float weight) {
  gk_float3 f0 = gk_f0(material);
  if (material.workflow == GLINTKIT_PAINT) return f0;
  float f90 = material.workflow == GLINTKIT_DEFAULT_LIT ? min(50.0 * f0.y, 1.0) : 1.0;
  return f0 + (f90 - f0) * weight;
}

float gk_coat_fresnel(GlintkitMaterial material, float cosine) {
  float f0 = gk_square((material.coat_index - 1.0) / (material.coat_index + 1.0));
  return gk_mix(f0, 1.0, gk_schlick_weight(cosine));
}

// The share of light that reaches the layers under the coat, and leaves them.
float gk_passed(GlintkitMaterial material, GkDirections d) {
  float shading = material.workflow == GLINTKIT_PAINT ? material.coat_shading : material.coat;
  float both = (1.0 - gk_coat_fresnel(material, d.l.z)) * (1.0 - gk_coat_fresnel(material, d.v.z));
  return gk_mix(1.0, both, shading) * material.occlusion;
}

gk_float3 gk_compensation(GlintkitMaterial material) {
  if (!material.energy_compensation) return gk_grey(1.0);
  return 1.0 + gk_f0(material) * (1.0 / material.albedo.x - 1.0);
}

// This and the next three are for directions that are lit.
gk_float3 gk_diffuse(GlintkitMaterial material, GkDirections d) {
  gk_float3 value = material.base_color * ((1.0 - material.metallic) / gk_pi);
  if (material.energy_compensation) {
    gk_float3 reflected = gk_fresnel(material, material.albedo.y) * gk_compensation(material);
    value *= max(1.0 - reflected * (material.albedo.x * material.coverage), 0.0);
  } else if (material.workflow == GLINTKIT_COOK_TORRANCE) {
    value *= 1.0 - gk_fresnel(material, gk_schlick_weight(d.l_dot_h));
  }
  return value * gk_passed(material, d);
}

// The specular term, over D.
gk_float3 gk_specular_weight(GlintkitMaterial material, GkDirections d) {
  float visibility = gk_visibility(material.masking, gk_specular_lobe(material).alpha, d);
  if (material.workflow == GLINTKIT_COOK_TORRANCE && !material.energy_compensation &&
      material.masking != GLINTKIT_V_CAVITY) {
    visibility *= min(4000.0 * d.l.z * d.v.z, 1.0);  // the textbook's floor under 4 lz vz
  }
  return gk_fresnel(material, gk_schlick_weight(d.l_dot_h)) * gk_compensation(material) *
         (visibility * material.coverage * gk_passed(material, d));
}

// The coat's term, over its D.
gk_float3 gk_coat_weight(GlintkitMaterial material, GkDirections d) {
  float visibility = gk_visibility(GLINTKIT_SMITH, gk_coat_lobe(material).alpha, d);
  return material.coat_color *
         (material.coat * material.occlusion * gk_coat_fresnel(material, d.l_dot_h) * visibility);
}

// The sheen of Estevez and Kulla 2017.
gk_float3 gk_fuzz(GlintkitMaterial material, GkDirections d) {
  if (material.fuzz <= 0.0 || !d.has_half) return gk_grey(0.0);
  float per_alpha = 1.0 / max(material.fuzz_alpha, gk_least_alpha);
  float power = 2.0 + per_alpha;
  float ndf = power / (2.0 * gk_pi) * pow(clamp(dot(d.h.xy, d.h.xy), 1e-37, 1.0), 0.5 * per_alpha);
  float grazing_albedo = power * gk_rsqrt(gk_pi * (2.0 * power + 1.0));
  float visibility = 0.25 / ((d.l.z + d.v.z - d.l.z * d.v.z) * max(grazing_albedo, 1.0));
  return material.fuzz_color * (material.fuzz * ndf * visibility * gk_passed(material, d));
}

// The BRDF's terms, without the cosine. A compiler drops those that you do not use.
GlintkitTerms glintkit_terms(GlintkitMaterial material, gk_float3 light, gk_float3 view) {
  GkDirections d = gk_directions(material, gk_inside(material, light), gk_inside(material, view));
  GlintkitTerms terms = gk_no_terms();
  if (!d.is_lit) return terms;
  terms.diffuse = gk_diffuse(material, d);
  terms.fuzz = gk_fuzz(material, d);
  if (d.has_half) {
    terms.specular = gk_specular_weight(material, d) * gk_ndf(gk_specular_lobe(material), d.h);
    if (material.coat > 0.0) {
      terms.coat = gk_coat_weight(material, d) * gk_ndf(gk_coat_lobe(material), d.h);
    }
  }
  return terms;
}

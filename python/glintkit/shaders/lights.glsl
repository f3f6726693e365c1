// A material without its sparkle, under a round lamp and under smooth light from all around.

// A lamp in the lobe's axes.
struct GkDisc {
  gk_float3 middle;
  gk_float3 lifted;  // its z is the mean cosine over the lamp, with zero below the horizon
  float depth;       // 1 less the cosine of its radius
};

// The lamp's area over slopes, in that of a circle whose radius is alpha.
float gk_lamp_area(GkLobe lobe, float depth, GkDirections d) {
  return 0.5 * gk_pi * depth * gk_peak(lobe) / (d.l_dot_h * d.h.z * d.h.z * d.h.z);
}

// D's mean over a disc of slopes with that area, whose middle has the squared slope x, in alphas.
//
// For GGX it is the form factor of a parallel disc, which has a closed form. Any other tail takes
// the slope at which GGX has that value.
float gk_ndf_over_disc(GkLobe lobe, float x, float area, gk_float3 h) {
  float outside = 1.0 + x - area;
  float root = sqrt(outside * outside + 4.0 * area);
  float per_ggx =
      outside > 0.0 ? 0.5 * root * (root + outside) : 2.0 * root * area / (root - outside);
  float equal_x = max(sqrt(per_ggx / (1.0 + area)) - 1.0, 0.0);
  return gk_slope_density(equal_x, lobe.tail) / gk_square(h.z * h.z) * gk_peak(lobe) / (1.0 + area);
}

// D's mean over the lamp. `d` comes in for the lifted middle, and goes out for the part of the lamp
// that the lobe reflects most of.
float gk_ndf_over_lamp(GlintkitMaterial material, GkLobe lobe, GkDisc disc, gk_float3 v,
                       inout GkDirections d) {
  gk_float2 slope = gk_slope(lobe, d.h);
  float area = gk_lamp_area(lobe, disc.depth, d);
  float sharpness = gk_square(area / (1.0 + area));
  gk_float3 to_mirror = gk_float3(-v.xy, d.v.z) - disc.middle;
  float radii2 = dot(to_mirror, to_mirror) / (2.0 * disc.depth);  // from the middle to the mirror
  gk_float3 nearest = normalize(disc.middle + to_mirror * gk_rsqrt(max(radii2, 1.0)));
  nearest.z = max(nearest.z, 0.0);
  d = gk_directions(material, normalize(gk_mix(disc.lifted, nearest, sharpness)), v);

  // The lamp is no circle over slopes, so a sharp lobe measures the distance over directions.
  area = gk_lamp_area(lobe, disc.depth, d);
  return gk_ndf_over_disc(lobe, gk_mix(dot(slope, slope), area * radii2, sharpness), area, d.h);
}

// The mean of the fuzz times the cosine, over a ring that halves the lamp's area. It is brightest
// near the horizon, where one direction cannot stand for the lamp.
gk_float3 gk_fuzz_over_lamp(GlintkitMaterial material, GkDisc disc, gk_float3 v) {
  gk_float3 level = normalize(gk_float3(disc.middle.y + 1e-12, -disc.middle.x, 0.0));
  gk_float3 rising = cross(level, disc.middle);
  gk_float3 sum = gk_grey(0.0);
  for (int n = 0; n < 6; ++n) {
    gk_float2 ring =
        gk_on_circle(float(n) * (gk_pi / 3.0)) * sqrt(disc.depth * (1.0 - 0.25 * disc.depth));
    gk_float3 l = disc.middle * (1.0 - 0.5 * disc.depth) + rising * ring.x + level * ring.y;
    if (l.z > 0.0) sum += gk_fuzz(material, gk_directions(material, l, v)) * l.z;
  }
  return sum / 6.0;
}

// The radiance of each term, with the cosine, under a round lamp of this angular radius that gives
// an irradiance of 1 to a surface that faces it. A radius of 0 is a point.
GlintkitTerms glintkit_lamp_terms(GlintkitMaterial material, gk_float3 light, gk_float3 view,
                                  float radius_deg) {
  float half_radius = 0.5 * radians(clamp(radius_deg, 1e-5, 90.0));
  // A GPU's sine has an absolute error, which would swamp a small lamp's.
  float half_sine = half_radius * (1.0 - gk_square(half_radius) / 6.0);
  GkDisc disc;
  disc.middle = gk_inside(material, light);
  disc.depth = 2.0 * gk_square(half_sine);
  float sine = sqrt(disc.depth * (2.0 - disc.depth));
  float z = disc.middle.z;
  float cosine = z > sine ? z : gk_square(max(z + sine, 0.0)) / (4.0 * sine);
  float spread = z > sine ? 1.0 : sqrt((1.0 - cosine * cosine) / max(1.0 - z * z, 1e-12));
  disc.lifted = gk_float3(disc.middle.xy * spread, cosine);

  gk_float3 v = gk_inside(material, view);
  GkDirections d = gk_directions(material, disc.lifted, v);
  GlintkitTerms terms = gk_no_terms();
  if (!d.is_lit) return terms;
  terms.diffuse = gk_diffuse(material, d) * cosine;
  float power = 2.0 / (2.0 - disc.depth);  // the lamp's radiance times its solid angle
  if (material.fuzz > 0.0) terms.fuzz = gk_fuzz_over_lamp(material, disc, v) * power;
  if (!d.has_half) return terms;

  GkDirections own = d;
  float ndf = gk_ndf_over_lamp(material, gk_specular_lobe(material), disc, v, own);
  if (own.is_lit && own.has_half) {
    terms.specular = gk_specular_weight(material, own) * (ndf * own.l.z * power);
  }
  if (material.coat > 0.0) {
    ndf = gk_ndf_over_lamp(material, gk_coat_lobe(material), disc, v, d);
    if (d.is_lit && d.has_half) terms.coat = gk_coat_weight(material, d) * (ndf * d.l.z * power);
  }
  return terms;
}

// One of an environment's brightest parts.
struct GlintkitLamp {
  gk_float3 direction;
  float radius_deg;
  gk_float3 irradiance;
};

// The rest of it, as spherical harmonics: each field is the coefficient of its polynomial.
struct GlintkitAmbient {
  gk_float3 one;
  gk_float3 x;
  gk_float3 y;
  gk_float3 z;
  gk_float3 xy;
  gk_float3 yz;
  gk_float3 zx;
  gk_float3 xx_less_yy;
  gk_float3 three_zz_less_one;
};

// Towards a unit direction, with the first and second bands scaled by `bands`.
gk_float3 gk_ambient(GlintkitAmbient ambient, gk_float3 w, gk_float2 bands) {
  gk_float3 second = ambient.xy * (w.x * w.y) + ambient.yz * (w.y * w.z) +
                     ambient.zx * (w.z * w.x) + ambient.xx_less_yy * (w.x * w.x - w.y * w.y) +
                     ambient.three_zz_less_one * (3.0 * w.z * w.z - 1.0);
  gk_float3 first = ambient.x * w.x + ambient.y * w.y + ambient.z * w.z;
  return max(ambient.one + bands.x * first + bands.y * second, 0.0);
}

gk_float3 glintkit_ambient_radiance(GlintkitAmbient ambient, gk_float3 w) {
  return gk_ambient(ambient, w, gk_float2(1.0, 1.0));
}

#define gk_ambient_pairs 6

// The radiance of each term. The unit vectors `tangent`, `bitangent` and `normal` are in the
// environment's space, and `view` is in their frame.
GlintkitTerms glintkit_ambient_terms(GlintkitMaterial material, GlintkitAmbient ambient,
                                     gk_float3 tangent, gk_float3 bitangent, gk_float3 normal,
                                     gk_float3 view) {
  gk_float3 v = gk_inside(material, view);
  gk_float2 axis = gk_on_circle(radians(material.direction_deg));
  gk_float3 along = tangent * axis.x + bitangent * axis.y;
  gk_float3 across = bitangent * axis.x - tangent * axis.y;
#define gk_arriving(l) glintkit_ambient_radiance(ambient, along * l.x + across * l.y + normal * l.z)

  // The samples are laid out about the view's azimuth, so that they show nothing of the tangent.
  gk_float2 azimuth = dot(v.xy, v.xy) > 1e-12 ? normalize(v.xy) : gk_float2(1.0, 0.0);
  // At this cosine, Schlick's weight has its mean over the hemisphere.
  gk_float3 typical = gk_float3(0.89 * azimuth.y, -0.89 * azimuth.x, 0.456);
  GkDirections d = gk_directions(material, typical, v);
  GlintkitTerms terms = gk_no_terms();
  if (!d.is_lit) return terms;
  terms.diffuse =
      gk_pi * gk_diffuse(material, d) * gk_ambient(ambient, normal, gk_float2(2.0 / 3.0, 0.25));
  gk_float3 mirror = gk_float3(-v.xy, d.v.z);
  terms.coat = material.coat_color * gk_arriving(mirror) *
               (material.coat * material.occlusion * gk_coat_fresnel(material, d.v.z));

  // The light is so smooth that a few fixed samples integrate it. They lie in opposite pairs.
  GkLobe lobe = gk_specular_lobe(material);
  float share = 0.5 / float(gk_ambient_pairs);
  for (int n = 0; n < 2 * gk_ambient_pairs; ++n) {
    float quantile = (float(n >> 1) + 0.5) / float(gk_ambient_pairs);
    gk_float2 turn = gk_on_circle(float(n >> 1) * 1.94161104 + float(n & 1) * gk_pi);
    turn = gk_turned(azimuth, turn);
    float tail = max(lobe.tail, 1e-2);
    gk_float2 slope = turn * sqrt((pow(1.0 - quantile, -tail) - 1.0) / tail);
    slope.x = slope.x * sqrt(1.0 - gk_square(lobe.correlation)) + lobe.correlation * slope.y;
    gk_float3 h = normalize(gk_float3(slope * lobe.alpha, 1.0));
    d = gk_directions(material, reflect(-v, h), v);
    if (d.is_lit && d.has_half) {
      float weight = 4.0 * share * d.l_dot_h * d.l.z / h.z;
      terms.specular += gk_specular_weight(material, d) * gk_arriving(d.l) * weight;
    }
    if (material.fuzz > 0.0) {
      d = gk_directions(material, gk_float3(turn * sqrt(1.0 - quantile * quantile), quantile), v);
      terms.fuzz += gk_fuzz(material, d) * gk_arriving(d.l) * (2.0 * gk_pi * share * quantile);
    }
  }
#undef gk_arriving
  return terms;
}

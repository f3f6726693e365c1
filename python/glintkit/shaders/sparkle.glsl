// A material's sparkle: the factor on its specular term, in linear RGB, with a mean of 1.

// A flat map of the surface near a pixel.
struct GkChart {
  gk_float2 uv;
  gk_float2 dx;
  gk_float2 dy;
  gk_float2 axis;  // its own tangent, in the caller's tangent frame
  float share;     // of the flakes
  float cosine;    // its area over the surface's
};

// What a pixel covers.
struct GlintkitPlace {
  GkChart face;
  GkChart edge;
  GkChart corner;
  int charts;
};

// `duv_dx` and `duv_dy` are the screen derivatives of `uv`; take them outside any branch.
GlintkitPlace glintkit_place(gk_float2 uv, gk_float2 duv_dx, gk_float2 duv_dy) {
  GkChart chart;
  chart.uv = uv;
  chart.dx = duv_dx;
  chart.dy = duv_dy;
  chart.axis = gk_float2(1.0, 0.0);
  chart.share = chart.cosine = 1.0;
  GlintkitPlace place;
  place.face = place.edge = place.corner = chart;
  place.charts = 1;
  return place;
}

// The chart along the cube's axis that has those of the normal's parts which reach `least`.
GkChart gk_chart(gk_float3 p, gk_float3 dx, gk_float3 dy, gk_float3 tangent, gk_float3 normal,
                 float least, float share) {
  gk_float3 signs = 2.0 * step(0.0, normal) - 1.0;
  gk_float3 axis = normalize(signs * step(least, abs(normal)));
  gk_float3 u = normalize(cross(gk_float3(0.2, 0.5, 0.84), axis));
  gk_float3 v = cross(axis, u);
  gk_float3 own_tangent = cross(v, normal);
  GkChart chart;
  chart.uv = gk_float2(dot(p, u), dot(p, v));
  chart.dx = gk_float2(dot(dx, u), dot(dx, v));
  chart.dy = gk_float2(dot(dy, u), dot(dy, v));
  chart.axis =
      normalize(gk_float2(dot(own_tangent, tangent), dot(own_tangent, cross(normal, tangent))));
  chart.share = share;
  chart.cosine = dot(axis, normal);
  return chart;
}

// For Flakes on a surface without UVs. All is in object space: the position in millimetres, its
// screen derivatives, and the unit tangent and normal of your frame, whose bitangent must be
// cross(normal, tangent). For isotropic flakes any tangent will do, even one that jumps.
//
// The position is projected along up to three of a cube's 26 axes. These share the flakes, each at
// its own share of the density, so the blend has no seam and loses no contrast.
GlintkitPlace glintkit_place_without_uv(GlintkitFlakes flakes, gk_float3 position_mm,
                                        gk_float3 dp_dx, gk_float3 dp_dy, gk_float3 tangent,
                                        gk_float3 normal) {
  gk_float3 size = abs(normal);
  float high = max(size.x, max(size.y, size.z));
  float low = min(size.x, min(size.y, size.z));
  float middle = max(min(size.x, size.y), min(max(size.x, size.y), size.z));
  gk_float3 nearness = gk_float3(high - middle, 1.41421356 * (middle - low), 1.73205081 * low);
  gk_float3 shares = max(nearness - 0.6 * max(nearness.x, max(nearness.y, nearness.z)), 0.0);
  shares /= shares.x + shares.y + shares.z;
  gk_float3 p = position_mm / flakes.uv_size_mm;
  gk_float3 dx = dp_dx / flakes.uv_size_mm;
  gk_float3 dy = dp_dy / flakes.uv_size_mm;
  GlintkitPlace place;
  place.face = gk_chart(p, dx, dy, tangent, normal, high, shares.x);
  place.edge = gk_chart(p, dx, dy, tangent, normal, middle, shares.y);
  place.corner = gk_chart(p, dx, dy, tangent, normal, low, shares.z);
  place.charts = 3;
  return place;
}

// Hue moves red and blue, and green makes up for them, so that each sparkle keeps its luminance.
gk_float3 gk_tinted(GlintkitMaterial material, gk_float3 hued) {
  gk_float3 luminance = gk_float3(0.2126, 0.7152, 0.0722) * gk_f0(material);
  float green = max(max(luminance.y, luminance.x + luminance.z), 1e-6);
  gk_float3 shift = gk_float3(hued.y, -dot(luminance.xz, hued.yz) / green, hued.z);
  return max(hued.x + material.sparkle_tint * shift, 0.0);
}

// With Flakes, under a light of this angular radius. The slopes are the material's own.
gk_float3 glintkit_sparkle(GlintkitMaterial material, GlintkitFlakes flakes, GlintkitPlace place,
                           gk_float3 light, gk_float3 view, float radius_deg) {
  GkDirections d = gk_directions(material, gk_inside(material, light), gk_inside(material, view));
  if (!d.has_half) return gk_grey(1.0);
  GkLobe lobe = gk_specular_lobe(material);
  float mean = gk_ndf(lobe, d.h);
  if (radius_deg > 0.0) {
    // A large lamp lights as many flakes as D's mean over it gives, and more at a grazing angle.
    gk_float2 slope = gk_slope(lobe, d.h);
    float area = gk_lamp_area(lobe, 0.5 * gk_square(radians(radius_deg)), d);
    mean = gk_ndf_over_disc(lobe, dot(slope, slope), area, d.h);
    radius_deg *= gk_rsqrt(d.l_dot_h);
  }
  gk_float3 sum = gk_grey(0.0);
  for (int n = 0; n < place.charts; ++n) {
    GkChart chart = place.face;
    place.face = place.edge;
    place.edge = place.corner;
    if (chart.share > 0.0) {
      GlintkitFlakes own = flakes;
      own.density *= chart.share / chart.cosine;
      own.diameter *= sqrt(chart.cosine);
      gk_float3 h = gk_float3(gk_turned(d.h.xy, chart.axis), d.h.z);
      sum += chart.share * gk_flakes(own, chart.uv, chart.dx, chart.dy, h, mean, radius_deg,
                                     material.sparkle_tint > 0.0);
    }
  }
  return gk_tinted(material, sum);
}

// With a Glint, which needs UVs. The model knows only point lights, so a lamp keeps the glints of
// its middle, at the contrast that the mean of all its points would have.
gk_float3 glintkit_sparkle(GlintkitMaterial material, GlintkitGlint glint, GlintkitLut lut,
                           GlintkitPlace place, gk_float3 light, gk_float3 view, float radius_deg) {
  GkDirections d = gk_directions(material, gk_inside(material, light), gk_inside(material, view));
  if (!(d.has_half && glint.relative_area > 0.0)) return gk_grey(1.0);
  GkLobe lobe = gk_specular_lobe(material);
  gk_float2 slope = gk_slope(lobe, d.h);
  float x = dot(slope, slope);
  // Out here no row reaches, and a smooth cell gives under 2e-7 of its peak.
  if (!(x < 16.0)) return gk_grey(1.0);

  float scale = glint.uv_scale;
  gk_float3 hued = gk_glints(glint, lut, place.face.uv * scale, place.face.dx * scale,
                             place.face.dy * scale, slope, material.sparkle_tint > 0.0);
  // In alphas, a glint's radius is 0.08. The lamp widens the lobe, but not the middle's glints.
  float lamp2 = gk_square(0.5 * radians(radius_deg)) * gk_pi * gk_peak(lobe);
  float contrast = gk_rsqrt(1.0 + lamp2 / 0.0064) * exp(-x * lamp2 / (2.0 + lamp2));
  return (1.0 - contrast) + gk_tinted(material, hued) * (contrast * exp(x) / glint.relative_area);
}

// The whole BRDF in linear RGB, without the cosine: for a smooth material, ...
gk_float3 glintkit_brdf(GlintkitMaterial material, gk_float3 light, gk_float3 view) {
  return glintkit_sum(glintkit_terms(material, light, view), gk_grey(1.0));
}

// ... with Flakes, ...
gk_float3 glintkit_brdf(GlintkitMaterial material, GlintkitFlakes flakes, gk_float2 uv,
                        gk_float2 duv_dx, gk_float2 duv_dy, gk_float3 light, gk_float3 view) {
  if (!(light.z > 0.0)) return gk_grey(0.0);
  GlintkitPlace place = glintkit_place(uv, duv_dx, duv_dy);
  return glintkit_sum(glintkit_terms(material, light, view),
                      glintkit_sparkle(material, flakes, place, light, view, 0.0));
}

// ... and with a Glint.
gk_float3 glintkit_brdf(GlintkitMaterial material, GlintkitGlint glint, GlintkitLut lut,
                        gk_float2 uv, gk_float2 duv_dx, gk_float2 duv_dy, gk_float3 light,
                        gk_float3 view) {
  if (!(light.z > 0.0)) return gk_grey(0.0);
  GlintkitPlace place = glintkit_place(uv, duv_dx, duv_dy);
  return glintkit_sum(glintkit_terms(material, light, view),
                      glintkit_sparkle(material, glint, lut, place, light, view, 0.0));
}

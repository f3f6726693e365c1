// What differs between GLSL (3.30 and ES 3.00, or later) and HLSL, and a few helpers.

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
#endif

// Of the HLSL compilers, FXC and Slang leave __VERSION__ undefined and glslang makes it 500. DXC
// makes it a string, which is an error anywhere in an #if, even after &&.
#if !defined(__hlsl_dx_compiler) && !defined(__SLANG__)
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
#define gk_rsqrt inversesqrt
#define gk_float_of_bits uintBitsToFloat
#define gk_bits_of_float floatBitsToUint
#define gk_texel(lut, x, y) texelFetch(lut, ivec2(x, y), 0)
#else
#define GlintkitLut Texture2D<float4>
#define gk_float2 float2
#define gk_float3 float3
#define gk_const static const
#define gk_mix lerp
#define gk_fract frac
#define gk_rsqrt rsqrt
#define gk_float_of_bits asfloat
#define gk_bits_of_float asuint
#define gk_texel(lut, x, y) lut.Load(int3(x, y, 0))
#endif

#define gk_pi 3.14159265
#define gk_per_2_31 4.656612873e-10
#define gk_per_2_32 2.328306437e-10
#define gk_least_alpha 1e-4

float gk_square(float x) { return x * x; }
float gk_saturate(float x) { return clamp(x, 0.0, 1.0); }
gk_float3 gk_grey(float level) { return gk_float3(level, level, level); }
gk_float2 gk_on_circle(float angle) { return gk_float2(cos(angle), sin(angle)); }

// A vector in the axes whose x lies along the unit vector `axis`.
gk_float2 gk_turned(gk_float2 w, gk_float2 axis) {
  return gk_float2(w.x * axis.x + w.y * axis.y, w.y * axis.x - w.x * axis.y);
}

// Student's t density of a slope, over its peak. x is the slope's square, in alphas.
float gk_slope_density(float x, float tail) {
  if (tail == 1.0) return 1.0 / gk_square(1.0 + x);
  float y = x * tail;
  float series = x * (1.44269504 + y * (-0.72134752 + y * (0.48089835 - y * 0.36067376)));
  return exp2((y < 0.03 ? series : log2(1.0 + y) / max(tail, 1e-20)) * (-1.0 - tail));
}

"""The shader for GLSL and HLSL, a material's constants for it, and the viewer that runs it."""

// The C layout that the DLPack specification gives to a capsule named "dltensor".
#pragma once

#include <cstdint>

namespace glintkit::detail::dlpack {

inline constexpr const char* capsule_name = "dltensor";
inline constexpr std::int32_t cuda_device = 2;
inline constexpr std::uint8_t float_code = 2;

struct Tensor {
  void* data;
  std::int32_t device_type, device_id;
  std::int32_t rank;
  std::uint8_t type_code, bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  // in elements; null for C order
  std::uint64_t byte_offset;
};

struct ManagedTensor {
  Tensor tensor;
  void* context;
  void (*deleter)(ManagedTensor*);
};

}  // namespace glintkit::detail::dlpack

# Adds the CUDA back end to the glintkit target, or a stand-in that says why there is none.
if(NOT GLINTKIT_CUDA MATCHES "^(AUTO|ON|OFF)$")
  message(FATAL_ERROR "GLINTKIT_CUDA is '${GLINTKIT_CUDA}', but must be AUTO, ON or OFF")
endif()

set(glintkit_HAS_CUDA OFF)
set(no_cuda_reason "")
if(GLINTKIT_CUDA STREQUAL "OFF")
  set(no_cuda_reason "GLINTKIT_CUDA is OFF")
else()
  find_package(CUDAToolkit 12.4 QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    set(no_cuda_reason "nvcc 12.4 or later is not on the PATH or in /usr/local/cuda")
  endif()
endif()

if(no_cuda_reason AND GLINTKIT_CUDA STREQUAL "ON")
  message(FATAL_ERROR "GLINTKIT_CUDA is ON, but ${no_cuda_reason}")
elseif(no_cuda_reason)
  message(NOTICE "glintkit: building for the CPU only, because ${no_cuda_reason}")
  target_sources(glintkit PRIVATE cuda/absent.cpp)
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to compile for")
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
enable_language(CUDA)
set(glintkit_HAS_CUDA ON)
message(NOTICE "glintkit: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

target_sources(glintkit PRIVATE
  cuda/cell_table.cu cuda/cuda_backend.cu cuda/device.cu cuda/glint_list.cu cuda/grid.cu
  cuda/grid_direct.cu cuda/grid_product.cu cuda/grid_values.cu cuda/operation.cu cuda/runtime.cu
  cuda/smooth_list.cu cuda/staging.cu)
set_target_properties(glintkit PROPERTIES
  CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}"
  CUDA_RUNTIME_LIBRARY Static
  CUDA_VISIBILITY_PRESET hidden)
# CMake 3.25.1, Debian 12's, cannot ask nvcc for C++20.
# nvcc's fast maths keeps NaN and infinity, which the model relies on.
target_compile_options(glintkit
  PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>"
  PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math>")
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^([0-9]+-real;?)+$")
  set_source_files_properties(cuda/runtime.cu PROPERTIES COMPILE_DEFINITIONS GLINTKIT_HAS_PTX=false)
endif()
target_link_libraries(glintkit PRIVATE CUDA::cudart_static)

# Adds the CUDA back end to the glintkit target, or a stand-in that says why there is none.
if(NOT GLINTKIT_CUDA MATCHES "^(AUTO|ON|OFF)$")
  message(FATAL_ERROR "GLINTKIT_CUDA is '${GLINTKIT_CUDA}', but must be AUTO, ON or OFF")
endif()

# Sets `result` to why nvcc cannot compile here, as with a g++ too new for it, or to nothing.
function(nvcc_problem result)
  set(trial ${PROJECT_BINARY_DIR}/nvcc_trial.cu)
  file(WRITE ${trial} "#include <cmath>\n#include <functional>\n__global__ void trial() {}\n")
  set(nvcc ${CMAKE_CUDA_COMPILER} ${CUDAToolkit_NVCC_EXECUTABLE})
  list(GET nvcc 0 nvcc)
  set(host $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  list(SUBLIST host 0 1 host)
  list(TRANSFORM host PREPEND -ccbin=)
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  execute_process(COMMAND ${nvcc} ${host} ${flags} -std=c++20 -c ${trial} -o ${trial}.o
    RESULT_VARIABLE status ERROR_VARIABLE said OUTPUT_VARIABLE said)
  if(NOT status EQUAL 0)
    string(REGEX MATCH "(error|fatal)[^\n]*" cause "${said}")
    string(REGEX REPLACE "[^A-Za-z0-9 .,:!/_+-]" "" cause "${cause}")  # it goes into a C++ string
    set(${result} "nvcc fails with this host compiler, and CUDAHOSTCXX may name another: ${cause}"
      PARENT_SCOPE)
  endif()
endfunction()

set(glintkit_HAS_CUDA OFF)
set(no_cuda_reason "")
if(GLINTKIT_CUDA STREQUAL "OFF")
  set(no_cuda_reason "GLINTKIT_CUDA is OFF")
else()
  find_package(CUDAToolkit 12.4 QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    set(no_cuda_reason "nvcc 12.4 or later is not on the PATH or in /usr/local/cuda")
  else()
    nvcc_problem(no_cuda_reason)
  endif()
endif()

if(no_cuda_reason AND GLINTKIT_CUDA STREQUAL "ON")
  message(FATAL_ERROR "GLINTKIT_CUDA is ON, but ${no_cuda_reason}")
elseif(no_cuda_reason)
  message(NOTICE "glintkit: building for the CPU only, because ${no_cuda_reason}")
  target_sources(glintkit PRIVATE cuda/absent.cpp)
  set_source_files_properties(cuda/absent.cpp PROPERTIES
    COMPILE_DEFINITIONS "GLINTKIT_NO_CUDA_REASON=\"${no_cuda_reason}\"")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPUs to compile for")
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
enable_language(CUDA)
set(glintkit_HAS_CUDA ON)
message(NOTICE "glintkit: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")

files_in(cuda_sources *.cu cuda ${lobe_folders})
target_sources(glintkit PRIVATE ${cuda_sources})
target_compile_definitions(glintkit_internals INTERFACE GLINTKIT_HAS_CUDA)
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
  set_source_files_properties(cuda/gpus.cu PROPERTIES COMPILE_DEFINITIONS GLINTKIT_HAS_PTX=false)
endif()
target_link_libraries(glintkit PRIVATE CUDA::cudart_static)

cmake_minimum_required(VERSION 3.25)
project(glintkit VERSION 0.2.0 LANGUAGES CXX)

set(GLINTKIT_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
set_property(CACHE GLINTKIT_CUDA PROPERTY STRINGS AUTO ON OFF)
option(GLINTKIT_PYTHON "Build the Python extension" OFF)
option(GLINTKIT_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno;-ffp-contract=fast>")

if(GLINTKIT_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 3 REQUIRED CONFIG)
endif()
# The cmeel-eigen wheel, a build requirement, installs under cmeel.prefix.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /cmeel.prefix OUTPUT_VARIABLE wheel_prefixes)
find_package(Eigen3 REQUIRED NO_MODULE PATHS ${wheel_prefixes})
find_package(Threads REQUIRED)

add_library(glintkit STATIC
  backend/lut_table.cpp backend/sample_list.cpp backend/threads.cpp
  cpu/cpu_backend.cpp cpu/device.cpp cpu/kernels.cpp cpu/operation.cpp
  cuda/grid_plan.cpp
  host/albedo_tables.cpp host/calibration.cpp host/capture.cpp host/clipping.cpp host/device.cpp
  host/evaluation.cpp host/fitted_paint.cpp host/glint.cpp host/lut.cpp host/maps.cpp host/material.cpp
  host/material_calls.cpp host/material_reflection.cpp host/picture.cpp host/presets.cpp host/rig.cpp
  host/scene.cpp host/smooth_lobe.cpp host/texture.cpp
  host/fit/blemishes.cpp host/fit/colors.cpp host/fit/falloff.cpp host/fit/fit.cpp host/fit/flakes.cpp
  host/fit/indices.cpp host/fit/least_squares.cpp host/fit/luminance.cpp host/fit/moments.cpp
  host/fit/parameters.cpp host/fit/pose.cpp host/fit/profile.cpp host/fit/refinement.cpp
  host/fit/scratches.cpp host/fit/search.cpp host/fit/shot.cpp host/fit/specks.cpp
  host/fit/statistics.cpp host/fit/tint.cpp host/fit/trial.cpp host/fit/uncertainty.cpp
  host/fit/unknowns.cpp host/fit/variogram.cpp host/fit/verdict.cpp)
add_library(glintkit::glintkit ALIAS glintkit)
target_compile_features(glintkit PUBLIC cxx_std_20)
target_include_directories(glintkit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_definitions(glintkit PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(glintkit PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)

function(glintkit_instruction_set name)
  add_library(glintkit_${name} OBJECT cpu/kernels.cpp cpu/operation.cpp)
  target_include_directories(glintkit_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(glintkit_${name} PRIVATE GLINTKIT_ISA=${name})
  # Always optimised: otherwise standard library helpers are emitted as symbols with these
  # instructions, and the linker may give them to code that must run anywhere.
  target_compile_options(glintkit_${name} PRIVATE -O3 ${ARGN})
  target_sources(glintkit PRIVATE $<TARGET_OBJECTS:glintkit_${name}>)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  glintkit_instruction_set(avx2 -mavx2 -mfma)
  glintkit_instruction_set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
endif()

include(cuda/cuda.cmake)
include(cmake/install.cmake)

if(GLINTKIT_PYTHON)
  pybind11_add_module(_core NO_EXTRAS
    python/bindings/arrays.cpp python/bindings/capture.cpp python/bindings/fit.cpp
    python/bindings/lobes.cpp python/bindings/lut.cpp python/bindings/materials.cpp
    python/bindings/module.cpp python/bindings/scene.cpp)
  target_link_libraries(_core PRIVATE glintkit)
  target_compile_definitions(_core PRIVATE GLINTKIT_VERSION="${PROJECT_VERSION}")
  # Keeps our static CUDA runtime apart from the one that PyTorch or CuPy loads.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS _core LIBRARY DESTINATION glintkit COMPONENT python)
endif()

if(GLINTKIT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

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

# Each distribution of normals is a folder of lobes/, with any schedules of its own in a folder of
# that name in cpu/ and cuda/.
set(lobes flakes glint smooth)

# The files below the folders that match a pattern, such as *.cpp.
function(files_in result pattern)
  list(TRANSFORM ARGN APPEND /${pattern} OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  set(${result} ${files} PARENT_SCOPE)
endfunction()
list(TRANSFORM lobes PREPEND lobes/ OUTPUT_VARIABLE lobe_folders)
files_in(sources *.cpp backend cpu cuda host ${lobe_folders})
files_in(simd_sources simd.cpp cpu ${lobe_folders})
list(REMOVE_ITEM sources cuda/absent.cpp)
list(TRANSFORM lobe_folders APPEND /include OUTPUT_VARIABLE public_folders)
list(APPEND public_folders include)
list(TRANSFORM public_folders PREPEND ${PROJECT_SOURCE_DIR}/)

# For what is part of the project, and so sees more than <glintkit/...>.
add_library(glintkit_internals INTERFACE)
target_include_directories(glintkit_internals INTERFACE ${PROJECT_SOURCE_DIR} ${public_folders})

add_library(glintkit STATIC ${sources} lobes/kinds.cpp)
add_library(glintkit::glintkit ALIAS glintkit)
target_compile_features(glintkit PUBLIC cxx_std_20)
target_compile_definitions(glintkit PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(glintkit PRIVATE
  $<BUILD_INTERFACE:glintkit_internals> $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)

function(glintkit_instruction_set name)
  add_library(glintkit_${name} OBJECT ${simd_sources})
  target_link_libraries(glintkit_${name} PRIVATE glintkit_internals)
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
  files_in(bindings *.cpp python/bindings)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  target_link_libraries(_core PRIVATE glintkit glintkit_internals)
  target_compile_definitions(_core PRIVATE GLINTKIT_VERSION="${PROJECT_VERSION}")
  # Keeps our static CUDA runtime apart from the one that PyTorch or CuPy loads.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS _core LIBRARY DESTINATION glintkit COMPONENT python)
endif()

if(GLINTKIT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

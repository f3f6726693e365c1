# A project of its own, built against an installed glintkit. docs/cpp.md has the commands.
cmake_minimum_required(VERSION 3.25)
project(glintkit_examples LANGUAGES CXX)

find_package(glintkit 0.2 REQUIRED)
enable_testing()

foreach(example grid_and_fit materials)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE glintkit::glintkit)
  add_test(NAME ${example} COMMAND ${example})
endforeach()

if(glintkit_HAS_CUDA)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
  enable_language(CUDA)
  add_executable(own_kernel own_kernel.cu)
  target_link_libraries(own_kernel PRIVATE glintkit::glintkit)
  add_test(NAME own_kernel COMMAND own_kernel)
  set_tests_properties(own_kernel PROPERTIES SKIP_REGULAR_EXPRESSION "no NVIDIA|no GPU was found|no CUDA-capable")
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(glintkit_tests
  architectures_test.cpp evaluation_test.cpp fit_estimate_test.cpp fit_problem_test.cpp fit_test.cpp
  flakes_test.cpp grid_plan_test.cpp least_squares_test.cpp material_test.cpp model_test.cpp
  rig_test.cpp simulator_test.cpp threads_test.cpp)
target_link_libraries(glintkit_tests PRIVATE glintkit glintkit_internals Eigen3::Eigen GTest::gtest_main)
gtest_discover_tests(glintkit_tests NO_PRETTY_VALUES)

foreach(isa avx2 avx512)
  if(TARGET glintkit_${isa})
    add_test(NAME InstructionSets.${isa}_code_stays_in_its_namespace
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.sh ${isa} $<TARGET_OBJECTS:glintkit_${isa}>
      COMMAND_EXPAND_LISTS)
  endif()
endforeach()

add_test(NAME Installing.TheExamplesBuildAndRunAgainstAnInstalledCopy
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_install.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})

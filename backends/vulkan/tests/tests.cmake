add_unit_tests(vulkan_tests LIBRARIES backend_vulkan SOURCES
  tests/candidates_test.cpp tests/limits_test.cpp tests/pieces_test.cpp tests/probes_test.cpp tests/refusals_test.cpp
  tests/spirv_test.cpp tests/watched_driver.cpp)
add_unit_tests(vulkan_hardware_tilings LIBRARIES backend_vulkan SOURCES tests/hardware_tilings_test.cpp)
set_tests_properties(vulkan_hardware_tilings PROPERTIES LABELS slow)

precompile_common_headers(vulkan_tests <gtest/gtest.h> <vulkan/vulkan_raii.hpp>)

add_executable(vulkan_compile_all tests/compile_all.cpp)  # for scripts/test_drivers.sh
target_link_libraries(vulkan_compile_all PRIVATE backend_vulkan)
set_target_properties(vulkan_compile_all PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

set(common "RC_PARAMS=seed=1 max_success=12" XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
           OMP_WAIT_POLICY=passive)  # threads that spin would take the cores that lavapipe runs on

find_file(LAVAPIPE lvp_icd.x86_64.json HINTS ${FFNBENCH_LAVAPIPE_PREFIX} PATH_SUFFIXES share/vulkan/icd.d)
find_path(VALIDATION_DIR VkLayer_khronos_validation.json HINTS ${FFNBENCH_LAVAPIPE_PREFIX}
          PATH_SUFFIXES share/vulkan/explicit_layer.d)
if(LAVAPIPE AND VALIDATION_DIR)
  list(APPEND common VK_ADD_DRIVER_FILES=${LAVAPIPE} VK_ADD_LAYER_PATH=${VALIDATION_DIR}
       LD_LIBRARY_PATH=${FFNBENCH_LAVAPIPE_PREFIX}/lib VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
       VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_REPORT_FLAGS=error,warn,perf)
  # Silence from the layers means something only if they would speak up.
  add_test(NAME vulkan_layers_listen COMMAND vulkan_tests --gtest_also_run_disabled_tests --gtest_filter=*Hazard)
  set_tests_properties(vulkan_layers_listen PROPERTIES ENVIRONMENT "${common}" PASS_REGULAR_EXPRESSION "Validation Error.*SYNC-HAZARD")
else()
  message(STATUS "Tests on lavapipe: out, because it or the validation layers were not found")
endif()

set_tests_properties(vulkan_tests vulkan_hardware_tilings PROPERTIES ENVIRONMENT "${common}")
add_sampled_conformance(conformance_vulkan conformance_vulkan 61 7 "${common}")
# Lavapipe's subgroups are as wide as its vectors, so this also tries 16 lanes instead of 8.
add_sampled_conformance(conformance_vulkan_without_matrices conformance_vulkan 61 7
                        "${common};FFNBENCH_VULKAN_MATRICES=0;LP_NATIVE_VECTOR_WIDTH=512")
set_property(TEST conformance_vulkan_without_matrices APPEND PROPERTY ENVIRONMENT FFNBENCH_TEST_CHECK_ONE_IN=4)
set_tests_properties(vulkan_tests vulkan_hardware_tilings conformance_vulkan conformance_vulkan_long
  conformance_vulkan_without_matrices conformance_vulkan_without_matrices_long
  PROPERTIES SKIP_REGULAR_EXPRESSION "no device to test: " FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance)")

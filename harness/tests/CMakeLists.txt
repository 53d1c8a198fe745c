add_library(fake_device STATIC fake/fake_device.cpp)
target_link_libraries(fake_device PUBLIC backend)

# Outside bin/, where ffnbench would take it for a backend. The tests copy it beside a copy of ffnbench.
add_executable(ffnbench-fake fake/fake_backend.cpp)
target_link_libraries(ffnbench-fake PRIVATE worker_main fake_device)
set_target_properties(ffnbench-fake PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_unit_tests(harness_tests SOURCES ${unit_tests} LIBRARIES fake_device report)
precompile_common_headers(harness_tests <gtest/gtest.h> <rapidcheck/gtest.h>)

find_package(Python3 COMPONENTS Interpreter QUIET)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import jsonschema, numpy, pytest" RESULT_VARIABLE missing ERROR_QUIET)
endif()
if(Python3_FOUND AND NOT missing)
  function(add_pytest name)
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${ARGN}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT FFNBENCH_BUILD=${PROJECT_BINARY_DIR})
  endfunction()
  add_pytest(command_line harness/tests/cli --ignore=harness/tests/cli/test_cpu.py)
  add_pytest(command_line_cpu harness/tests/cli/test_cpu.py)
  add_pytest(scripts scripts/tests --ignore=scripts/tests/test_package.py)
  add_pytest(package scripts/tests/test_package.py)
  # The CPU's pinned threads crawl beside another test, and a package takes every CUDA architecture.
  set_tests_properties(command_line_cpu package PROPERTIES RUN_SERIAL ON)
  set_tests_properties(package PROPERTIES LABELS slow)
else()
  message(STATUS "Tests of the command line: out, because Python with pytest, numpy and jsonschema was not found")
endif()

# One library for each folder, which links only those below it. tests/cli/test_layers.py has their order.

function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /main\\.cpp$)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} ${ARGN})
  list(LENGTH sources count)
  if(count GREATER 8)
    precompile_common_headers(${name})
  endif()
endfunction()

add_folder(support PUBLIC fmt::fmt magic_enum::magic_enum PRIVATE Boost::json)
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_folder(spec PUBLIC support)

# Only workers link these. `ffnbench` itself must not load OpenMP: under OMP_PROC_BIND that would bind it to one CPU, and
# every worker with it. It uses no more of formats/ than the table, which is a header.
add_folder(formats PUBLIC support OpenMP::OpenMP_CXX ggml_base)
target_link_options(formats PUBLIC SHELL:${OpenMP_CXX_FLAGS})  # CMake misses the library in a path with a space
add_folder(operands PUBLIC formats spec)
# Operands are the same on every machine, whether or not it has fused multiply-add.
set_source_files_properties(operands/normal.cpp formats/quantise.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
add_folder(verify PUBLIC operands)
add_folder(plan PUBLIC operands)
add_folder(backend PUBLIC plan verify)

add_subdirectory(built_in)
add_folder(models PUBLIC built_in spec Boost::json PRIVATE tomlplusplus::tomlplusplus)
target_precompile_headers(models PRIVATE <boost/json/value.hpp>)
add_folder(scenario PUBLIC models PRIVATE tomlplusplus::tomlplusplus)
add_folder(results PUBLIC spec PRIVATE Boost::json)
add_folder(protocol PUBLIC results PRIVATE Boost::json)

add_folder(worker PUBLIC backend protocol PRIVATE benchmark::benchmark)
add_library(worker_main OBJECT worker/main.cpp)
target_link_libraries(worker_main PUBLIC worker)

add_folder(analysis PUBLIC results scenario PRIVATE Boost::headers)
add_custom_target(build_info
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Doutput=${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp
          -Dversion=${PROJECT_VERSION} "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_build_info.cmake
  BYPRODUCTS build_info.cpp VERBATIM)
add_folder(runner PUBLIC analysis protocol reproc++)
target_sources(runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_folder(report PUBLIC runner PRIVATE Boost::json indicators::indicators)
add_folder(cli PUBLIC report)

add_executable(ffnbench cli/main.cpp)
target_link_libraries(ffnbench PRIVATE cli CLI11::CLI11)

# ffnbench looks for its plot script at ../share/ffnbench, with the package that the script imports beside it.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ffnbench)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/plot.py ${PROJECT_BINARY_DIR}/share/ffnbench/plot.py RESULT linked SYMBOLIC)
if(NOT linked EQUAL 0)
  message(STATUS "Plots: out, because the build folder takes no links (${linked})")
endif()

# ffnbench and its workers, without the tests.
add_custom_target(programs DEPENDS ffnbench)

if(TESTS_ENABLED)
  add_subdirectory(tests)
endif()

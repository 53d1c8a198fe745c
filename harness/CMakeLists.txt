# One library for each folder. A library links only those below it, so a dependency that points the wrong way
# does not link.

foreach(folder IN ITEMS cli results runner support worker)
  file(GLOB_RECURSE ${folder}_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
endforeach()

add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(support PUBLIC fmt::fmt magic_enum::magic_enum)

add_library(ffn STATIC ffn/case.cpp ffn/check_cases.cpp)
target_link_libraries(ffn PUBLIC support)

# Apart from ffn, so that `ffnbench` itself does not load OpenMP: under OMP_PROC_BIND that would bind it to one
# CPU, and every worker with it.
add_library(ffn_numerics STATIC
  ffn/answer_key.cpp ffn/gradient_key.cpp ffn/matrix.cpp ffn/normal.cpp ffn/operands.cpp ffn/quantise.cpp
  ffn/reference.cpp ffn/reference_backward.cpp ffn/weights.cpp)
target_link_libraries(ffn_numerics PUBLIC ffn OpenMP::OpenMP_CXX)
target_link_options(ffn_numerics PUBLIC SHELL:${OpenMP_CXX_FLAGS})  # CMake misses the library in a path with a space
# Operands are the same on every machine, whether or not it has fused multiply-add.
set_source_files_properties(ffn/normal.cpp ffn/quantise.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

add_library(backend STATIC backend/probing.cpp backend/progress.cpp backend/training_plan.cpp)
target_link_libraries(backend PUBLIC ffn_numerics)

add_library(results STATIC ${results_sources})
target_link_libraries(results PUBLIC ffn PRIVATE nlohmann_json::nlohmann_json)

list(FILTER worker_sources EXCLUDE REGEX /main\\.cpp$)
add_library(worker STATIC ${worker_sources})
target_link_libraries(worker PUBLIC backend results PRIVATE benchmark::benchmark)
add_library(worker_main OBJECT worker/main.cpp)
target_link_libraries(worker_main PUBLIC worker)

add_subdirectory(scenario)

add_custom_target(build_info
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Doutput=${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp
          -Dversion=${PROJECT_VERSION} "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_build_info.cmake
  BYPRODUCTS build_info.cpp VERBATIM)
add_library(runner STATIC ${runner_sources} ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
target_link_libraries(runner PUBLIC results scenario reproc++)

add_executable(ffnbench ${cli_sources})
target_link_libraries(ffnbench PRIVATE runner CLI11::CLI11 indicators::indicators)

foreach(target IN ITEMS ffnbench results runner scenario worker)
  precompile_common_headers(${target})
endforeach()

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

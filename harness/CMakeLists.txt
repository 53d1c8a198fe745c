# One library for each folder. A library links only those below it, so a dependency that points the wrong way
# does not link.

add_library(support STATIC support/files.cpp support/host_buffer.cpp support/host_limits.cpp support/text.cpp)
target_include_directories(support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(support PUBLIC fmt::fmt magic_enum::magic_enum)

add_library(ffn STATIC ffn/case.cpp)
target_link_libraries(ffn PUBLIC support)

# Apart from ffn, so that `ffnbench` itself does not load OpenMP: under OMP_PROC_BIND that would bind it to one
# CPU, and every worker with it.
add_library(ffn_numerics STATIC
  ffn/answer_key.cpp ffn/matrix.cpp ffn/normal.cpp ffn/operands.cpp ffn/reference.cpp ffn/weights.cpp)
target_link_libraries(ffn_numerics PUBLIC ffn OpenMP::OpenMP_CXX)
target_link_options(ffn_numerics PUBLIC SHELL:${OpenMP_CXX_FLAGS})  # CMake misses the library in a path with a space
# Operands are the same on every machine, whether or not it has fused multiply-add.
set_source_files_properties(ffn/normal.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

add_library(backend INTERFACE)
target_link_libraries(backend INTERFACE ffn_numerics)

add_library(results STATIC
  results/ceilings.cpp results/csv.cpp results/journal.cpp results/json.cpp results/record.cpp
  results/result_file.cpp results/statistics.cpp)
target_link_libraries(results PUBLIC ffn PRIVATE nlohmann_json::nlohmann_json)

add_library(worker STATIC
  worker/checked_block.cpp worker/dump.cpp worker/measure_case.cpp worker/measure_ceiling.cpp
  worker/memory_plan.cpp worker/stopwatch.cpp worker/tuner.cpp)
target_link_libraries(worker PUBLIC backend results PRIVATE benchmark::benchmark)
add_library(worker_main OBJECT worker/main.cpp)
target_link_libraries(worker_main PUBLIC worker)

file(GLOB scenario_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scenario_files})
foreach(file IN LISTS scenario_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND scenario_entries "\n{\"${name}\", R\"toml(${text})toml\"},")
endforeach()
configure_file(scenario/built_in.cpp.in built_in.cpp @ONLY)
add_library(scenario STATIC
  scenario/axes.cpp scenario/numbers.cpp scenario/plan.cpp scenario/scenario.cpp scenario/settings.cpp
  scenario/width.cpp ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)
target_link_libraries(scenario PUBLIC ffn PRIVATE tomlplusplus::tomlplusplus)

add_custom_target(build_info
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Doutput=${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp
          -Dversion=${PROJECT_VERSION} "-Dcompiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/write_build_info.cmake
  BYPRODUCTS build_info.cpp VERBATIM)
add_library(runner STATIC
  runner/device_runner.cpp runner/interruption.cpp runner/inventory.cpp runner/run_info.cpp runner/run_output.cpp
  runner/runner.cpp runner/schedule.cpp runner/worker_process.cpp ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
target_link_libraries(runner PUBLIC results scenario reproc++)

add_executable(ffnbench
  cli/case_columns.cpp cli/devices.cpp cli/lineup.cpp cli/main.cpp cli/plan.cpp cli/progress.cpp
  cli/results_table.cpp cli/run.cpp cli/show.cpp cli/text_table.cpp)
target_link_libraries(ffnbench PRIVATE runner CLI11::CLI11 indicators::indicators)

# ffnbench and its workers, without the tests.
add_custom_target(programs DEPENDS ffnbench)

if(TESTS_ENABLED)
  add_subdirectory(tests)
endif()

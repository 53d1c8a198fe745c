find_package(Boost 1.80 CONFIG QUIET COMPONENTS context)
find_path(NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT Boost_FOUND OR NOT NVML_INCLUDE_DIR)
  message(STATUS "Tests on emulated CUDA: out, because Boost.Context or nvml.h was not found")
  return()
endif()

# The real kernels, as C++. This folder comes first on the search path, so that its two stand-ins are found.
list(TRANSFORM portable_kernels PREPEND ../../ OUTPUT_VARIABLE kernels)
list(APPEND kernels ../../kernels/probes_blackwell.cu ../../kernels/probes_hopper.cu tiled.cu)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
add_library(emulated_kernels OBJECT ${kernels})
target_include_directories(emulated_kernels BEFORE PRIVATE . ${PROJECT_SOURCE_DIR}/backends)
target_include_directories(emulated_kernels SYSTEM PRIVATE ${CUTLASS_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulated_kernels PRIVATE backend)
# A misaligned access is a fault on a card, and would pass unnoticed here.
target_compile_options(emulated_kernels PRIVATE -O1 -fno-strict-aliasing -Wno-unknown-pragmas -fsanitize=alignment
  -fno-sanitize-recover=alignment -include ${CMAKE_CURRENT_SOURCE_DIR}/device_code.h)

add_library(emulated_cuda OBJECT
  cublaslt.cpp devices.cpp libraries.cpp memory.cpp nvml.cpp open_devices.cpp product.cpp streams.cpp tensor_cores.cpp
  threads.cpp)
target_compile_options(emulated_cuda PRIVATE -fno-strict-aliasing)
set_source_files_properties(product.cpp tensor_cores.cpp threads.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(emulated_cuda PUBLIC cuda_host Boost::context)
target_sources(emulated_cuda INTERFACE $<TARGET_OBJECTS:cuda_host> $<TARGET_OBJECTS:emulated_kernels>)
target_link_options(emulated_cuda INTERFACE -fsanitize=alignment -rdynamic LINKER:--wrap=dlopen)

# Outside bin/, and never installed. The tests of the command line copy it beside a copy of ffnbench.
add_executable(ffnbench-cuda-emulated)
target_link_libraries(ffnbench-cuda-emulated PRIVATE worker_main emulated_cuda)
set_target_properties(ffnbench-cuda-emulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_conformance(cuda_emulated emulated_cuda)
add_unit_tests(cuda_emulation_tests SOURCES backend_test.cpp rules_test.cpp LIBRARIES emulated_cuda)
# A second host thread would only spin.
add_sampled_conformance(conformance_cuda_emulated conformance_cuda_emulated 101 17 "RC_PARAMS=seed=1 max_success=40;OMP_NUM_THREADS=1")
set_property(TEST conformance_cuda_emulated_long APPEND PROPERTY ENVIRONMENT FFNBENCH_EMULATED_SEED=2 FFNBENCH_TEST_EVERY_DEVICE=1)
set_property(TEST cuda_emulation_tests APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)

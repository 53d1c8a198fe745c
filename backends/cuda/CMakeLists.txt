include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  return_without_backend("no CUDA compiler was found")
endif()
# Asked here, since enabling the language with an older one would end the whole configuration.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)" OR CMAKE_MATCH_1 VERSION_LESS 12.8)
  return_without_backend("${CMAKE_CUDA_COMPILER} is not nvcc 12.8 or newer")
endif()
find_path(CUTLASS_INCLUDE_DIR cutlass/gemm/collective/collective_builder.hpp)
if(NOT CUTLASS_INCLUDE_DIR)
  return_without_backend("CUTLASS's headers were not found")
endif()

set(FFNBENCH_CUDA_ONLY 0 CACHE STRING "Build for this compute capability alone, such as 89; 0 for all")
if(FFNBENCH_CUDA_ONLY)
  set(CMAKE_CUDA_ARCHITECTURES ${FFNBENCH_CUDA_ONLY}-real)
else()  # machine code for each generation, and PTX for cards yet to come
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90 100-real 120-real)
endif()
set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # linked below, by its full path
# By name: the file that CMake would find lies in the compiler's sysroot, which would then be searched at run time.
set(CUDAToolkit_rt_LIBRARY rt)
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cublasLt)
  return_without_backend("the CUDA toolkit has no cuBLAS")
endif()

# The backend is the host's code and the kernels. tests/emulation runs the same sources without a card.
file(GLOB sources CONFIGURE_DEPENDS device/*.cpp packing/*.cpp kernels/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(open_devices|architectures)\\.cpp$")
add_library(cuda_host OBJECT engine.cpp ${sources})
target_include_directories(cuda_host PUBLIC ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(cuda_host PUBLIC backend CUDA::toolkit ${CMAKE_DL_LIBS})
precompile_common_headers(cuda_host)
set(portable_kernels kernels/conversions.cu kernels/elementwise.cu kernels/probes.cu kernels/streaming.cu)

add_backend(cuda device/open_devices.cpp kernels/architectures.cpp)
set_source_files_properties(kernels/architectures.cpp PROPERTIES COMPILE_DEFINITIONS FFNBENCH_CUDA_ONLY=${FFNBENCH_CUDA_ONLY})
target_link_libraries(backend_cuda PUBLIC cuda_host CUDA::cudart_static)
get_target_property(cublas_file CUDA::cublasLt IMPORTED_LOCATION)
file(REAL_PATH ${cublas_file} cublas_file)
cmake_path(GET cublas_file PARENT_PATH cublas_folder)
target_link_options(backend_cuda INTERFACE LINKER:-rpath,${cublas_folder})  # it is opened at run time

# CAPABILITY is 0 for kernels that run on any card, and else the one whose own instructions they use.
function(add_kernels name capability)
  if(capability AND FFNBENCH_CUDA_ONLY AND NOT capability EQUAL FFNBENCH_CUDA_ONLY)
    return()
  endif()
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/backends ${PROJECT_SOURCE_DIR}/harness)
  # Whatever the build type: with assertions on, CUTLASS serialises its tensor-core instructions.
  target_compile_options(${name} PRIVATE -O3 --expt-relaxed-constexpr)
  target_compile_definitions(${name} PRIVATE NDEBUG)
  if(capability)
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${capability}a-real)
  endif()
  target_sources(backend_cuda PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_kernels(cuda_kernels 0 ${portable_kernels})
add_kernels(blackwell_kernels 120 kernels/probes_blackwell.cu)
add_kernels(hopper_kernels 90
  kernels/probes_hopper.cu kernels/tiled_bf16.cu kernels/tiled_f16.cu kernels/tiled_fp8.cu kernels/tiled_int8.cu)
if(TARGET hopper_kernels)
  target_include_directories(hopper_kernels SYSTEM PRIVATE ${CUTLASS_INCLUDE_DIR})
  target_compile_definitions(hopper_kernels PRIVATE
    CUTLASS_ENABLE_GDC_FOR_SM90  # without it, a kernel that starts early does not wait for the one before
    cuDriverGetVersion=ffnbench_driver_version)  # see runtime.cpp
endif()

if(TESTS_ENABLED)
  add_unit_tests(cuda_tests SOURCES tests/host_test.cpp LIBRARIES backend_cuda)
  add_subdirectory(tests/emulation)
endif()

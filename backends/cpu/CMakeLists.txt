find_package(dnnl 3.9 CONFIG QUIET)
find_package(hwy 1.3 CONFIG QUIET)
find_path(HWLOC_INCLUDE_DIR hwloc.h)
find_library(HWLOC_LIBRARY hwloc)

if(NOT dnnl_FOUND)
  return_without_backend("oneDNN 3.9 or newer was not found")
elseif(NOT DNNL_CPU_THREADING_RUNTIME STREQUAL "OMP")
  return_without_backend("this oneDNN is not built on OpenMP")
elseif(NOT hwy_FOUND)
  return_without_backend("Highway 1.3 or newer was not found")
elseif(NOT HWLOC_INCLUDE_DIR OR NOT HWLOC_LIBRARY)
  return_without_backend("hwloc was not found")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS device/*.cpp packing/*.cpp kernels/*.cpp)
add_backend(cpu engine.cpp ${sources})
target_include_directories(backend_cpu SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
target_link_libraries(backend_cpu PUBLIC DNNL::dnnl hwy::hwy ${HWLOC_LIBRARY})
precompile_common_headers(backend_cpu <oneapi/dnnl/dnnl.hpp>)
set_source_files_properties(kernels/highway/probe_kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# The probes measure the processor, which they can do only when optimised, whatever the build type.
set_source_files_properties(kernels/highway/probe_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

if(TESTS_ENABLED)
  add_unit_tests(cpu_tests SOURCES tests/long_sums_test.cpp tests/shared_work_test.cpp tests/sharing_test.cpp tests/threads_test.cpp
                 LIBRARIES backend_cpu)
  add_sampled_conformance(conformance_cpu conformance_cpu 7 1 "RC_PARAMS=seed=1")
  # Their threads are pinned and spin at barriers, so beside another test they crawl.
  set_tests_properties(conformance_cpu conformance_cpu_long cpu_tests PROPERTIES RUN_SERIAL ON)
  # Each of these has other kernels, ours and oneDNN's. Many workstations stop at AVX2.
  foreach(isa IN ITEMS AVX2 AVX512_CORE AVX512_CORE_VNNI)
    string(TOLOWER conformance_cpu_${isa} name)
    add_sampled_conformance(${name} conformance_cpu 7 1 "RC_PARAMS=seed=2 max_success=30;ONEDNN_MAX_CPU_ISA=${isa}")
    set_tests_properties(${name} ${name}_long PROPERTIES RUN_SERIAL ON)
  endforeach()
  add_test(NAME cpu_tests_avx2 COMMAND cpu_tests --gtest_filter=Sharing.*)  # whose blocks and tiles have other sizes
  set_tests_properties(cpu_tests_avx2 PROPERTIES RUN_SERIAL ON ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
endif()

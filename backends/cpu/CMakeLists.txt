find_package(dnnl 3.9 CONFIG QUIET)
find_package(hwy 1.2 CONFIG QUIET)
find_path(HWLOC_INCLUDE_DIR hwloc.h)
find_library(HWLOC_LIBRARY hwloc)

if(NOT dnnl_FOUND)
  return_without_backend("oneDNN 3.9 or newer was not found")
elseif(NOT DNNL_CPU_THREADING_RUNTIME STREQUAL "OMP")
  return_without_backend("this oneDNN is not built on OpenMP")
elseif(NOT hwy_FOUND)
  return_without_backend("Highway 1.2 or newer was not found")
elseif(NOT HWLOC_INCLUDE_DIR OR NOT HWLOC_LIBRARY)
  return_without_backend("hwloc was not found")
endif()

add_backend(cpu
  cpu_block.cpp cpu_device.cpp cpu_monitor.cpp onednn.cpp packed_layer.cpp probe_kernels.cpp probes.cpp
  projection.cpp thread_pool.cpp topology.cpp)
target_include_directories(backend_cpu SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
target_link_libraries(backend_cpu PUBLIC DNNL::dnnl hwy::hwy ${HWLOC_LIBRARY})
# The probes measure the processor, which they can do only when optimised, whatever the build type.
set_source_files_properties(probe_kernels.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

if(TESTS_ENABLED)
  add_unit_tests(cpu_tests SOURCES tests/threads_test.cpp LIBRARIES backend_cpu)
  # Many workstations have no AVX-512, and there oneDNN takes other kernels and both 16-bit formats are widened.
  add_test(NAME conformance_cpu_avx2 COMMAND conformance_cpu)
  set_tests_properties(conformance_cpu_avx2 PROPERTIES ENVIRONMENT "RC_PARAMS=seed=2;ONEDNN_MAX_CPU_ISA=AVX2")
  # Their threads are pinned and spin at barriers, so beside another test they crawl.
  set_tests_properties(conformance_cpu conformance_cpu_avx2 PROPERTIES RUN_SERIAL ON)
endif()

# Every folder under backends/ that has a CMakeLists.txt is a backend, and calls one of these two.

macro(return_without_backend reason)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME backend)
  message(STATUS "Backend ${backend}: out, because ${reason}")
  return()
endmacro()

function(add_conformance name library)
  if(NOT TARGET conformance_suite)  # compiled once for all backends
    add_library(conformance_suite OBJECT ${PROJECT_SOURCE_DIR}/backends/tests/conformance_test.cpp)
    target_include_directories(conformance_suite PRIVATE ${PROJECT_SOURCE_DIR}/backends)
    target_link_libraries(conformance_suite PUBLIC worker GTest::gtest rapidcheck)
    target_compile_options(conformance_suite PRIVATE -O0)
  endif()
  add_unit_tests(conformance_${name} LIBRARIES conformance_suite ${library})
  set_tests_properties(conformance_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no device to test: ")
endfunction()

# Makes the library backend_NAME, the worker ffnbench-NAME, and the conformance suite for its devices. NAME is the
# folder's.
function(add_backend name)
  add_library(backend_${name} STATIC ${ARGN})
  target_include_directories(backend_${name} PUBLIC ${PROJECT_SOURCE_DIR}/backends)
  target_link_libraries(backend_${name} PUBLIC backend)

  add_executable(ffnbench-${name})
  target_link_libraries(ffnbench-${name} PRIVATE worker_main backend_${name})

  if(TESTS_ENABLED)
    add_conformance(${name} backend_${name})
  endif()
endfunction()

function(add_all_backends)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    string(TOUPPER FFNBENCH_${name} switch)
    option(${switch} "Build the ${name} backend, if its libraries are found" ON)
    if(${switch})
      add_subdirectory(${folder})
    else()
      message(STATUS "Backend ${name}: out, because ${switch} is off")
    endif()
    if(TARGET ffnbench-${name})
      message(STATUS "Backend ${name}: in")
      add_dependencies(programs ffnbench-${name})
      set_property(GLOBAL APPEND PROPERTY FFNBENCH_WORKERS ffnbench-${name})
    endif()
  endforeach()
endfunction()

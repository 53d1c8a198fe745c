# The base library of ggml, for its quantisers. Its own CMake package would ask for every library that its backends use.
set(FFNBENCH_GGML_PREFIX "" CACHE PATH "Where to look first for ggml's headers and base library")
find_path(GGML_INCLUDE_DIR ggml.h HINTS ${FFNBENCH_GGML_PREFIX}/include REQUIRED)
find_library(GGML_BASE_LIBRARY ggml-base HINTS ${FFNBENCH_GGML_PREFIX}/lib REQUIRED)
add_library(ggml_base SHARED IMPORTED GLOBAL)
set_target_properties(ggml_base PROPERTIES
  IMPORTED_LOCATION ${GGML_BASE_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${GGML_INCLUDE_DIR})

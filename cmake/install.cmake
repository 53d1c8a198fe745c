# `cmake --install`: bin/, share/ffnbench/ and share/doc/ffnbench/. With FFNBENCH_BUNDLE, lib/ffnbench/ gets the
# libraries too, and the tree works wherever it is moved.

get_property(workers GLOBAL PROPERTY FFNBENCH_WORKERS)
set(programs ffnbench ${workers})

install(PROGRAMS scripts/accept.sh scripts/slurm.sh DESTINATION share/ffnbench)
install(PROGRAMS scripts/peers/torch_ffn.py scripts/peers/versus.py DESTINATION share/ffnbench/peers)
install(FILES scripts/plot.py DESTINATION share/ffnbench)
install(DIRECTORY scripts/plots DESTINATION share/ffnbench PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/ffnbench)
install(DIRECTORY docs scenarios DESTINATION share/doc/ffnbench)

# Not install(TARGETS): that pads the built programs' search path with empty entries, which to the loader mean the
# current directory.
foreach(program IN LISTS programs)
  install(PROGRAMS $<TARGET_FILE:${program}> DESTINATION bin)
endforeach()
if(NOT FFNBENCH_BUNDLE)
  return()
endif()

set(search_path "$ORIGIN/../lib/ffnbench")
set_target_properties(${programs} PROPERTIES BUILD_RPATH "$ORIGIN/room-for-the-search-path-of-the-package")
install(SCRIPT cmake/bundle_libraries.cmake)
foreach(program IN LISTS programs)
  install(CODE "bundle_libraries([[$<TARGET_FILE:${program}>]] ${program} [[${search_path}]])")
endforeach()

# `cmake --install`: bin/, share/ffnbench/ and share/doc/ffnbench/. With FFNBENCH_BUNDLE, lib/ffnbench/ gets the
# libraries too, and the tree works wherever it is moved.

get_property(workers GLOBAL PROPERTY FFNBENCH_WORKERS)
set(programs ffnbench ${workers})

install(PROGRAMS scripts/slurm.sh DESTINATION share/ffnbench)
install(FILES scripts/plot.py DESTINATION share/ffnbench)
install(DIRECTORY scripts/plots DESTINATION share/ffnbench PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/ffnbench)
install(DIRECTORY docs scenarios DESTINATION share/doc/ffnbench)

if(NOT FFNBENCH_BUNDLE)
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs} RUNTIME DESTINATION bin)
  return()
endif()

set(search_path "$ORIGIN/../lib/ffnbench:/usr/local/cuda/lib64")  # the second for cuBLASLt, which is not ours to ship
set_target_properties(${programs} PROPERTIES INSTALL_RPATH ${search_path})
install(TARGETS ${programs} RUNTIME DESTINATION bin)
install(SCRIPT cmake/bundle_libraries.cmake)
foreach(program IN LISTS programs)
  install(CODE "bundle_libraries([[$<TARGET_FILE:${program}>]] ${program} [[${search_path}]])")
endforeach()

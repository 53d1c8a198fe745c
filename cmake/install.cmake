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
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mvec|pthread|rt|util)\\.so" "^lib(cuda|cublas|nv)"
        LIBRARY DESTINATION lib/ffnbench)
# A compiler from conda adds its own folder to every program's search path, where CMake leaves it.
foreach(program IN LISTS programs)
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/${program}\" NEW_RPATH [[${search_path}]])")
endforeach()

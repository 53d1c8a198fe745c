# Runs at install time. Asks the loader, since CMake's own search finds several copies of the compiler's libraries.
cmake_policy(VERSION 3.25)

function(bundle_libraries built installed search_path)
  set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
  execute_process(COMMAND ldd ${built} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "=> /[^\n]* \\(0x" found "${listing}")
  foreach(entry IN LISTS found)
    string(REGEX REPLACE "^=> (.*) \\(0x$" "\\1" library "${entry}")
    cmake_path(GET library FILENAME name)
    if(NOT name MATCHES "^(ld-linux|lib(c|dl|m|mvec|pthread|rt|util)\\.so)" AND NOT name IN_LIST bundled)
      file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/ffnbench FOLLOW_SYMLINK_CHAIN)
      list(APPEND bundled ${name})
    endif()
  endforeach()
  set(bundled ${bundled} PARENT_SCOPE)
  # A compiler from conda adds its own folder to every program's search path, where CMake leaves it.
  file(RPATH_SET FILE ${prefix}/bin/${installed} NEW_RPATH ${search_path})
endfunction()

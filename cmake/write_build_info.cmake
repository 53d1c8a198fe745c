# Runs on every build, so that results name the commit that made them. The file changes only when that does.
if(EXISTS ${source}/.git)
  execute_process(COMMAND git -C ${source} describe --always --dirty --abbrev=40 --exclude=*
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
configure_file(${source}/harness/runner/build_info.cpp.in ${output} @ONLY)

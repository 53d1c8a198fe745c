# Sets `entries` to a C++ initialiser for each TOML file in `folder`.
function(embed_toml entries folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(initialisers "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} text)
    string(APPEND initialisers "\n{\"${name}\", R\"toml(${text})toml\"},")
  endforeach()
  set(${entries} "${initialisers}" PARENT_SCOPE)
endfunction()

embed_toml(scenario_entries scenarios)
embed_toml(model_table_entries scenarios/models)
configure_file(built_in.cpp.in built_in.cpp @ONLY)

add_library(built_in STATIC ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp)
target_link_libraries(built_in PUBLIC support)

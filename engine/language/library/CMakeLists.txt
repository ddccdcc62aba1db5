manyrun_library(language_library HEADERS library.h)

file(GLOB modules CONFIGURE_DEPENDS *.sim)
set(table ${CMAKE_CURRENT_BINARY_DIR}/modules.inc)
add_custom_command(
  OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} -DOUT=${table} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_modules.cmake
  DEPENDS embed_modules.cmake ${modules})
target_sources(manyrun_language_library PRIVATE ${table})
target_include_directories(manyrun_language_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

manyrun_library(language_library HEADERS library.h)

function(embed_modules table pattern)
  file(GLOB modules CONFIGURE_DEPENDS ${pattern})
  set(out ${CMAKE_CURRENT_BINARY_DIR}/${table})
  add_custom_command(
    OUTPUT ${out}
    COMMAND ${CMAKE_COMMAND} -DOUT=${out} -DPATTERN=${CMAKE_CURRENT_SOURCE_DIR}/${pattern} -P
            ${CMAKE_CURRENT_SOURCE_DIR}/embed_modules.cmake
    DEPENDS embed_modules.cmake ${modules}
    VERBATIM)
  target_sources(manyrun_language_library PRIVATE ${out})
endfunction()

embed_modules(modules.inc *.sim)
embed_modules(parts.inc parts/*.py)
target_include_directories(manyrun_language_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_file(MANYRUN_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED
          DOC "D3 5 or later, which every report carries")
find_file(MANYRUN_D3_LICENCE copyright PATHS /usr/share/doc/node-d3 NO_DEFAULT_PATH REQUIRED
          DOC "D3's licence")

manyrun_library(client_report HEADERS report.h PUBLIC manyrun::proto
                PRIVATE manyrun::client_format manyrun::client_spec manyrun::client_text
                        absl::strings fmt::fmt)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.cc)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DD3=${MANYRUN_D3} -DD3_LICENCE=${MANYRUN_D3_LICENCE} -DOUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake ${page_files} ${MANYRUN_D3} ${MANYRUN_D3_LICENCE})
target_sources(manyrun_client_report PRIVATE ${page})
set_source_files_properties(${page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

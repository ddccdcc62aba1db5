manyrun_library(client_report HEADERS report.h PUBLIC manyrun::proto
                PRIVATE manyrun::client_format manyrun::client_spec manyrun::client_text
                        absl::strings fmt::fmt)

set(built ${CMAKE_CURRENT_BINARY_DIR})
manyrun_bundle(report.js page/standalone.js)
manyrun_bundle(report.css page/standalone.css)
manyrun_fill(report.html page/page.html SCRIPT=${built}/report.js STYLE=${built}/report.css
             D3=${MANYRUN_D3} D3_LICENCE=${MANYRUN_D3_LICENCE})
manyrun_embed(manyrun_client_report ReportFiles report.html=${built}/report.html)

find_package(PkgConfig REQUIRED)
# Their names hold their versions. The first names a folder of headers that does not exist, so it
# cannot be an imported target.
pkg_search_module(ORCUS_MODEL REQUIRED liborcus-spreadsheet-model-0.17
                  liborcus-spreadsheet-model-0.18 liborcus-spreadsheet-model-0.20)
pkg_search_module(ORCUS REQUIRED liborcus-0.17 liborcus-0.18 liborcus-0.20)

manyrun_library(client_workbook PUBLIC manyrun::client_input
                PRIVATE absl::strings absl::time fmt::fmt ${ORCUS_MODEL_LINK_LIBRARIES}
                        ${ORCUS_LINK_LIBRARIES})
target_include_directories(manyrun_client_workbook SYSTEM PRIVATE ${ORCUS_INCLUDE_DIRS}
                           ${ORCUS_MODEL_INCLUDE_DIRS})

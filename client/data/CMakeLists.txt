find_library(MANYRUN_LIBCSV csv REQUIRED)

manyrun_library(client_data HEADERS csv_table.h row_choice.h PUBLIC manyrun::client_input
                PRIVATE manyrun::client_text absl::strings fmt::fmt ${MANYRUN_LIBCSV}
                        ${MANYRUN_UTF8PROC})

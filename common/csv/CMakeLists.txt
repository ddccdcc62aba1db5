find_library(MANYRUN_LIBCSV csv REQUIRED)

manyrun_library(common_csv HEADERS csv_file.h csv_header.h csv_number.h csv_table.h row_choice.h
                text_cells.h
                PUBLIC absl::flat_hash_map absl::statusor
                PRIVATE manyrun::common_text manyrun::proto absl::strings
                        fmt::fmt ${MANYRUN_LIBCSV} ${MANYRUN_UTF8PROC})

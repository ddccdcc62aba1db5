find_library(MANYRUN_LIBCSV csv REQUIRED)

manyrun_library(common_csv HEADERS csv_file.h csv_header.h csv_table.h row_choice.h
                PUBLIC absl::statusor
                PRIVATE manyrun::common_text manyrun::proto absl::flat_hash_map absl::strings
                        fmt::fmt ${MANYRUN_LIBCSV} ${MANYRUN_UTF8PROC})

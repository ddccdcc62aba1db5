manyrun_library(client_text PUBLIC manyrun::common_text absl::statusor
                PRIVATE absl::strings fmt::fmt ${MANYRUN_UTF8PROC})

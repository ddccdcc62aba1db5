manyrun_library(client_text PUBLIC absl::statusor
                PRIVATE absl::strings fmt::fmt ${MANYRUN_UTF8PROC})

manyrun_library(common_text PRIVATE absl::strings ${MANYRUN_UTF8PROC})

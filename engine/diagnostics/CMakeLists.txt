manyrun_library(diagnostics PRIVATE absl::strings)

manyrun_library(calendar PUBLIC absl::statusor PRIVATE absl::strings absl::time)

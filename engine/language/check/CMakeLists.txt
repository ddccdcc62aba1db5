manyrun_library(language_check HEADERS checker.h
  PUBLIC manyrun::language_types PRIVATE absl::flat_hash_map)

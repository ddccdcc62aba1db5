manyrun_library(language_analysis
  PUBLIC manyrun::language_types absl::flat_hash_map PRIVATE manyrun::random)

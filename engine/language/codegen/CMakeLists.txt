manyrun_library(language_codegen HEADERS codegen.h
  PUBLIC manyrun::language_passes PRIVATE absl::btree absl::node_hash_map)

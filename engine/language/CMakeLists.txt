manyrun_library(language
  PUBLIC manyrun::bytecode manyrun::random absl::strings absl::flat_hash_map absl::flat_hash_set absl::function_ref
  PRIVATE absl::str_format utf8proc)

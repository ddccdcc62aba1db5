manyrun_library(bytecode PUBLIC manyrun::diagnostics PRIVATE absl::flat_hash_map absl::strings)

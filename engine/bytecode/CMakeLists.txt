manyrun_library(bytecode PUBLIC manyrun::diagnostics absl::function_ref PRIVATE absl::flat_hash_map absl::strings)

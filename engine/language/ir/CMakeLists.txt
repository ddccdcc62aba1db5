manyrun_library(language_ir
  PUBLIC manyrun::bytecode absl::flat_hash_map absl::flat_hash_set absl::function_ref
         absl::inlined_vector
  PRIVATE absl::strings)

manyrun_library(language_check HEADERS builtins.h checker.h constant_folding.h resolver.h types.h
  PUBLIC manyrun::language_syntax PRIVATE absl::flat_hash_map)

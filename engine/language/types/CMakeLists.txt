manyrun_library(language_types PUBLIC manyrun::language_syntax absl::inlined_vector)

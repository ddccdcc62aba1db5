manyrun_library(language_syntax HEADERS classes.h cloning.h constant_folding.h hints.h lexer.h parser.h reporter.h syntax.h unicode.h
  PUBLIC manyrun::bytecode absl::flat_hash_set absl::function_ref
  PRIVATE absl::flat_hash_map absl::str_format absl::strings utf8proc)

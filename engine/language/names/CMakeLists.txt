manyrun_library(language_names HEADERS modules.h resolver.h
  PUBLIC manyrun::language_types PRIVATE manyrun::language_library)

manyrun_library(language_lowering HEADERS lowering.h
  PUBLIC manyrun::language_analysis manyrun::language_ir PRIVATE manyrun::random)

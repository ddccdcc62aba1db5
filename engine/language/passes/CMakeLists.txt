manyrun_library(language_passes HEADERS pass_set.h pipeline.h PUBLIC manyrun::language_ir)

manyrun_library(objects PUBLIC manyrun::process manyrun::random)

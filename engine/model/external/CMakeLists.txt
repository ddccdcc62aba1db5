manyrun_library(external_model PUBLIC manyrun::model PRIVATE manyrun::random)

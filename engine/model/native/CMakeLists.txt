manyrun_library(native_model PUBLIC manyrun::metrics manyrun::model manyrun::random)

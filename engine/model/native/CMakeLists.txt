manyrun_library(native_model PUBLIC manyrun::model)

manyrun_library(study_search HEADERS optimizer.h variable.h PUBLIC absl::statusor
                PRIVATE manyrun::random manyrun::stats fmt::fmt)

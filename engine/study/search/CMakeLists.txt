manyrun_library(study_search HEADERS optimizer.h variable.h PUBLIC absl::status absl::statusor
                PRIVATE manyrun::random manyrun::stats fmt::fmt)

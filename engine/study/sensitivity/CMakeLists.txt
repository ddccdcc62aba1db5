find_package(Boost 1.74 CONFIG REQUIRED)

manyrun_library(study_sensitivity PUBLIC manyrun::study_search
                PRIVATE manyrun::random manyrun::stats fmt::fmt $<BUILD_INTERFACE:Boost::headers>)

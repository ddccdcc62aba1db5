find_package(TBB CONFIG REQUIRED)

manyrun_library(format PUBLIC manyrun::client
                PRIVATE absl::strings fmt::fmt TBB::tbb ${MANYRUN_UTF8PROC})

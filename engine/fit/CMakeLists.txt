find_package(Boost 1.74 CONFIG REQUIRED)

manyrun_library(fit HEADERS arrival_fit.h findings.h value_fit.h
                PUBLIC absl::function_ref absl::statusor
                PRIVATE manyrun::random absl::strings fmt::fmt
                        $<BUILD_INTERFACE:Boost::headers>)

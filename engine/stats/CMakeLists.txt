find_package(Boost 1.74 CONFIG REQUIRED)

manyrun_library(stats PUBLIC absl::flat_hash_map absl::function_ref
                PRIVATE $<BUILD_INTERFACE:Boost::headers>)

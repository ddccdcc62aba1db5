# The RPCs of ExperimentService.

manyrun_library(server_calls
                HEADERS handlers.h
                PUBLIC manyrun::server_results
                PRIVATE manyrun::logs manyrun::script_model manyrun::server_fit
                        absl::cleanup absl::flat_hash_map absl::strings)

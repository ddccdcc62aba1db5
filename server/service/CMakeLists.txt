# The parts put together: a whole server except for its transport.

manyrun_library(server_service
                PUBLIC manyrun::server_cluster manyrun::server_results
                PRIVATE manyrun::server_calls absl::cleanup absl::strings)

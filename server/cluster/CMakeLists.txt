# The RPCs of ClusterService: lending replications, and running those that others lend.

manyrun_library(server_cluster
                HEADERS borrow_call.h work_call.h
                PUBLIC manyrun::server_experiments
                PRIVATE absl::strings)

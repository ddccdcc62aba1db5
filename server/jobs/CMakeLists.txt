# The life of a stored experiment: queueing it, running it into the store, and resuming it.

manyrun_library(server_jobs
                HEADERS experiment_status.h job.h lifecycle.h
                PUBLIC manyrun::server_experiments manyrun::server_store
                PRIVATE absl::strings absl::time)

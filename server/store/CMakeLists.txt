# The data folder, and the SQLite database of experiments in it.

find_package(SQLiteCpp CONFIG REQUIRED)

manyrun_library(server_store
                HEADERS database.h disk_reserve.h experiment_store.h locked_data_folder.h
                PUBLIC manyrun::server_base manyrun::experiment manyrun::proto
                PRIVATE manyrun::server_convert absl::strings absl::time fmt::fmt SQLiteCpp)

# The data folder, with its SQLite database of experiments and its tokens.

find_package(SQLiteCpp CONFIG REQUIRED)

manyrun_library(server_store
                HEADERS database.h disk_reserve.h experiment_store.h locked_data_folder.h
                        token_store.h
                PUBLIC manyrun::server_base manyrun::experiment manyrun::proto
                PRIVATE manyrun::server_convert absl::strings absl::time fmt::fmt OpenSSL::Crypto
                        SQLiteCpp)

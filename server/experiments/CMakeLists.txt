# Planning a spec and running it in this process, whether or not it is stored.

manyrun_library(server_experiments
                PUBLIC manyrun::language manyrun::server_convert manyrun::server_host
                PRIVATE manyrun::script_model absl::strings ${CMAKE_DL_LIBS})
target_compile_definitions(manyrun_server_experiments PRIVATE MANYRUN_VERSION="${PROJECT_VERSION}")

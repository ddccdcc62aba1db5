manyrun_library(model PUBLIC manyrun::bytecode manyrun::diagnostics manyrun::replication)

add_subdirectory(native)
add_subdirectory(script)

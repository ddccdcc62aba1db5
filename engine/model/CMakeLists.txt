manyrun_library(model PUBLIC manyrun::bytecode manyrun::diagnostics manyrun::replication)

add_subdirectory(external)
add_subdirectory(native)
add_subdirectory(script)

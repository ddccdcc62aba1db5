# A folder may include only those before it.
foreach(folder syntax check analysis)
  add_subdirectory(${folder})
endforeach()

manyrun_library(language HEADERS compiler.h PUBLIC manyrun::bytecode
  PRIVATE manyrun::language_analysis absl::flat_hash_map)

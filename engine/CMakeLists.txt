find_package(absl CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

# A folder may include only those before it.
foreach(folder kernel random stats fit replication metrics process objects diagnostics calendar
        bytecode language vm model logs parallel experiment study)
  add_subdirectory(${folder})
endforeach()

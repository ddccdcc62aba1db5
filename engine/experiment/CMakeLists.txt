find_package(TBB CONFIG REQUIRED)

# A folder may include only those before it.
foreach(folder plan run warmup summary notes)
  add_subdirectory(${folder})
endforeach()

# This folder is the library's public face: docs/cpp.md shows its headers.
manyrun_library(experiment
  PUBLIC manyrun::experiment_summary manyrun::experiment_warmup manyrun::native_model
  PRIVATE manyrun::experiment_notes TBB::tbb)
# A plugin needs only this file. In a unity build it would bring in the runner and oneTBB as well.
set_source_files_properties(native_model.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

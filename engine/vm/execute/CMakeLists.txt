manyrun_library(vm_execute PUBLIC manyrun::vm_runtime PRIVATE absl::cleanup)
manyrun_gcc_options(interpreter.cc ${keep_rare_work_rare})

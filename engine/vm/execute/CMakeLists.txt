manyrun_library(vm_execute PUBLIC manyrun::vm_runtime)
manyrun_gcc_options(interpreter.cc ${keep_rare_work_rare})

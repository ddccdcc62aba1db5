# Paired loads of fields that were just stored one by one stall the processor.
add_compile_options(-fno-tree-slp-vectorize)

# For the files that hold the event loop. These passes move work from rare paths to common ones.
set(keep_rare_work_rare -fno-gcse -fno-tree-pre -fno-code-hoisting -fno-crossjumping)

# A folder may include only those before it.
foreach(folder values runtime execute x86 deadlock)
  add_subdirectory(${folder})
endforeach()

manyrun_library(vm HEADERS executable.h fixed_metrics.h jit.h machine.h
                PUBLIC manyrun::vm_runtime manyrun::vm_x86
                PRIVATE manyrun::vm_deadlock manyrun::vm_execute)

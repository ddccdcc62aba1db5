# manyrun::experiment does not link this, so that a plugin does not link the VM: Debian's asmjit
# cannot be in a shared library.
manyrun_library(script_model PUBLIC manyrun::model PRIVATE manyrun::vm)

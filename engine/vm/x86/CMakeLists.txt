option(MANYRUN_JIT "Compile models to machine code, on x86-64 with asmjit" ON)
if(MANYRUN_JIT AND UNIX AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
  find_package(asmjit CONFIG QUIET)
endif()

if(NOT (MANYRUN_JIT AND asmjit_FOUND))
  message(STATUS "Building without machine code: models will only be interpreted")
  # The library is then empty, and its header says so (kIsBuilt).
  file(GLOB translator RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cc)
  manyrun_library(vm_x86 HEADERS translate.h EXCLUDE ${translator} PUBLIC manyrun::vm_runtime)
  return()
endif()

manyrun_library(vm_x86 HEADERS translate.h PUBLIC manyrun::vm_runtime
                PRIVATE manyrun::vm_execute asmjit::asmjit)
target_compile_definitions(manyrun_vm_x86 PUBLIC MANYRUN_HAS_X86_TRANSLATOR)
# That check reads a signature from before each function, and machine code has none. The option is
# public because the call into machine code is made from the folder above.
target_compile_options(manyrun_vm_x86 PUBLIC
                       $<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>>)
# Without these options, each stub would save these registers for the sake of its rare paths.
manyrun_gcc_options(stubs.cc ${keep_rare_work_rare} -maccumulate-outgoing-args -ffixed-rbx -ffixed-rbp
                    -ffixed-r12 -ffixed-r13 -ffixed-r14 -ffixed-r15)

manyrun_library(vm PUBLIC manyrun::language manyrun::process)
file(GLOB deadlock CONFIGURE_DEPENDS deadlock/*.cc)
target_sources(manyrun_vm PRIVATE ${deadlock})
target_include_directories(manyrun_vm PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# Paired loads of fields that were just stored one by one stall the processor.
target_compile_options(manyrun_vm PRIVATE -fno-tree-slp-vectorize)

# These passes move work from rare paths to common ones.
set(keep_rare_work_rare -fno-gcse -fno-tree-pre -fno-code-hoisting -fno-crossjumping)
manyrun_gcc_options(interpreter.cc ${keep_rare_work_rare})

option(MANYRUN_JIT "Compile models to machine code, on x86-64 with asmjit" ON)
if(MANYRUN_JIT AND UNIX AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
  find_package(asmjit CONFIG QUIET)
endif()
if(MANYRUN_JIT AND asmjit_FOUND)
  file(GLOB translator CONFIGURE_DEPENDS x86/*.cc)
  target_sources(manyrun_vm PRIVATE ${translator})
  target_compile_definitions(manyrun_vm PUBLIC MANYRUN_HAS_X86_TRANSLATOR)
  target_link_libraries(manyrun_vm PRIVATE asmjit::asmjit)
  # That check reads a signature from before each function, and machine code has none.
  target_compile_options(manyrun_vm PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  # Else each stub saves these registers, for the sake of its rare paths.
  manyrun_gcc_options(x86/stubs.cc ${keep_rare_work_rare} -maccumulate-outgoing-args
                      -ffixed-r12 -ffixed-r13 -ffixed-r14 -ffixed-r15)
else()
  message(STATUS "Building without machine code: models will only be interpreted")
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(transcribe transcribe.cc)
target_compile_options(transcribe PRIVATE -O0)
target_link_libraries(transcribe PRIVATE manyrun::language manyrun::vm)

add_test(NAME cpython COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                              $<TARGET_FILE:transcribe> --programs $<IF:$<CONFIG:Release>,150,20>)

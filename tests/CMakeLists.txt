find_package(GTest CONFIG REQUIRED)

# This does not ask whether asmjit was found, so that tests fail if it was not.
if(MANYRUN_JIT AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
  add_compile_definitions(MANYRUN_SHOULD_TRANSLATE)
endif()

foreach(folder kernel random stats fit metrics process objects calendar bytecode language vm
        model parallel experiment study/search study/sensitivity fingerprint differential)
  add_subdirectory(engine/${folder})
endforeach()
add_subdirectory(cpython)
add_subdirectory(fuzz)
if(MANYRUN_BUILD_SERVICE)
  add_subdirectory(server)
  add_subdirectory(server/experiments)
  add_subdirectory(client)
  # These use the program as users get it.
  if(CMAKE_BUILD_TYPE STREQUAL "Release")
    add_subdirectory(python)
    add_subdirectory(install)
    add_subdirectory(races)
  endif()

  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME python_twin WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter python_twin.py ${PROJECT_BINARY_DIR}/manyrun)
  add_test(NAME standard_library COMMAND Python3::Interpreter
           ${CMAKE_CURRENT_SOURCE_DIR}/engine/language/library_test.py)
  add_subdirectory(docs)
  add_test(NAME naive_twin
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/twin/twin_test.py)
  set_property(TEST naive_twin PROPERTY ENVIRONMENT MANYRUN=$<TARGET_FILE:manyrun>)
  file(GLOB case_folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS cases/*)
  foreach(folder IN LISTS case_folders)
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
      add_test(NAME ${folder} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
               COMMAND Python3::Interpreter check_cases.py "'${PROJECT_BINARY_DIR}/manyrun'" ${folder})
    endif()
  endforeach()
endif()

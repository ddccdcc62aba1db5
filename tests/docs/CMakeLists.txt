# The model that docs/cpp.md shows is its first block of C++.
set(page ${PROJECT_SOURCE_DIR}/docs/cpp.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${text}")
file(CONFIGURE OUTPUT shown_model.inc CONTENT "${CMAKE_MATCH_1}" @ONLY)
manyrun_test(docs manyrun::experiment)
target_include_directories(docs_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

foreach(suite examples fab pages)
  add_test(NAME docs/${suite}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
  set_property(TEST docs/${suite} PROPERTY ENVIRONMENT MANYRUN=$<TARGET_FILE:manyrun>)
endforeach()

# Only a release build tests the Python package.
if(COMMAND manyrun_pytest)
  manyrun_pytest(docs/simpy simpy_test.py)
endif()

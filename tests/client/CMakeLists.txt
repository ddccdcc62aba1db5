find_package(Python3 REQUIRED COMPONENTS Interpreter)

# One program holds the C++ tests of these folders, which saves a link for each.
manyrun_test(client manyrun::cli manyrun::client_format manyrun::client_spec
             manyrun::client_uploads manyrun::client_web)
file(GLOB sources CONFIGURE_DEPENDS cli/*.cc format/*.cc spec/*.cc terminal/*.cc text/*.cc
     web/*.cc)
target_sources(client_test PRIVATE ${sources})
add_subdirectory(data)

set(MANYRUN_BROWSER_PYTHON /usr/bin/python3 CACHE FILEPATH "An interpreter that has Selenium")

# These run the real program. They start in this folder, where they find program.py.
file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "(.*)/(.*)_test.py" "cli_\\2" name ${suite})
  string(REGEX REPLACE "(.*)/(.*).py" "\\1.\\2" module ${suite})
  # The full-disk suite has a main of its own, which first enters a mount namespace.
  if(NOT name STREQUAL "cli_full_disk")
    list(PREPEND module unittest)
  endif()
  set(python Python3::Interpreter)
  file(STRINGS ${suite} drives_browser REGEX "^from browser import ")
  if(drives_browser AND EXISTS ${MANYRUN_BROWSER_PYTHON})
    set(python ${MANYRUN_BROWSER_PYTHON})
  endif()
  add_test(NAME ${name} COMMAND ${python} -B -m ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  if(drives_browser)
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
  set_property(TEST ${name} PROPERTY ENVIRONMENT MANYRUN=$<TARGET_FILE:manyrun>
               EXAMPLE_PLUGIN=$<TARGET_FILE:example_plugin>)
endforeach()
set_property(TEST cli_full_disk PROPERTY SKIP_RETURN_CODE 77)

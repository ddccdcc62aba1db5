set(MANYRUN_PYTHON /usr/bin/python3 CACHE FILEPATH
    "An interpreter that has pytest and the Python package's dependencies, Dask and SciPy included")

# manyrun_pytest(NAME file...)
function(manyrun_pytest name)
  add_test(NAME ${name} COMMAND ${MANYRUN_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT MANYRUN_BUILD=${PROJECT_BINARY_DIR})
endfunction()

add_executable(list_builtins list_builtins.cc)
target_link_libraries(list_builtins PRIVATE manyrun::language_types)

manyrun_pytest(python --ignore=dask_test.py)
manyrun_pytest(dask dask_test.py)

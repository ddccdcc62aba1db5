# Writes the name and text of each module to OUT, as the rows of the table in library.cc.

file(GLOB modules ${CMAKE_CURRENT_LIST_DIR}/*.sim)
foreach(path IN LISTS modules)
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} text)
  string(APPEND rows "{\"${name}\", R\"module(${text})module\"},\n")
endforeach()
file(WRITE ${OUT} "${rows}")

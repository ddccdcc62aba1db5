# Writes the name and text of each file that matches PATTERN to OUT, as the rows of a table in
# library.cc.

file(GLOB modules ${PATTERN})
foreach(path IN LISTS modules)
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} text)
  string(APPEND rows "{\"${name}\", R\"module(${text})module\"},\n")
endforeach()
file(WRITE ${OUT} "${rows}")

# The script behind manyrun_fill.

foreach(pair IN LISTS PAIRS)
  string(REGEX MATCH "^([^=]+)=(.+)$" pair "${pair}")
  set(key ${CMAKE_MATCH_1})
  file(READ ${CMAKE_MATCH_2} ${key})
  string(REPLACE "&" "&amp;" escaped "${${key}}")
  string(REPLACE "<" "&lt;" ${key}_AS_HTML "${escaped}")
endforeach()
string(CONFIGURE "${TEMPLATE}" text @ONLY)
file(WRITE ${OUT} "${text}")

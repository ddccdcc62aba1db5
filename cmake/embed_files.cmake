# The script behind manyrun_embed. Every byte is written as an escape, so a file may hold anything.

set(entries)
foreach(pair IN LISTS PAIRS)
  string(REGEX MATCH "^([^=]+)=(.+)$" pair "${pair}")
  set(key ${CMAKE_MATCH_1})
  file(READ ${CMAKE_MATCH_2} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
  string(APPEND entries "      {\"${key}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUT} "// NOLINTBEGIN
#include <map>
#include <string_view>

namespace manyrun::client {

const std::map<std::string_view, std::string_view>& ${FUNCTION}() {
  using namespace std::string_view_literals;
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}

}  // namespace manyrun::client
// NOLINTEND
")

#include "client/text/names.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace manyrun::client {

size_t EndOfKey(std::string_view text, size_t start) {
  if (text[start] != '[') return start;
  int depth = 0;
  for (size_t i = start; i < text.size(); ++i) {
    if (text[i] == '[') ++depth;
    if (text[i] != ']' || --depth > 0) continue;
    // A bracket that nothing of a path or a list follows is part of the key's text.
    const size_t next = text.find_first_not_of(' ', i + 1);
    if (next == std::string_view::npos || text.find_first_of(".[,*", next) == next) return i;
  }
  return start;
}

std::vector<std::string> SplitNames(std::string_view list) {
  std::vector<std::string> names;
  for (size_t start = 0, end = 0; start < list.size(); start = ++end) {
    while (end < list.size() && list[end] != ',') {
      end = list.substr(end).starts_with("\\,") ? end + 2 : EndOfKey(list, end) + 1;
    }
    std::string name =
        absl::StrReplaceAll(std::string(list.substr(start, end - start)), {{"\\,", ","}});
    absl::StripAsciiWhitespace(&name);
    if (!name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace manyrun::client

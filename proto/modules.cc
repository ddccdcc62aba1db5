#include "proto/modules.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace manyrun {

bool IsStandardModule(std::string_view name) {
  constexpr std::string_view kStandard[] = {
      "__future__", "_clock", "abc",       "bisect",  "builtins", "collections", "dataclasses",
      "enum",       "heapq",  "itertools", "manyrun", "math",     "statistics",  "typing"};
  return std::ranges::count(kStandard, name) > 0;
}

bool IsNameByte(char byte) {
  return absl::ascii_isalnum(byte) || byte == '_' || !absl::ascii_isascii(byte);
}

std::string FileNameOf(const v1::Module& module) {
  return module.file_name().empty() ? module.name() + ".sim" : module.file_name();
}

}  // namespace manyrun

#include "server/base/case_folding.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include "absl/strings/ascii.h"
#include "server/base/valid_utf8.h"

namespace manyrun::server {

std::string FoldCase(std::string_view text) {
  const std::string valid = ValidUtf8(text);
  if (std::ranges::all_of(valid, absl::ascii_isascii)) return absl::AsciiStrToLower(valid);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(valid.data()), std::ssize(valid),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE));
  if (size < 0) throw std::bad_alloc();  // Valid text has no other way to fail.
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, std::free);
  return {reinterpret_cast<const char*>(folded), static_cast<size_t>(size)};
}

}  // namespace manyrun::server

#include "server/convert/diagnostic_text.h"

#include <optional>

#include "engine/diagnostics/suggest.h"

namespace manyrun::server {
namespace {

// Stops when `visit` returns false.
template <typename Visit>
void ForEachLine(std::string_view text, Visit visit) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (true) {
    const size_t end = text.find_first_of("\r\n");
    if (!visit(text.substr(0, end)) || end == std::string_view::npos) return;
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
}

}  // namespace

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates) {
  const std::optional<std::string> nearest = NearestName(name, candidates);
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

std::string_view LineOf(std::string_view text, int number) {
  std::string_view found;
  ForEachLine(text, [&](std::string_view line) {
    if (--number == 0) found = line;
    return number > 0;
  });
  return found;
}

std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  ForEachLine(text, [&](std::string_view line) {
    lines.push_back(line);
    return true;
  });
  return lines;
}

}  // namespace manyrun::server

#include "engine/language/syntax/reporter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/diagnostics/suggest.h"

namespace manyrun::language {

std::string Quote(std::string_view code) { return Text("`", code, "`"); }

std::string Count(size_t count, std::string_view noun) {
  return Text(count, " ", noun, count == 1 ? "" : "s");
}

std::string DidYouMean(std::string_view name, const std::vector<std::string>& candidates,
                       std::string_view otherwise) {
  const std::optional<std::string> nearest = NearestName(name, candidates);
  return nearest ? Text("did you mean ", Quote(*nearest), "?") : std::string(otherwise);
}

SourceSpan Cover(SourceSpan first, SourceSpan last) {
  if (first.line == last.line) {
    first.length = std::max(first.length, last.column + last.length - first.column);
  }
  return first;
}

void Reporter::Error(SourceSpan span, std::string_view message, std::string_view hint) {
  if (full()) return;
  ++reports_;
  const auto same_line = [&](const Diagnostic& error) { return error.span.line == span.line; };
  if (std::ranges::any_of(errors_, same_line)) return;
  errors_.push_back({span, std::string(message), std::string(hint)});
}

bool Reporter::full() const { return errors_.size() >= kMaxErrors || reports_ >= 5 * kMaxErrors; }

std::vector<Diagnostic> Reporter::TakeErrors() {
  std::ranges::sort(errors_, {}, [](const Diagnostic& error) { return error.span.line; });
  return std::move(errors_);
}

}  // namespace manyrun::language

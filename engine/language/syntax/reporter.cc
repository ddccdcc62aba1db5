#include "engine/language/syntax/reporter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/diagnostics/suggest.h"

namespace manyrun::language {
namespace {

std::pair<int, int> LineOf(const Diagnostic& error) { return {error.span.file, error.span.line}; }

}  // namespace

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
  if (first.line == last.line && first.file == last.file) {
    first.length = std::max(first.length, last.column + last.length - first.column);
  }
  return first;
}

void Reporter::Error(SourceSpan span, std::string_view message, std::string_view hint) {
  Error({span, std::string(message), std::string(hint)});
}

void Reporter::Error(Diagnostic error) {
  if (full()) return;
  ++reports_;
  if (std::ranges::count(errors_, LineOf(error), LineOf) == 0) errors_.push_back(std::move(error));
}

bool Reporter::full() const { return errors_.size() >= kMaxErrors || reports_ >= 5 * kMaxErrors; }

std::vector<Diagnostic> Reporter::TakeErrors() {
  std::ranges::sort(errors_, {}, LineOf);
  return std::move(errors_);
}

}  // namespace manyrun::language

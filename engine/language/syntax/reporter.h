#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_REPORTER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_REPORTER_H_

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/diagnostics/diagnostic.h"

namespace manyrun::language {

// Joins strings and integers. Some builds of absl::StrCat take no std::string_view.
template <typename... Parts>
std::string Text(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

// Marks a piece of a model within a message.
std::string Quote(std::string_view code);

// "1 item", "2 items".
std::string Count(size_t count, std::string_view noun);

// A hint that names the candidate nearest to `name`, or `otherwise` if none is near.
std::string DidYouMean(std::string_view name, const std::vector<std::string>& candidates,
                       std::string_view otherwise = "");

// From the start of `first` to the end of `last`, or just `first` if they are on different lines.
SourceSpan Cover(SourceSpan first, SourceSpan last);

// Collects the errors of one compilation. Keeps only the first of each line, as later ones tend to
// follow from it.
class Reporter {
 public:
  void Error(SourceSpan span, std::string_view message, std::string_view hint = "");
  void Error(Diagnostic error);

  bool failed() const { return !errors_.empty(); }

  // No more errors will be kept, so a stage may stop looking for them.
  bool full() const;

  // In the order of the files, and of the text within each.
  std::vector<Diagnostic> TakeErrors();

 private:
  std::vector<Diagnostic> errors_;
  int reports_ = 0;  // Those not kept too.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_REPORTER_H_

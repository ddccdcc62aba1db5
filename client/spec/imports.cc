#include "client/spec/imports.h"

#include <algorithm>
#include <cstddef>
#include <string>

#include "proto/modules.h"

namespace manyrun::client {
namespace {

// Splits a text into names, strings and single characters. A line's end is "\n", and the text's "".
class WordScanner {
 public:
  explicit WordScanner(std::string_view text) : rest_(text) { Advance(); }

  std::string_view word() const { return word_; }
  bool IsAtName() const { return !word_.empty() && IsNameByte(word_.front()); }

  void Advance() {
    SkipBlanks();
    word_ = rest_.substr(0, rest_.empty() ? 0 : SizeOfWord());
    rest_.remove_prefix(word_.size());
  }

  bool Accept(std::string_view word) {
    if (word_ != word) return false;
    Advance();
    return true;
  }

 private:
  void SkipBlanks() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\f"), rest_.size()));
      if (!rest_.starts_with("\\\n")) break;
      rest_.remove_prefix(2);
    }
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  }

  size_t SizeOfWord() const {
    if (rest_.front() == '"' || rest_.front() == '\'') return SizeOfString();
    return std::max<size_t>(1, std::ranges::find_if_not(rest_, IsNameByte) - rest_.begin());
  }

  // A backslash keeps the next character from ending the string, even a raw one.
  size_t SizeOfString() const {
    const bool is_long = rest_.starts_with(std::string(3, rest_.front()));
    const std::string_view quote = rest_.substr(0, is_long ? 3 : 1);
    for (size_t i = quote.size(); i < rest_.size(); i += rest_[i] == '\\' ? 2 : 1) {
      if (rest_.substr(i).starts_with(quote)) return i + quote.size();
      if (rest_[i] == '\n' && !is_long) return i;
    }
    return rest_.size();
  }

  std::string_view rest_;
  std::string_view word_;
};

// Reads `a`, `a.b` or `..a`. Returns the name only if it has no dot.
std::string_view ReadModuleName(WordScanner& words) {
  std::string_view name;
  bool has_dot = false;
  while (true) {
    if (words.IsAtName() && words.word() != "import") {
      name = words.word();
      words.Advance();
    }
    if (!words.Accept(".")) return has_dot ? std::string_view() : name;
    has_dot = true;
  }
}

}  // namespace

// `import` is a keyword, so outside strings and comments it is always part of an import statement.
std::vector<std::string_view> FindImports(std::string_view text) {
  std::vector<std::string_view> names;
  for (WordScanner words(text); !words.word().empty();) {
    if (words.Accept("from")) {
      const std::string_view name = ReadModuleName(words);
      if (words.Accept("import") && !name.empty()) names.push_back(name);
    } else if (words.Accept("import")) {
      do {
        if (const std::string_view name = ReadModuleName(words); !name.empty())
          names.push_back(name);
        if (words.Accept("as")) words.Advance();
      } while (words.Accept(","));
    } else {
      words.Advance();
    }
  }
  return names;
}

}  // namespace manyrun::client

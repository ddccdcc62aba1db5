#include "tests/engine/differential/grammar.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <random>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace manyrun {
namespace {

constexpr int kCoreWeight = 5;  // Rules at least this heavy are in every model's grammar.

std::vector<std::string> Words(const std::string& text) {
  return absl::StrSplit(text, absl::ByAnyChar("[] "), absl::SkipEmpty());
}

// The TYPE of each @TYPE in a line of a rule.
void AddNeededTypes(const std::string& line, std::vector<std::string>& types) {
  for (size_t at = line.find('@', 1); at != std::string::npos; at = line.find('@', at + 1)) {
    if (line[at - 1] != '{' && line[at - 1] != '=') continue;  // A decorator.
    types.push_back(line.substr(at + 1, line.find_first_of(" }", at) - at - 1));
  }
}

// The spaces that the last line of `text` starts with.
std::string LastIndent(const std::string& text) {
  const std::string line = text.substr(text.rfind('\n') + 1);
  return line.substr(0, line.find_first_not_of(' '));
}

}  // namespace

class Grammar::Expander {
 public:
  // Each model leaves out some rules and favours others ("swarm testing"). With fixed weights,
  // nearly every model would have an interrupt, say, and the code for those with none would go
  // untested.
  Expander(const Grammar& grammar, unsigned seed) : grammar_(grammar), random_(seed) {
    for (const auto& [name, symbol] : grammar.symbols_) {
      for (const Rule& rule : symbol.rules) {
        const int factor = std::array{1, 100, 100, 300}[Below(4)];
        weights_[&rule] = rule.weight * (rule.weight >= kCoreWeight ? 125 : factor);
      }
    }
  }

  std::string Expand(const std::string& name) {
    if (name.starts_with('@')) return PickVariable(name.substr(1));
    const Symbol& symbol = grammar_.symbols_.at(name);
    const Rule& rule = PickRule(name, symbol);
    const size_t outer_variables = variables_.size();
    ++depths_[name];
    Names names;
    for (const auto& [key, source] : rule.names) {
      const bool is_fresh = source.find(':') != std::string::npos;
      const std::string type = is_fresh ? source.substr(4) : "";
      names[key] = {is_fresh ? type + std::to_string(++fresh_names_) : Expand(source), type};
      if (source.starts_with("arg:")) variables_.push_back(names[key]);
    }
    std::string text = Fill(rule.text, names);
    --depths_[name];
    if (symbol.is_scoped) variables_.resize(outer_variables);
    for (const auto& [key, source] : rule.names) {
      if (source.starts_with("let:")) variables_.push_back(names[key]);
    }
    return text;
  }

 private:
  struct Variable {
    std::string name;
    std::string type;
  };
  using Names = std::map<std::string, Variable>;

  int Below(size_t end) { return static_cast<int>(random_() % end); }

  bool Applies(const Rule& rule) const {
    const auto is_set = [&](const std::string& flag) { return flags_.contains(flag); };
    const auto has_variable = [&](const std::string& type) {
      return std::ranges::count(variables_, type, &Variable::type) > 0;
    };
    return std::ranges::all_of(rule.flags, is_set) &&
           std::ranges::all_of(rule.needed_types, has_variable);
  }

  const Rule& PickRule(const std::string& name, const Symbol& symbol) {
    const bool needs_leaf = depths_[name] >= symbol.depth;
    const Rule* picked = nullptr;
    int total = 0;
    for (const Rule& rule : symbol.rules) {
      if ((needs_leaf && !rule.is_leaf) || !Applies(rule)) continue;
      total += weights_[&rule];
      if (Below(total) < weights_[&rule]) picked = &rule;
    }
    if (picked == nullptr) throw std::logic_error("no rule applies for " + name);
    return *picked;
  }

  // Favours the newest, so that a lambda or a loop tends to use its own variable.
  std::string PickVariable(const std::string& type) {
    std::vector<std::string> names;
    for (const Variable& variable : variables_) {
      if (variable.type == type) names.push_back(variable.name);
    }
    return Below(2) == 0 ? names.back() : names[Below(names.size())];
  }

  std::string Fill(const std::string& pattern, const Names& names) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      const char letter = pattern[i];
      if ((letter == '{' || letter == '}') && pattern[i + 1] == letter) {
        text += pattern[i++];
      } else if (letter == '{') {
        const size_t end = pattern.find('}', i);
        const std::string part = FillPlaceholder(pattern.substr(i + 1, end - i - 1), names);
        text += absl::StrReplaceAll(part, {{"\n", "\n" + LastIndent(text)}});
        i = end;
      } else {
        text += letter;
      }
    }
    return text;
  }

  std::string FillPlaceholder(const std::string& placeholder, const Names& names) {
    if (const auto name = names.find(placeholder); name != names.end()) return name->second.name;
    const std::vector<std::string> choices = absl::StrSplit(placeholder, '|');
    if (choices.size() > 1) return choices[Below(choices.size())];

    const std::vector<std::string> words = Words(placeholder);
    const std::set<std::string> outer_flags = flags_;
    const size_t outer_variables = variables_.size();
    int count = 1;
    for (size_t i = 1; i < words.size(); ++i) {
      const std::string operand = words[i].substr(1);
      if (words[i][0] == '*') {
        count = operand[0] - '0' + Below(operand[2] - operand[0] + 1);
      } else if (words[i][0] == '-') {
        flags_.erase(operand);
      } else if (names.contains(operand)) {
        variables_.push_back(names.at(operand));
      } else {
        flags_.insert(operand);
      }
    }
    const bool added_variables = variables_.size() > outer_variables;
    std::string text;
    for (int i = 0; i < count; ++i) text += (i == 0 ? "" : "\n") + Expand(words[0]);
    if (added_variables) variables_.resize(outer_variables);
    flags_ = outer_flags;
    return text;
  }

  const Grammar& grammar_;
  std::mt19937 random_;
  std::map<const Rule*, int> weights_;
  std::map<std::string, int> depths_;  // How many of each symbol are being expanded.
  std::set<std::string> flags_;
  std::vector<Variable> variables_;  // Those in scope, oldest first.
  int fresh_names_ = 0;
};

Grammar Grammar::OfModels() {
  std::ifstream file(MANYRUN_SOURCE_DIR "/tests/engine/differential/models.grammar");
  if (!file) throw std::runtime_error("cannot read models.grammar");
  Grammar grammar;
  Symbol* symbol = nullptr;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const size_t bar = line.find('|');
    const std::vector<std::string> words = Words(line.substr(0, bar));
    if (line.starts_with('[')) {
      symbol = &grammar.symbols_[words[0]];
      for (const std::string& word : words) {
        if (word == "scoped") symbol->is_scoped = true;
        if (word.starts_with("depth=")) symbol->depth = std::stoi(word.substr(6));
      }
      continue;
    }
    if (symbol == nullptr) throw std::runtime_error("a rule before any symbol: " + line);
    if (!words.empty()) symbol->rules.push_back({.weight = std::stoi(words[0])});
    Rule& rule = symbol->rules.back();
    for (size_t i = 1; i < words.size(); ++i) {
      if (words[i] == "leaf") {
        rule.is_leaf = true;
      } else if (words[i].find('=') != std::string::npos) {
        rule.names.push_back(absl::StrSplit(words[i], '='));
      } else {
        rule.flags.push_back(words[i]);
      }
    }
    AddNeededTypes(line, rule.needed_types);
    if (bar == std::string::npos) continue;
    rule.text += (rule.text.empty() ? "" : "\n") + line.substr(bar + 2);
  }
  return grammar;
}

std::string Grammar::Generate(unsigned seed) const {
  return Expander(*this, seed).Expand("model") + "\n";
}

}  // namespace manyrun

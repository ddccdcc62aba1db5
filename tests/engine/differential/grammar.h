// Writes random text from a weighted grammar that keeps track of variables and their types.
//
// A grammar is a list of symbols, each followed by its rules:
//
//   [list depth=2]
//   8 leaf | {@list}
//   3 x=new:num | [{num +x -acts} for {x} in {list}]
//
// `depth=2` means that a `list` inside two others uses only its `leaf` rules. `scoped` means that
// variables declared inside the symbol end with it.
//
// A rule has a weight, some words, a bar and its text. A line that starts with a bar adds a line to
// the text. The words are:
//
//   leaf          see `depth`
//   FLAG          the rule applies only where this flag is set
//   x=new:TYPE    x is a fresh name
//   x=arg:TYPE    x is a fresh name, which is in scope as a variable throughout the rule
//   x=let:TYPE    x is a fresh name, which is in scope as a variable once the rule is done
//   x=SYMBOL      x is one expansion of the symbol (or of @TYPE), to be used several times
//
// In the text, `{{` and `}}` are braces, and:
//
//   {x}           is what the words made x
//   {a|b|c}       is one of these texts
//   {@TYPE}       is a variable in scope. The rule applies only if there is one
//   {SYMBOL ...}  is an expansion. Within it, +x puts x in scope, and +FLAG and -FLAG set and clear
//                 a flag. *1-3 makes from one to three expansions, each on its own line

#ifndef MANYRUN_TESTS_ENGINE_DIFFERENTIAL_GRAMMAR_H_
#define MANYRUN_TESTS_ENGINE_DIFFERENTIAL_GRAMMAR_H_

#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace manyrun {

class Grammar {
 public:
  // Reads models.grammar.
  static Grammar OfModels();

  // Expands the symbol `model`. A seed gives the same text on every platform.
  std::string Generate(unsigned seed) const;

 private:
  struct Rule {
    int weight = 0;
    bool is_leaf = false;
    std::vector<std::string> flags;
    std::vector<std::pair<std::string, std::string>> names;  // Such as {"x", "new:num"}.
    std::vector<std::string> needed_types;
    std::string text;
  };
  struct Symbol {
    int depth = std::numeric_limits<int>::max();
    bool is_scoped = false;
    std::vector<Rule> rules;
  };
  class Expander;

  std::map<std::string, Symbol> symbols_;
};

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_DIFFERENTIAL_GRAMMAR_H_

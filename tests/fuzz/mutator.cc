// Mutates a model by words and lines, since few changes of bytes leave one that compiles.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace manyrun {
namespace {

using Texts = std::vector<std::string>;

// Choices are parted by ';'. In them, $ is any number, @ any test, ? a name from the model and
// ^ the line being wrapped.
constexpr absl::string_view kNumbers =
    "0;1;1;1;2;2;3;5;0.5;-1;inf;1e-300;1e308;2 ** 53;300;(inf - inf);?;?;now();age();randint(0, 3);"
    "exponential($);($ + $);($ * $);($ / $);($ % $);($ // $);($ ** $);min($, $);round($, $);"
    "($ if @ else $);(@);R.busy;R.queue_length;Q.free;C.level;S.size;len(L);L[$];L.pop();sum(L);"
    "max(x * $ for x in L);sorted(L, key=lambda x: -x)[0];choice(L, weights=L);poisson($);"
    "binomial($, $);gamma(shape=$, scale=$);normal($, $, low=$, high=$);beta($, $);J.x;V.value;"
    "S.get();G.wait();Q.use($);[$, $][$];($, $)[1];erlang(k=$, mean=$);pert($, $, $);H.value";
constexpr absl::string_view kTests =
    "$ < $;$ == $;$ <= $ < $;not $;@ and @;@ or @;$ in L;L == [$];J == Rec($);R.busy;S.size > 1;"
    "False;True;1 - 1;False and @;True or @;$ in range($, $, $);"
    "any(x > $ for x in S);P[0].alive;J.next is None;bernoulli(0.5);(L, $) < (L, $)";
constexpr absl::string_view kStatements =
    "delay($);delay(1);R.use($, priority=$);R.use(2, amount=$, timeout=$);Q.use($, priority=$);"
    "R.seize();R.release();R.down();R.up();Q.down();Q.up();Q.set_capacity($);C.put($);"
    "C.get($, timeout=$);S.put($, priority=$);S.get(where=lambda x: x > $, key=lambda x: $);"
    "G.fire($);G.wait(timeout=$);wait_until(lambda: @, timeout=$);P.append(me());"
    "P.append(spawn(?));spawn(?);P[$].interrupt($);P[-1].join();join_any(P);me().interrupt();"
    "arrivals(?, rate=H, until=$);arrivals(?, rate=$);stop();L.append($);L.insert($, $);L[$] = $;"
    "L.remove($);L.clear();J.x += $;J.next = [$] * $;V.add($);T.observe($);? = $;? += $;?, ? = $, "
    "$;"
    "print($, L, J, f'{$:>8,.2f}');assert @, f'{L}';return;return $;break;continue;raise;global ?;"
    "?();W = [[$] * 9 for _ in range(2000)]";
constexpr absl::string_view kWrappers =
    "if @:\n    ^;while @:\n    ^;for _ in range($):\n    ^;for i, x in enumerate(L):\n    ^;"
    "with R.seize(priority=$):\n    ^;with Q.seize($, timeout=$):\n    ^;"
    "with seize_any([R, Q], priority=$, after=[$, $]):\n    ^;try:\n    ^\nfinally:\n    delay($);"
    "try:\n    ^\nexcept Timeout:\n    pass;try:\n    ^\nexcept Interrupt as e:\n    "
    "delay(e.remaining);try:\n    ^\nexcept Preempted:\n    pass\nelse:\n    pass;"
    // These make dead code.
    "if False:\n    ^;while False:\n    ^;if True:\n    pass\nelse:\n    ^;"
    "while True:\n    delay(1)\nelse:\n    ^;if True:\n    return\nif @:\n    ^";

// What the one-letter names above stand for.
constexpr absl::string_view kDeclarations[] = {
    "R = Resource(2, preempt=\"resume\")",
    "Q = Resource(Schedule([1, 0, 3], step=2, period=7), preempt=\"drop\", overtime=False)",
    "H = Schedule([(0, 1), (2, 0), (3, 2)], period=5)",
    "C = Container(capacity=5, initial=2)",
    "S = Store(capacity=2)\nS.put(1)",
    "G = Signal()",
    "L = [3, 1, 2]",
    "P = []",
    "V = Level()",
    "T = Tally(quantiles=[0.5])",
    "@record\nclass Rec:\n    x: float\n    next: list[float] | None = None\nJ = Rec(1)"};

constexpr absl::string_view kSynonyms[] = {"resume;restart;drop",
                                           "Timeout;Interrupt;Preempted",
                                           "min;max;sum;len;any;all",
                                           "busy;free;capacity",
                                           "put;get",
                                           "down;up",
                                           "priority;amount;timeout",
                                           "break;continue;pass;return",
                                           "and;or;in;is",
                                           "if;while;elif",
                                           "True;False;None",
                                           "floor;ceil;abs;sqrt;exp;log;sin;int",
                                           "+;-;*;/;%;<;>"};

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// Words, and each other character by itself.
Texts Pieces(absl::string_view text) {
  Texts pieces;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || !IsWordCharacter(text[i]) || !IsWordCharacter(text[i - 1])) pieces.emplace_back();
    pieces.back() += text[i];
  }
  return pieces;
}

size_t IndentOf(absl::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}

class Mutator {
 public:
  Mutator(absl::string_view model, unsigned seed)
      : lines_(absl::StrSplit(model, '\n')), random_(seed) {
    for (const std::string& line : lines_) {
      const Texts pieces = Pieces(absl::StripLeadingAsciiWhitespace(line));
      if (pieces.size() < 3) continue;
      if (pieces[0] == "def" || pieces[0] == "for") names_.push_back(pieces[2]);
      if (pieces[2] == "=") names_.push_back(pieces[0]);
    }
  }

  void Mutate() {
    const size_t place = Below(lines_.size());
    switch (Below(8)) {
      case 0:
        lines_.erase(lines_.begin() + place + 1, lines_.begin() + EndOfBlock(place));
        lines_[place].clear();
        return;
      case 1:
        return CopyBlockFrom(*this);
      case 2:
      case 3:
        return Insert(place, absl::StrSplit(Expand(kStatements), '\n'));
      case 4:
        return Wrap(place);
      default:
        return ChangeWord(lines_[place]);
    }
  }

  void CopyBlockFrom(const Mutator& other) {
    const size_t start = Below(other.lines_.size());
    Insert(Below(lines_.size()), other.Block(start));
  }

  // Writes the model, with declarations of what it now uses. Returns its length.
  size_t Write(uint8_t* data, size_t max_size) const {
    std::string model = absl::StrJoin(lines_, "\n");
    const Texts pieces = Pieces(model);
    for (const absl::string_view declaration : kDeclarations) {
      const absl::string_view start = declaration.substr(declaration.rfind(" = ") - 1, 4);
      if (std::ranges::count(pieces, std::string(1, start[0])) > 0 &&
          !absl::StrContains(model, start)) {
        model = absl::StrCat(declaration, "\n", model);
      }
    }
    return model.copy(reinterpret_cast<char*>(data), max_size);
  }

 private:
  size_t Below(size_t end) { return random_() % end; }

  std::string Pick(absl::string_view choices) {
    const std::vector<absl::string_view> all = absl::StrSplit(choices, ';');
    return std::string(all[Below(all.size())]);
  }

  std::string Expand(absl::string_view choices, int depth = 0) {
    std::string text;
    for (const char c : Pick(choices)) {
      if (c == '$') {
        text += depth > 2 || Below(2) == 0 ? Pick("0;1;1;2;3") : Expand(kNumbers, depth + 1);
      } else if (c == '@') {
        text += depth > 2 ? "True" : Expand(kTests, depth + 1);
      } else {
        text += c == '?' ? names_[Below(names_.size())] : std::string(1, c);
      }
    }
    return text;
  }

  size_t EndOfBlock(size_t start) const {
    size_t end = start + 1;
    while (end < lines_.size() && IndentOf(lines_[end]) > IndentOf(lines_[start])) ++end;
    return end;
  }

  // A line with those below it, less its indent.
  Texts Block(size_t start) const {
    Texts block(lines_.begin() + start, lines_.begin() + EndOfBlock(start));
    for (std::string& line : block) line.erase(0, IndentOf(lines_[start]));
    return block;
  }

  void Insert(size_t place, Texts block) {
    for (std::string& line : block) line.insert(0, IndentOf(lines_[place]), ' ');
    lines_.insert(lines_.begin() + place, block.begin(), block.end());
  }

  void Wrap(size_t place) {
    const Texts inner = Block(place);
    Texts block;
    for (const std::string& line : Texts(absl::StrSplit(Expand(kWrappers), '\n'))) {
      if (!line.ends_with('^')) {
        block.push_back(line);
        continue;
      }
      for (const std::string& wrapped : inner) block.push_back("    " + wrapped);
    }
    Insert(place, block);
    const auto old = lines_.begin() + place + block.size();
    lines_.erase(old, old + inner.size());
  }

  void ChangeWord(std::string& line) {
    Texts pieces = Pieces(line);
    for (size_t tries = pieces.size(); tries > 0; --tries) {
      if (Replace(pieces[Below(pieces.size())])) break;
    }
    line = absl::StrJoin(pieces, "");
  }

  bool Replace(std::string& word) {
    absl::string_view choices;
    if (absl::ascii_isdigit(word.front())) choices = kNumbers;
    if (std::ranges::count(names_, word) > 0) choices = "?;?;$";
    for (const absl::string_view group : kSynonyms) {
      for (const absl::string_view synonym : absl::StrSplit(group, ';')) {
        if (synonym == word) choices = group;
      }
    }
    if (!choices.empty()) word = Expand(choices);
    return !choices.empty();
  }

  Texts lines_;
  Texts names_ = {"x"};
  std::mt19937 random_;
};

absl::string_view AsText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace
}  // namespace manyrun

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  if (seed % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  manyrun::Mutator mutator(manyrun::AsText(data, size), seed);
  mutator.Mutate();
  return mutator.Write(data, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t max_size, unsigned seed) {
  manyrun::Mutator mutator(manyrun::AsText(first, first_size), seed);
  mutator.CopyBlockFrom({manyrun::AsText(second, second_size), seed});
  return mutator.Write(out, max_size);
}

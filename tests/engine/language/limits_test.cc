// Each limit lets the largest model through, and refuses the next and one far beyond.

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/compiler.h"

namespace manyrun::language {
namespace {

// `count` copies of `text`, with its number for each $ and the next number for each %.
std::string Repeat(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    all +=
        text.find('$') == text.npos
            ? text
            : absl::StrReplaceAll(text, {{"$", std::to_string(i)}, {"%", std::to_string(i + 1)}});
  }
  return all;
}

std::string FirstError(const std::string& model) {
  const Compilation compilation = Compile(model);
  return compilation.program != nullptr ? "" : compilation.errors.at(0).message;
}

void ExpectRefused(const std::string& model, std::string_view message) {
  const std::string error = FirstError(model);
  EXPECT_NE(error.find(message), std::string::npos) << error << " for " << model.substr(0, 60);
}

void ExpectLimit(int largest, std::string_view message,
                 const std::function<std::string(int)>& model) {
  EXPECT_EQ(FirstError(model(largest)), "") << model(2);
  ExpectRefused(model(largest + 1), message);
}

TEST(Limits, Source) {
  ExpectLimit(kMaxSourceBytes, "larger than", [](int n) { return std::string(n, '#'); });
  ExpectLimit(kMaxNameBytes, "longer than", [](int n) { return std::string(n, 'x') + " = 1"; });
  ExpectLimit(kMaxFormatWidth, "not a format",
              [](int n) { return "print(f'{1:" + std::to_string(n) + "}')"; });
  ExpectRefused("x = [" + Repeat("1,", kMaxTokens / 2) + "]", "words and symbols");
}

TEST(Limits, Expressions) {
  const std::pair<std::string, std::string> nestings[] = {
      {"(", ")"},           {"-", ""},  {"not ", ""}, {"abs(", ")"}, {"y ** ", ""},
      {"1 if y else ", ""}, {"z[", "]"}};
  for (const auto& nesting : nestings) {
    const auto model = [&](int n) {
      return "y = 0; z = [0]; x = " + Repeat(nesting.first, n) + "y" + Repeat(nesting.second, n);
    };
    ExpectLimit(kMaxExpressionDepth - 1, "nested more than", model);
    ExpectRefused(model(20'000), "nested more than");
  }
  ExpectRefused("x = y" + Repeat(".a", 20'000), "nested more than");
  ExpectRefused("x = [1" + Repeat(" for a in b", 20'000) + "]", "nested more than");
  ExpectRefused("x = " + Repeat("lambda: ", 20'000), "nested more than");
  ExpectRefused("for " + Repeat("(", 20'000) + Repeat(")", 20'000), "nested more than");
}

TEST(Limits, ChainsDoNotNest) {
  EXPECT_EQ(FirstError("y = 1\nx = y" + Repeat(" + y", 20'000)), "");
  EXPECT_EQ(FirstError("y = 1\nx = y" + Repeat(" or y < y", 20'000)), "");
  EXPECT_EQ(FirstError("y = 1\nif y: pass\n" + Repeat("elif y == $: x = 1\n", 10'000)), "");
}

TEST(Limits, Blocks) {
  ExpectLimit(kMaxBlockDepth, "blocks are nested", [](int n) {
    std::string model;
    for (int i = 0; i < n; ++i) model += std::string(i, ' ') + "while 1:\n";
    return model + std::string(n, ' ') + "break";
  });
  ExpectRefused("with a" + Repeat(", a", 20'000) + ": pass", "blocks are nested");
}

TEST(Limits, NestedFinallyTakesLinearCode) {
  std::string model = "def f():\n for i in range(2):\n";
  for (int depth = 2; depth < 42; ++depth) {
    const std::string indent(depth, ' ');
    model += absl::StrReplaceAll(
        "|try:\n| wait_until(lambda: i, timeout=1)\n| if i: continue\n| if i: return\n|finally:\n",
        {{"|", indent}});
  }
  const Compilation compilation = Compile(model + std::string(42, ' ') + "pass");
  ASSERT_NE(compilation.program, nullptr);
  EXPECT_LT(compilation.program->code.size(), 40 * 30);
}

TEST(Limits, Definitions) {
  ExpectLimit(kMaxParameters, "parameters",
              [](int n) { return "def f(" + Repeat("a$,", n) + "): pass"; });
  ExpectLimit(kMaxCallDepth, "calls are nested", [](int n) {
    return Repeat("def f$(): f%()\n", n - 1) + "def f" + std::to_string(n - 1) + "(): pass";
  });
  ExpectLimit(kMaxStackSize, "values at once", [](int n) {
    return "def f():\n" + Repeat(" a$ = random()\n", n) + Repeat(" delay(a$)\n", n);
  });
  ExpectRefused(
      "def f(" + Repeat("a$=1,", 99) + "): pass\n" + Repeat("f()\n", kMaxInstructions / 100),
      "instructions");
}

TEST(Limits, Types) {
  ExpectLimit(kMaxTupleSize - 1, "items or more", [](int n) { return "x = " + Repeat("1,", n); });
  ExpectRefused("a0 = 1, 1\n" + Repeat("a% = a$ + a$\n", 100), "items or more");
  ExpectLimit(kMaxListDepth, "type is too large",
              [](int n) { return "p = param(" + Repeat("[", n) + "1" + Repeat("]", n) + ")"; });
  ExpectLimit(kMaxInheritanceDepth, "inherit more than",
              [](int n) { return "class C0: pass\n" + Repeat("class C%(C$): pass\n", n - 1); });
}

// A tree of types would have 2^100 parts, but they share them.
TEST(Limits, TypesMayBeDeepOrCyclic) {
  for (const std::string& model :
       {"a0 = 1\n" + Repeat("a% = a$, a$\n", 100) + "def f(x): return x\nb = f(a100) == f(a99)",
        Repeat("def f$(): return [f%()]\n", 500) + "def f500(): return 1",
        std::string("x = []\nx.append(x)\nprint(x)"),
        std::string("def f(x, n): return f([x], n - 1) if n else 0\nf([], 3)"),
        std::string(
            "def f(g, n): return f(lambda: g() + 1, n - 1) if n else g()\nf(lambda: 0, 3)")}) {
    const Compilation compilation = Compile(model);
    EXPECT_NE(compilation.program, nullptr) << compilation.errors[0].message;
  }
}

TEST(Limits, Dispatch) {
  ExpectRefused("fs = [" + Repeat("lambda: $, ", 400) + "]\nf = fs[0]\n" + Repeat("f()\n", 300),
                "choose among");
}

TEST(Limits, Specialisation) {
  ExpectLimit(kMaxInstances, "different types", [](int n) {
    std::string model = "def f(*x): pass\n";
    for (int i = 0; i < n; ++i) {
      model += "f(";
      for (int bit = 0; bit < 7; ++bit) model += (i >> bit & 1) != 0 ? "1, " : "'a', ";
      model += ")\n";
    }
    return model;
  });
}

TEST(Limits, Errors) { EXPECT_EQ(Compile(Repeat("x = a$\n", 1000)).errors.size(), kMaxErrors); }

TEST(Limits, AThousandStations) {
  const Compilation compilation = Compile(Repeat(
      "station$ = Resource(2)\ndef visit$(n):\n  with station$.seize(): delay(exponential(n))\n"
      "arrivals(visit$, 1, rate=1)\n",
      1000));
  ASSERT_NE(compilation.program, nullptr);
  EXPECT_EQ(compilation.program->declarations.size(), 1000);
}

}  // namespace
}  // namespace manyrun::language

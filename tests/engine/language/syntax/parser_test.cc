#include "engine/language/syntax/parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace manyrun::language {
namespace {

using ::testing::HasSubstr;

// A string as <text{value:spec}text>, and most other nodes as (kind operands).
std::string Sketch(const Expr& expr) {
  using enum ExprKind;
  static const std::map<ExprKind, std::string> kLabels = {
      {kTuple, "tuple"},   {kList, "list"},
      {kDict, "dict"},     {kSet, "set"},
      {kIndex, "index"},   {kSlice, "slice"},
      {kCall, "call"},     {kStarred, "*"},
      {kLambda, "lambda"}, {kForClause, "for"},
      {kOr, "or"},         {kSetComprehension, "set_of"},
      {kNegate, "-"},      {kDictComprehension, "dict_of"}};
  if (expr.default_value != nullptr) return expr.name + "=" + Sketch(*expr.default_value);
  if (expr.kind == kName) return expr.name;
  if (expr.kind == kNone) return "None";
  if (expr.kind == kNumber) return Text(static_cast<int>(expr.number));
  if (expr.kind == kAttribute) return Sketch(*expr.operands[0]) + "." + expr.name;
  std::string text;
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    const std::string operand = Sketch(*expr.operands[i]);
    if (expr.kind == kString) {
      text += Text(expr.format->pieces[i], "{", operand, ":", expr.format->specs[i], "}");
    } else if (expr.operators.empty()) {
      text += " " + operand;
    } else {
      text += i == 0 ? operand : Text(" ", Spelling(expr.operators[i - 1].op), " ", operand);
    }
  }
  if (expr.kind == kString) return Text("<", text, expr.format->pieces.back(), ">");
  return Text("(", expr.operators.empty() ? kLabels.at(expr.kind) : "", text, ")");
}

class ParserTest : public testing::Test {
 protected:
  using Cases = std::initializer_list<std::pair<std::string, std::string>>;

  Block Read(std::string_view text, int file = 0) {
    return Parse(Tokenize(text, reporter_, file), tree_, reporter_);
  }

  std::string FirstError() {
    const std::vector<Diagnostic> errors = std::exchange(reporter_, {}).TakeErrors();
    return errors.empty() ? "" : errors[0].message;
  }

  void ExpectValues(Cases cases) {
    for (const auto& [text, sketch] : cases) {
      const Block block = Read("x = " + text);
      EXPECT_EQ(block.empty() ? FirstError() : Sketch(*block[0]->value), sketch) << text;
    }
  }

  void ExpectErrors(Cases cases) {
    for (const auto& [text, message] : cases) {
      Read(text);
      EXPECT_THAT(FirstError(), HasSubstr(message)) << text;
    }
  }

  SyntaxTree tree_;
  Reporter reporter_;
};

TEST_F(ParserTest, ReadsDisplaysSlicesAndBitOperators) {
  ExpectValues({
      {"a | b ^ c & d + 1 < e", "((a | (b ^ (c & (d + 1)))) < e)"},
      {"{}", "(dict)"},
      {"{1: a, 2: b,}", "(dict 1 a 2 b)"},
      {"{1, *a}", "(set 1 (* a))"},
      {"{k: v for k, *v in a if k}", "(dict_of (for a (tuple k (* v))) k (tuple k v))"},
      {"{k for k in a}", "(set_of (for a k) k)"},
      {"a[:]", "(index a (slice None None None))"},
      {"a[1:]", "(index a (slice 1 None None))"},
      {"a[::-1]", "(index a (slice None None (- 1)))"},
      {"a[:2:]", "(index a (slice None 2 None))"},
      {"f(1, *a)", "(call f 1 (* a))"},
      {"*a, b", "(tuple (* a) b)"},
      {"lambda a, b=c: a", "(lambda a b=c a)"},
  });
}

TEST_F(ParserTest, ReadsFStrings) {
  ExpectValues({
      {R"("a" 'b' r"\n" "\x41")", R"(<ab\nA>)"},
      {R"(f"{a!r:>5} {b!s} {c!s:3}")", "<{(call repr a):>5} {b:} {(call str c):3}>"},
      {R"(f"{a=} {b = :.2f}")", "<a={(call repr a):} b = {b:.2f}>"},
      {R"(f"{d["k"]} {f"{a:é^#6x}"}")", "<{(index d <k>):} {<{a:é^#6x}>:}>"},
      {R"(f"{"}"}{{")", "<{<}>:}{>"},
      {R"(f"{a:{w}.{p}f}")", "<{(call format a <{w:}.{p:}f>):}>"},
      {R"(f"{a[1:2]}{a != b}")", "<{(index a (slice 1 2 None)):}{(a != b):}>"},
  });
}

TEST_F(ParserTest, TurnsTemplatesIntoFStrings) {
  ExpectValues({
      {R"("%-5s|%5s|%r" % (a, b, c))", "<{(call str a):<5}|{(call str b):>5}|{(call repr c):}>"},
      {R"("%03d%% %+.2f" % (a, b))", "<{(call int a):03d}% {b:+.2f}>"},
      {R"("%s" % a * 2)", "(<{a:}> * 2)"},
      {R"("{} {:.1f}".format(f(), g()))", "<{(call f):} {(call g):.1f}>"},
      {R"("{1}{0}{1!r}{n.x[0]}".format(a, b, n=f()))",
       "<{b:}{a:}{(call repr b):}{(index (call f).x 0):}>"},
      {R"("{:{}}".format(a, w))", "<{(call format a <{w:}>):}>"},
  });
}

TEST_F(ParserTest, ReadsAnnotations) {
  const Block block = Read("self.x: 'Dict[str, \"Job\" | None] | Callable[..., Literal[\"a\"]]'");
  ASSERT_EQ(FirstError(), "");
  EXPECT_EQ(Sketch(*block[0]->annotation),
            "(or (index Dict (tuple str (or Job None))) "
            "(index Callable (tuple None (index Literal <a>))))");
}

TEST_F(ParserTest, LeavesDefinitionsInPlace) {
  const Block block = Read(R"(
@dataclass(order=True)
class A(B):
    "Says what it is."
    def f(self, a=1, /, *rest, key, other=[]): ...
    def g(self):
        y = = 1
)");
  ASSERT_EQ(block.size(), 1);
  const Definition& type = *block[0]->definition;
  EXPECT_EQ(Sketch(*type.decorators.at(0)), "(call dataclass 1)");
  EXPECT_EQ(Sketch(*type.bases.at(0)), "B");
  ASSERT_EQ(type.body.size(), 2);
  const Definition& f = *type.body[0]->definition;
  ASSERT_EQ(f.fields.size(), 5);
  EXPECT_TRUE(f.fields[2].is_starred && !f.fields[2].is_keyword_only);
  EXPECT_TRUE(f.fields[3].is_keyword_only);
  EXPECT_EQ(Sketch(*f.fields[4].default_value), "(list)");
  EXPECT_FALSE(type.is_damaged || f.is_damaged);
  EXPECT_TRUE(type.body[1]->definition->is_damaged);
  EXPECT_TRUE(tree_.doubtful_names.contains("y"));
}

TEST_F(ParserTest, MakesOneImportForEachModule) {
  const Block block = Read("import a.b as c, d\nfrom e import (x as y, z,)\nfrom f import *");
  ASSERT_EQ(block.size(), 4);
  EXPECT_EQ(block[0]->import->module.name->name, "a.b");
  EXPECT_EQ(block[0]->import->module.alias->name, "c");
  EXPECT_EQ(block[1]->import->module.alias->name, "d");
  EXPECT_EQ(block[2]->import->names.at(0).alias->name, "y");
  EXPECT_EQ(block[2]->import->names.at(1).alias->name, "z");
  EXPECT_TRUE(block[3]->import->is_from && block[3]->import->names.empty());
}

TEST_F(ParserTest, KeepsTheErrorsOfFilesApart) {
  Read("x = f'{1 +}'", 2);
  Read("x = (", 1);
  const std::vector<Diagnostic> errors = reporter_.TakeErrors();
  ASSERT_EQ(errors.size(), 2);
  EXPECT_EQ(errors[0].span.file, 1);
  EXPECT_EQ(errors[1].span.file, 2);
}

TEST_F(ParserTest, RefusesWhatModelsLack) {
  ExpectErrors({
      {"def f(**k): pass", "no `**kwargs`"},
      {"f(**k)", "no unpacking with `**`"},
      {"x = {**a}", "no unpacking with `**`"},
      {"x = (y := 1)", "no `:=`"},
      {"match (a, b):\n  case 1: pass", "no `match`"},
      {"x <<= 1", "no `<<=`"},
      {"x = ~1", "no `~`"},
      {"x = b''", "no bytes"},
      {"x = *a", "cannot unpack here"},
      {"*a, b = c", "only the last target"},
      {"del f()", "cannot be deleted"},
      {"from . import a", "no relative imports"},
      {"x = a[:, 1]", "one dimension"},
      {"print(f'{x', y)", "`{` is never closed"},
      {"x = f'{x:.2d}'", "not a format"},
      {"x = '%d %d' % a", "has 2 gaps, but is given 1 value"},
      {"x = '{1}{0}'.format(f(), g())", "used once, and in its turn"},
      {"x = '{}'.format(a, g())", "used once, and in its turn"},
      {"x = '{}{}'.format(a)", "given nothing for `{}`"},
      {"x = " + std::string(101, '{') + "1" + std::string(101, '}'), "nested more than 100 deep"},
  });
}

}  // namespace
}  // namespace manyrun::language

#include "engine/language/syntax/templates.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/string_builder.h"

namespace manyrun::language {
namespace {

constexpr std::string_view kWriteFString = "write an f-string, such as `f\"{name}: {wait:.2f}\"`";
constexpr std::string_view kDecimalDigits = "0123456789";

// What is left of a template.
class TemplateReader {
 public:
  explicit TemplateReader(const Expr& literal) : rest_(literal.format->pieces[0]) {}

  bool empty() const { return rest_.empty(); }
  bool At(std::string_view text) const { return rest_.starts_with(text); }
  bool Accept(std::string_view text) { return At(text) && !Take(text.size()).empty(); }
  std::string_view TakeAny(std::string_view set) { return Take(rest_.find_first_not_of(set)); }
  std::string_view TakeUntil(std::string_view set) { return Take(rest_.find_first_of(set)); }

  std::string_view Take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::string_view rest_;
};

bool HasStarred(std::span<Expr* const> items) {
  return std::ranges::count(items, ExprKind::kStarred, &Expr::kind) > 0;
}

// What follows a `%`.
struct PercentGap {
  char type = 's';
  std::string spec;  // As an f-string would have it.
};

std::optional<PercentGap> ReadPercentGap(TemplateReader& reader) {
  const std::string_view flags = reader.TakeAny("-+ #0");
  const auto has = [flags](char flag) { return flags.find(flag) != flags.npos; };
  const std::string_view width = reader.TakeAny(kDecimalDigits);
  std::string precision;
  if (reader.Accept(".")) {
    const std::string_view digits = reader.TakeAny(kDecimalDigits);
    precision = Text(".", digits.empty() ? "0" : digits);
  }
  const std::string_view type = reader.Take(1);
  if (type == "s" || type == "r") {
    return PercentGap{type[0], Text(width.empty() ? "" : has('-') ? "<" : ">", width, precision)};
  }
  const std::string_view types = precision.empty() ? "dixXoeEfFgG" : "eEfFgG";
  if (type.empty() || types.find(type) == types.npos) return std::nullopt;
  const char letter = type == "i" ? 'd' : type[0];
  const std::string_view sign = has('+') ? "+" : has(' ') ? " " : "";
  return PercentGap{letter, Text(has('-') ? "<" : "", sign, has('#') ? "#" : "",
                                 has('0') && !has('-') ? "0" : "", width, precision) +
                                letter};
}

std::optional<size_t> ReadWholeNumber(std::string_view text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

class FormatExpander {
 public:
  FormatExpander(const Expr& call, TokenCursor& cursor, SyntaxTree& tree)
      : literal_(*call.operands[0]->operands[0]),
        arguments_(std::span(call.operands).subspan(1)),
        reader_(literal_),
        cursor_(cursor),
        tree_(tree) {}

  Expr* Run(SourceSpan span) {
    if (HasStarred(arguments_)) Fail("`format` cannot take arguments with `*`");
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const Expr* keyword = std::exchange(arguments_[i]->keyword, nullptr);
      if (keyword == nullptr) {
        ++positional_;
      } else if (!keywords_.emplace(keyword->name, i).second) {
        cursor_.Fail(keyword->span, Text(Quote(keyword->name), " is given twice"));
      }
    }
    StringBuilder string(cursor_, tree_);
    while (!reader_.empty() && !cursor_.failed()) {
      if (reader_.At("{{") || reader_.At("}}")) {
        string.piece() += reader_.Take(2)[0];
      } else if (reader_.Accept("{")) {
        Field(string, /*is_in_spec=*/false);
      } else if (reader_.At("}")) {
        cursor_.Fail(literal_.span, "a `}` in this string closes nothing",
                     "write `}}` for a brace");
      } else {
        string.piece() += reader_.TakeUntil("{}");
      }
    }
    if (NextToEvaluate() < arguments_.size()) FailOrder(*arguments_[evaluated_]);
    return string.Finish(span);
  }

 private:
  void Fail(std::string_view message) { cursor_.Fail(literal_.span, message, kWriteFString); }

  void FailOrder(const Expr& argument) {
    cursor_.Fail(argument.span,
                 "unless it is a name, an argument of `format` must be used once, and in its turn",
                 kWriteFString);
  }

  // Whether it makes no difference when, and how often, `argument` is evaluated.
  static bool IsRepeatable(const Expr& argument) {
    return argument.operands.empty() && argument.kind != ExprKind::kError;
  }

  size_t NextToEvaluate() {
    while (evaluated_ < arguments_.size() && IsRepeatable(*arguments_[evaluated_])) ++evaluated_;
    return evaluated_;
  }

  void Field(StringBuilder& string, bool is_in_spec) {
    Expr* value = Argument(reader_.TakeUntil(".[!:{}"));
    if (value == nullptr) return;
    value = Parts(value);
    const Conversion conversion = reader_.Accept("!r")   ? Conversion::kRepr
                                  : reader_.Accept("!s") ? Conversion::kStr
                                                         : Conversion::kNone;
    StringBuilder spec(cursor_, tree_);
    if (reader_.Accept(":")) {
      spec.piece() += reader_.TakeUntil("{}");
      while (!is_in_spec && !cursor_.failed() && reader_.Accept("{")) {
        Field(spec, /*is_in_spec=*/true);
        spec.piece() += reader_.TakeUntil("{}");
      }
    }
    if (!reader_.Accept("}")) Fail("a field in this string lacks its `}`");
    if (tree_.expressions.size() > kMaxTokens) {
      Fail(Text("the model has more than ", kMaxTokens, " words and symbols"));
    }
    string.AddGap(value, conversion, std::move(spec), literal_.span);
  }

  std::optional<size_t> IndexOf(std::string_view name) {
    if (const auto found = keywords_.find(std::string(name)); found != keywords_.end()) {
      return found->second;
    }
    const std::optional<size_t> index = name.empty() ? automatic_++ : ReadWholeNumber(name);
    return index && *index < positional_ ? index : std::nullopt;
  }

  // Null after an error.
  Expr* Argument(std::string_view name) {
    const std::optional<size_t> index = IndexOf(name);
    if (!index) {
      Fail(Text("`format` is given nothing for ", Quote(Text("{", name, "}"))));
      return nullptr;
    }
    Expr* argument = arguments_[*index];
    if (IsRepeatable(*argument)) return &tree_.expressions.emplace_back(*argument);
    if (*index != NextToEvaluate()) FailOrder(*argument);
    ++evaluated_;
    return argument;
  }

  // Applies the `.name` and `[key]` that follow.
  Expr* Parts(Expr* value) {
    const SourceSpan span = value->span;
    while (value->depth <= kMaxExpressionDepth) {
      if (reader_.Accept(".")) {
        value = tree_.NewExpr(ExprKind::kAttribute, span, {value});
        value->name = reader_.TakeUntil(".[!:{}");
        value->name_span = literal_.span;
      } else if (reader_.Accept("[")) {
        value = tree_.NewExpr(ExprKind::kIndex, span, {value, Key(reader_.TakeUntil("]"))});
        reader_.Accept("]");
      } else {
        break;
      }
    }
    return value;
  }

  Expr* Key(std::string_view text) {
    if (const std::optional<size_t> index = ReadWholeNumber(text)) {
      Expr* number = tree_.NewExpr(ExprKind::kNumber, literal_.span);
      number->number = static_cast<double>(*index);
      return number;
    }
    StringBuilder key(cursor_, tree_);
    key.piece() = text;
    return key.Finish(literal_.span);
  }

  const Expr& literal_;
  const std::span<Expr* const> arguments_;
  TemplateReader reader_;
  TokenCursor& cursor_;
  SyntaxTree& tree_;
  absl::flat_hash_map<std::string, size_t> keywords_;
  size_t positional_ = 0;
  size_t automatic_ = 0;  // How many `{}` have been seen.
  size_t evaluated_ = 0;  // The arguments before this one are used, or repeatable.
};

}  // namespace

Expr* ExpandPercent(const Expr& literal, Expr& arguments, SourceSpan span, TokenCursor& cursor,
                    SyntaxTree& tree) {
  const bool is_tuple = arguments.kind == ExprKind::kTuple;
  const std::vector<Expr*> values = is_tuple ? arguments.operands : std::vector{&arguments};
  if (HasStarred(values)) cursor.Fail(span, "`%` cannot take values with `*`", kWriteFString);
  TemplateReader reader(literal);
  StringBuilder string(cursor, tree);
  size_t gaps = 0;
  while (!reader.empty() && !cursor.failed()) {
    if (reader.Accept("%%")) {
      string.piece() += '%';
    } else if (!reader.Accept("%")) {
      string.piece() += reader.TakeUntil("%");
    } else if (const std::optional<PercentGap> gap = ReadPercentGap(reader); !gap) {
      cursor.Fail(literal.span, "a `%` in this string starts no format that models have",
                  "write one like `%s`, `%5d` or `%.2f`, or `%%` for the sign itself");
    } else if (gaps++ < values.size()) {
      Expr* value = values[gaps - 1];
      // `%d` drops a fraction, which an f-string's `d` refuses.
      if (gap->type == 'd') value = NewCallOf("int", {value}, tree);
      const Conversion conversion = gap->type == 's'   ? Conversion::kStr
                                    : gap->type == 'r' ? Conversion::kRepr
                                                       : Conversion::kNone;
      string.AddGap(value, conversion, gap->spec, literal.span);
    }
  }
  if (gaps != values.size()) {
    cursor.Fail(span,
                Text("this string has ", Count(gaps, "gap"), ", but is given ",
                     Count(values.size(), "value")),
                "write out one value for each gap: `\"%s: %d\" % (name, count)`");
  }
  return string.Finish(span);
}

bool FormatsLiteral(const Expr& call) {
  const Expr& callee = *call.operands[0];
  return callee.kind == ExprKind::kAttribute && callee.name == "format" &&
         IsPlainString(*callee.operands[0]);
}

Expr* ExpandFormat(const Expr& call, TokenCursor& cursor, SyntaxTree& tree) {
  return FormatExpander(call, cursor, tree).Run(call.span);
}

}  // namespace manyrun::language

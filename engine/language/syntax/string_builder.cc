#include "engine/language/syntax/string_builder.h"

#include <charconv>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {
namespace {

// Whether `spec` is [[fill]align][sign][z][#][0][width][,][.precision][type], within the limits.
bool IsFormatSpec(std::string_view spec) {
  const auto accept = [&spec](std::string_view choices, size_t at = 0) {
    const bool found = at < spec.size() && choices.find(spec[at]) != choices.npos;
    if (found) spec.remove_prefix(at + 1);
    return found;
  };
  const auto accept_size = [&spec] {
    unsigned size = 0;
    const auto [end, error] = std::from_chars(spec.data(), spec.data() + spec.size(), size);
    if (error != std::errc() || size > kMaxFormatWidth) return false;
    spec.remove_prefix(end - spec.data());
    return true;
  };
  if (!accept("<>^=", FirstCodePoint(spec).bytes)) accept("<>^=");
  accept("+- ");
  accept("z");
  accept("#");
  accept_size();
  accept(",_");
  const bool has_precision = accept(".");
  if (has_precision && !accept_size()) return false;
  accept(has_precision ? "eEfFgGn%s" : "bcdoxXeEfFgGn%s");
  return spec.empty();
}

}  // namespace

void StringBuilder::AddGap(Expr* value, Conversion conversion, std::string spec, SourceSpan place) {
  if (!IsFormatSpec(spec)) {
    cursor_.Fail(
        place, "this is not a format for a number or a string",
        Text("write one like `.2f`, `8.1%`, `,d` or `>6`, at most ", kMaxFormatWidth, " wide"));
  }
  // A gap with no spec shows what `str` would.
  values_.push_back(conversion == Conversion::kStr && spec.empty() ? value
                                                                   : Convert(value, conversion));
  format_.specs.push_back(std::move(spec));
  format_.pieces.emplace_back();
}

void StringBuilder::AddGap(Expr* value, Conversion conversion, StringBuilder spec,
                           SourceSpan place) {
  if (spec.values_.empty()) return AddGap(value, conversion, std::move(spec.piece()), place);
  AddGap(NewCallOf("format", {Convert(value, conversion), spec.Finish(place)}, tree_),
         Conversion::kNone, "", place);
}

Expr* StringBuilder::Convert(Expr* value, Conversion conversion) {
  if (conversion == Conversion::kNone) return value;
  return NewCallOf(conversion == Conversion::kStr ? "str" : "repr", {value}, tree_);
}

Expr* StringBuilder::Finish(SourceSpan span) {
  Expr* string = tree_.NewExpr(ExprKind::kString, span, std::move(values_));
  string->format = &tree_.formats.emplace_back(std::move(format_));
  return string;
}

Expr* NewCallOf(std::string name, std::vector<Expr*> arguments, SyntaxTree& tree) {
  const SourceSpan span = arguments[0]->span;
  arguments.insert(arguments.begin(), tree.NewName(std::move(name), span));
  return tree.NewExpr(ExprKind::kCall, span, std::move(arguments));
}

}  // namespace manyrun::language

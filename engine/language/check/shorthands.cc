#include "engine/language/check/shorthands.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/expressions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// What a call with no arguments gives, or null if that is no shorthand.
Expr* EmptyValue(SyntaxTree& tree, const std::string& name, SourceSpan span) {
  constexpr std::pair<std::string_view, ExprKind> kDisplays[] = {{"list", ExprKind::kList},
                                                                 {"tuple", ExprKind::kTuple},
                                                                 {"dict", ExprKind::kDict},
                                                                 {"set", ExprKind::kSet},
                                                                 {"bool", ExprKind::kNumber}};
  for (const auto& [function, kind] : kDisplays) {
    if (name == function) return tree.NewExpr(kind, span);
  }
  return name == "str" ? tree.NewString("", span) : nullptr;
}

// `dict(a=1, b=2)`.
Expr* DictOfKeywords(SyntaxTree& tree, const Expr& call) {
  std::vector<Expr*> items;
  for (Expr* argument : ArgumentsOf(call)) {
    items.push_back(
        tree.NewString(std::exchange(argument->keyword, nullptr)->name, argument->span));
    items.push_back(argument);
  }
  return tree.NewExpr(ExprKind::kDict, call.span, items);
}

// Calls one function of the library if the only argument is of this kind, and else another.
Expr* ByKindOfArgument(Checker check, Expr& call, TypeKind kind, const char* if_so,
                       const char* if_not) {
  Expr& source = *call.operands[1];
  call.type = check.types().Unknown();
  call.is_checked = true;
  CheckExpression(check, source);
  check.Use(source, [=, &call, &source] {
    DelegateTo(check, call,
               check.NewLibraryCall(check.KindOf(source.type) == kind ? if_so : if_not,
                                    {check.NewOperand(0, source.type, source.span)}, call.span));
  });
  return &call;
}

Expr* OfOneArgument(Checker check, Expr& call, const std::string& name) {
  SyntaxTree& tree = check.tree();
  Expr* const argument = call.operands[1];
  if (name == "set") return check.NewLibraryCall("_set_of", {argument}, call.span);
  if (name == "dict")
    return ByKindOfArgument(check, call, TypeKind::kDict, "_dict_of_dict", "_dict_of_pairs");
  if (name == "_as_list")
    return ByKindOfArgument(check, call, TypeKind::kList, "_itself", "_list_of");
  if (name == "_as_set") return ByKindOfArgument(check, call, TypeKind::kSet, "_itself", "_set_of");
  if (name == "bool")
    return tree.NewExpr(ExprKind::kNot, call.span,
                        {tree.NewExpr(ExprKind::kNot, call.span, {argument})});
  if (name != "str" && name != "repr") return nullptr;
  Expr* const text = tree.NewExpr(ExprKind::kString, call.span, {argument});
  text->format = &tree.formats.emplace_back(
      Format{.pieces = {"", ""}, .specs = {""}, .is_repr = {name == "repr"}});
  return text;
}

// A tuple's size is part of its type, so the library has one of these functions for each size.
Expr* OfTuples(Checker check, const Expr& call, const std::string& function) {
  std::vector<Expr*> arguments(call.operands.begin() + 1, call.operands.end());
  size_t size = arguments.size();
  if (function != "product") {
    const double written =
        size == 2 && arguments[1]->kind == ExprKind::kNumber ? arguments[1]->number : 0;
    size = written == 2 || written == 3 ? static_cast<size_t>(written) : 0;
    arguments.resize(1);
  }
  Symbol* const symbol = check.model->library("itertools", Text("_", function, size));
  if (symbol == nullptr) return nullptr;
  return check.tree().NewCall(check.tree().NewName(*symbol, call.span), arguments, call.span);
}

std::string HintForShorthand(const std::string& name) {
  if (name == "iter") return "`iter(x)` can stand only in `next(iter(x))`: loop over `x` itself";
  if (name == "itertools.product") return "give it two to four iterables, or write a comprehension";
  if (name.starts_with("itertools."))
    return "give it an iterable and a size that is written out: 2, or 3 for `combinations`";
  return Text("write `", name, "(x)`");
}

// How many items of a list a call needs, if it names a function, a class or a distribution.
std::optional<size_t> CountMissingArguments(const Expr& call) {
  const Symbol* const symbol = CalleeOf(call).symbol;
  if (symbol == nullptr && CalleeOf(call).kind == ExprKind::kName) {
    const std::span<const Builtin> overloads = FindBuiltins(kNoReceiver, CalleeOf(call).name);
    const bool is_draw = !overloads.empty() && overloads[0].form == Form::kDraw &&
                         overloads[0].opcode != Opcode::kChoice &&
                         overloads[0].opcode != Opcode::kEmpirical;
    const size_t positional = PositionalArguments(call).size() - 1;
    if (is_draw && std::cmp_less(positional, overloads[0].positional))
      return overloads[0].positional - positional;
  }
  if (symbol == nullptr || symbol->definition == nullptr) return std::nullopt;
  const Class* const type = symbol->named_class;
  const Definition* const constructor =
      type != nullptr && type->has_own_constructor ? type->FindMethod("__init__") : nullptr;
  std::span<const Field> fields = type != nullptr ? type->fields : symbol->definition->fields;
  if (constructor != nullptr) fields = std::span(constructor->fields).subspan(1);
  const auto is_fixed = [](const Field& field) {
    return field.default_value == nullptr && !field.is_starred;
  };
  const size_t given = ArgumentsOf(call).size() - 1;
  if (!std::ranges::all_of(fields, is_fixed) || given >= fields.size()) return std::nullopt;
  return fields.size() - given;
}

}  // namespace

bool RewriteShorthand(Checker check, Expr& call) {
  const Expr& callee = *call.operands[0];
  const std::string name = callee.name;
  const size_t count = call.operands.size() - 1;
  const size_t positional = PositionalArguments(call).size();
  if (name == "map" && count == 3 && callee.symbol != nullptr &&
      callee.symbol->span.file == kLibraryFile) {
    call.operands[0] =
        check.tree().NewName(*check.model->library("builtins", "_map2"), callee.span);
  }
  if (callee.kind != ExprKind::kName || callee.symbol != nullptr) return false;
  Expr* rewritten = nullptr;
  if (count == 0) {
    rewritten = EmptyValue(check.tree(), name, call.span);
  } else if (name == "dict" && positional == 0) {
    rewritten = DictOfKeywords(check.tree(), call);
  } else if (count == positional && std::ranges::none_of(call.operands, IsStarred)) {
    if (name.starts_with("itertools.")) {
      rewritten = OfTuples(check, call, name.substr(name.find('.') + 1));
    } else if (count == 1) {
      rewritten = OfOneArgument(check, call, name);
    }
  }
  if (rewritten == nullptr && !IsShorthand(name)) return false;
  if (rewritten == nullptr) {
    check.Refuse(call.span, Text(Quote(name), " cannot be used like this"), HintForShorthand(name));
  }
  if (rewritten != &call) Become(call, rewritten != nullptr ? *rewritten : Expr());
  return true;
}

bool ExpandStarredArgument(Checker check, Expr& call) {
  SyntaxTree& tree = check.tree();
  const auto starred = std::ranges::find_if(call.operands, IsStarred);
  Expr& sequence = *(*starred)->operands[0];
  const SourceSpan span = sequence.span;
  std::optional<size_t> count;
  if (check.types().IsFixedTuple(sequence.type)) {
    count = check.types().parts(sequence.type).size();
  } else if (IsSequence(check.KindOf(sequence.type))) {
    count = CountMissingArguments(call);
  }
  if (!count || (*count == 0 && sequence.kind == ExprKind::kCall) ||
      call.operands.size() + *count > kMaxTupleSize) {
    check.Refuse(
        span, Text("it is not known how many arguments ", check.Describe(sequence.type), " gives"),
        "pass the list itself, or unpack it into variables first");
    return false;
  }
  Symbol& variable = check.NewHiddenVariable(span);
  std::vector<Expr*> items;
  for (size_t i = 0; i < *count; ++i) {
    Expr* whole = tree.NewName(variable, span);
    if (i == 0) {
      whole = tree.NewExpr(ExprKind::kNamed, span, {&sequence, whole});
      whole->field = static_cast<int>(*count);
    }
    items.push_back(tree.NewExpr(ExprKind::kIndex, span,
                                 {whole, tree.NewNumber(static_cast<double>(i), span)}));
  }
  call.operands.insert(call.operands.erase(starred), items.begin(), items.end());
  return true;
}

}  // namespace manyrun::language

#include "engine/language/check/arguments.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

struct Signature {
  std::string_view callee;
  std::vector<std::string> names;
  std::vector<bool> is_required;
  int positional = 0;
  bool is_variadic = false;  // It takes any number of arguments after the positional ones.
  bool is_builtin = false;
};

// Returns the error, if any. It has a hint only where that helps more than the call's usage would.
// `slots` gets the parameter of each argument, or -1 for one of any number.
std::optional<Diagnostic> Bind(const Signature& signature, std::span<Expr* const> arguments,
                               SourceSpan call, std::vector<int>& slots) {
  const std::vector<std::string>& names = signature.names;
  const std::string callee = Quote(signature.callee);
  std::vector<bool> is_given(names.size());
  int position = 0;
  slots.clear();
  for (const Expr* argument : arguments) {
    slots.push_back(-1);
    if (argument->keyword == nullptr && signature.is_variadic && position == signature.positional)
      continue;
    int slot = position;
    if (const Expr* keyword = argument->keyword) {
      slot = std::ranges::find(names, keyword->name) - names.begin();
      if (slot == std::ssize(names)) {
        const std::string_view habit =
            signature.is_builtin ? HintForKeyword(signature.callee, keyword->name) : "";
        return Diagnostic{keyword->span,
                          Text(callee, " has no argument called ", Quote(keyword->name)),
                          habit.empty() ? DidYouMean(keyword->name, names) : std::string(habit)};
      }
      if (is_given[slot])
        return Diagnostic{keyword->span, Text(Quote(keyword->name), " is given twice")};
    } else if (++position > signature.positional) {
      if (signature.is_builtin && slot < std::ssize(names) && signature.is_required[slot]) {
        return Diagnostic{call,
                          Text(callee, " needs keywords, because tools disagree on its arguments")};
      }
      return Diagnostic{argument->span,
                        Text(callee, " takes at most ", Count(signature.positional, "argument"),
                             slot < std::ssize(names) ? " without a keyword" : "")};
    }
    is_given[slot] = true;
    slots.back() = slot;
  }
  for (size_t slot = 0; slot < names.size(); ++slot) {
    if (signature.is_required[slot] && !is_given[slot]) {
      return Diagnostic{call, Text(callee, " needs a value for ", Quote(names[slot]))};
    }
  }
  return std::nullopt;
}

Signature SignatureOf(const Builtin& builtin) {
  Signature signature{.callee = builtin.name,
                      .positional = std::max(builtin.positional, 0),
                      .is_variadic = builtin.positional == kVariadic,
                      .is_builtin = true};
  for (const BuiltinParameter& parameter : builtin.parameters) {
    signature.names.emplace_back(parameter.name);
    signature.is_required.push_back(!parameter.default_value);
  }
  return signature;
}

}  // namespace

Binding BindToFields(std::span<const Field> fields, const std::string& name, SourceSpan definition,
                     std::span<Expr* const> arguments, SourceSpan call, SyntaxTree& tree) {
  Binding binding = {.arguments = std::vector<Expr*>(fields.size())};
  Signature signature{.callee = name};
  std::vector<size_t> field_of_slot;
  Expr* rest = nullptr;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    if (field.is_starred) rest = binding.arguments[i] = tree.NewExpr(ExprKind::kTuple, call);
    if (field.is_starred || !field.is_parameter) continue;
    field_of_slot.push_back(i);
    signature.names.push_back(field.name->name);
    signature.is_required.push_back(field.default_value == nullptr);
    if (rest == nullptr && !field.is_keyword_only) ++signature.positional;
  }
  signature.is_variadic = rest != nullptr;
  std::vector<int> slots;
  binding.fault = Bind(signature, arguments, call, slots);
  for (size_t i = 0; !binding.fault && i < slots.size(); ++i) {
    (slots[i] >= 0 ? binding.arguments[field_of_slot[slots[i]]] : rest->operands.emplace_back()) =
        arguments[i];
  }
  if (binding.fault && binding.fault->hint.empty()) {
    std::string list;
    for (const std::string& each : signature.names) list += Text(list.empty() ? "" : ", ", each);
    const bool is_nearby = definition.line != 0 && definition.file == call.file;
    binding.fault->hint = Text(is_nearby ? Text("line ", definition.line, " defines") : "it is",
                               " `", name, "(", list, ")`");
  }
  return binding;
}

const Builtin* BindToBuiltin(std::span<const Builtin> overloads, std::span<Expr* const> arguments,
                             SourceSpan call, Reporter& reporter) {
  std::optional<Diagnostic> best;
  int best_score = -1;
  std::string usage;
  std::vector<int> slots;
  for (const Builtin& overload : overloads) {
    const Signature signature = SignatureOf(overload);
    std::optional<Diagnostic> fault = Bind(signature, arguments, call, slots);
    if (!fault) {
      for (size_t i = 0; i < slots.size(); ++i) arguments[i]->slot = slots[i];
      return &overload;
    }
    // Report the error of the overload that fits the most arguments, as it was probably meant.
    int position = 0;
    const int score =
        2 * std::ranges::count_if(arguments,
                                  [&](const Expr* argument) {
                                    return argument->keyword == nullptr
                                               ? position++ < overload.positional
                                               : std::ranges::count(signature.names,
                                                                    argument->keyword->name) > 0;
                                  }) +
        !fault->hint.empty();
    if (score > best_score) {
      best = std::move(fault);
      best_score = score;
    }
    usage += Text(usage.empty() ? "write " : " or ", Quote(Usage(overload)));
  }
  reporter.Error(best->span, best->message, best->hint.empty() ? usage : best->hint);
  return nullptr;
}

}  // namespace manyrun::language

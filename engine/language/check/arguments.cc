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
  bool is_builtin = false;
};

// Returns the error, if any. It has a hint only where that helps more than the call's usage would.
std::optional<Diagnostic> Bind(const Signature& signature, std::span<Expr* const> arguments,
                               SourceSpan call) {
  const std::vector<std::string>& names = signature.names;
  const std::string callee = Quote(signature.callee);
  std::vector<bool> is_given(names.size());
  int position = 0;
  for (Expr* argument : arguments) {
    if (argument->keyword == nullptr && signature.positional == kVariadic) continue;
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
      if (slot < std::ssize(names) && signature.is_required[slot]) {
        return Diagnostic{call,
                          Text(callee, " needs keywords, because tools disagree on its arguments")};
      }
      return Diagnostic{argument->span,
                        Text(callee, " takes at most ", Count(signature.positional, "argument"),
                             slot < std::ssize(names) ? " without a keyword" : "")};
    }
    is_given[slot] = true;
    argument->slot = slot;
    argument->is_for_builtin = signature.is_builtin;
  }
  for (size_t slot = 0; slot < names.size(); ++slot) {
    if (signature.is_required[slot] && !is_given[slot]) {
      return Diagnostic{call, Text(callee, " needs a value for ", Quote(names[slot]))};
    }
  }
  return std::nullopt;
}

Signature SignatureOf(const Builtin& builtin) {
  Signature signature{.callee = builtin.name, .positional = builtin.positional, .is_builtin = true};
  for (const BuiltinParameter& parameter : builtin.parameters) {
    signature.names.emplace_back(parameter.name);
    signature.is_required.push_back(!parameter.default_value);
  }
  return signature;
}

}  // namespace

bool BindToDefinition(const Definition& definition, std::span<Expr* const> arguments,
                      SourceSpan call, Reporter& reporter) {
  Signature signature{.callee = definition.name,
                      .positional = static_cast<int>(definition.fields.size())};
  for (const Field& field : definition.fields) {
    signature.names.push_back(field.name->name);
    signature.is_required.push_back(field.default_value == nullptr);
  }
  const std::optional<Diagnostic> fault = Bind(signature, arguments, call);
  if (!fault) return true;
  std::string list;
  for (const std::string& name : signature.names) list += Text(list.empty() ? "" : ", ", name);
  reporter.Error(fault->span, fault->message,
                 fault->hint.empty() ? Text("line ", definition.span.line, " defines `",
                                            definition.name, "(", list, ")`")
                                     : fault->hint);
  return false;
}

const Builtin* BindToBuiltin(std::span<const Builtin> overloads, std::span<Expr* const> arguments,
                             SourceSpan call, Reporter& reporter) {
  std::optional<Diagnostic> best;
  int best_score = -1;
  std::string usage;
  for (const Builtin& overload : overloads) {
    const Signature signature = SignatureOf(overload);
    std::optional<Diagnostic> fault = Bind(signature, arguments, call);
    if (!fault) return &overload;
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

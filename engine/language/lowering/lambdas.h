// Lowers lambdas to functions of their own (lambda lifting). The local variables that a lambda uses
// are passed to it after its own parameters. They can be passed by value, since their function is
// either blocked or in the middle of an expression whenever the lambda runs.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_LAMBDAS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_LAMBDAS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/language/lowering/context.h"

namespace manyrun::language {

// The local names that some expressions use from the function around them.
class Captures {
 public:
  Captures(Context& context, std::span<Expr* const> exprs);

  // Their present values.
  void AppendTo(Values& arguments, SourceSpan span) const;

  // Adds a function whose parameters are `own`, if that is not null, and then the captures.
  // `lower_body` must end all of its code. Returns the function's index.
  int32_t AddFunction(std::string name, SourceSpan span, const Expr* own,
                      absl::FunctionRef<void(Context&)> lower_body) const;

 private:
  Context& context_;
  std::vector<LocalName> names_;
};

// The `key=` of `min`, `max` or `sorted`, which is called like any other function.
class KeyFunction {
 public:
  // With no lambda, each item is its own key.
  KeyFunction(Context& context, Expr* lambda);

  std::optional<TypeId> type() const;  // Of the key, if there is a lambda.
  ValueId operator()(ValueId item) const;

 private:
  Context& context_;
  const Expr* const lambda_;
  const Captures captures_;
  int32_t function_ = kNoFunction;
};

// Lowers the lambdas of a built-in that may block, as callbacks. Puts the index of each at its slot
// in `arguments`, and returns the run that they share.
Values LowerCallbacks(Context& context, const Expr& call, Values& arguments);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_LAMBDAS_H_

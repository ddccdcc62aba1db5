#include "engine/language/check/instances.h"

#include <algorithm>
#include <span>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/annotations.h"
#include "engine/language/check/context.h"
#include "engine/language/check/statements.h"
#include "engine/language/syntax/cloning.h"

namespace manyrun::language {
namespace {

// Types may be cyclic, so only this many parts of each argument are looked at.
constexpr int kPartsCompared = 64;
// A new instance is always safe, but sharing one may make types clash that never meet. These bound
// the instances that are made for that reason alone.
constexpr int kMostGuesses = 8;
constexpr int kMostForOtherValues = kMaxInstances * 3 / 4;

// Objects with a common base are alike, but each function differs from every other.
bool AreAlike(std::span<Class* const> given, std::span<Class* const> taken) {
  return given.empty() || taken.empty() || &given[0]->root() == &taken[0]->root();
}

}  // namespace

void Instances::Find(Request request) {
  if (request.pattern->is_hidden) return request.then(Make(request));
  TryAgain(waiting_.emplace_back(std::move(request)));
}

bool Instances::ForceOne() {
  while (forced_ < waiting_.size() && waiting_[forced_].pattern == nullptr) ++forced_;
  if (forced_ == waiting_.size()) return false;
  Meet(waiting_[forced_], /*is_guess=*/true);
  return true;
}

Definition& Instances::AnyOf(const Definition& pattern) {
  std::vector<Instance>& all = instances_[{&pattern, nullptr}];
  if (!all.empty()) return *all[0].function;
  Instance& instance =
      all.emplace_back(Instance{&Make({.pattern = &pattern, .span = pattern.span}), {}, true});
  for (const Field& field : instance.function->fields)
    instance.arguments.push_back(field.name->symbol->type);
  return *instance.function;
}

void Instances::TryAgain(Request& request) {
  if (request.pattern == nullptr) return;
  for (const TypeId argument : request.arguments) {
    int budget = kPartsCompared;
    const TypeId unknown = FindUnknown(argument, budget);
    if (unknown != kErrorType)
      return model_.solver.WhenKnown(unknown, [this, &request] { TryAgain(request); });
  }
  Meet(request, /*is_guess=*/false);
}

void Instances::Meet(Request& request, bool is_guess) {
  const Request met = std::exchange(request, {});
  Definition* function = Choose(met);
  if (function == nullptr) {
    function = &Make(met);
    instances_[{met.pattern, met.receiver}].push_back({function, met.arguments, is_guess});
  }
  met.then(*function);
}

Definition* Instances::Choose(const Request& request) {
  const std::vector<Instance>& all = instances_[{request.pattern, request.receiver}];
  Definition* best = nullptr;
  Match best_match = kClash;
  for (const Instance& instance : all) {
    Match match = kSame;
    for (size_t i = 0; match > best_match && i < request.arguments.size(); ++i) {
      int budget = kPartsCompared;
      match = std::min(match, Compare(request.arguments[i], instance.arguments[i], budget));
    }
    if (match == kSame) return instance.function;
    if (match <= best_match) continue;
    best = instance.function;
    best_match = match;
  }
  if (best != nullptr) {
    const bool has_too_many = best_match == kMayClash
                                  ? std::ranges::count_if(all, &Instance::is_guess) >= kMostGuesses
                                  : all.size() >= kMostForOtherValues;
    if (has_too_many || all.size() == kMaxInstances || IsWithinOwnInstance(request)) return best;
  }
  if (all.size() < kMaxInstances) return nullptr;
  throw InferenceLimit{{request.span,
                        Text(Quote(request.pattern->name), " is called with more than ",
                             kMaxInstances, " different types"),
                        "pass it a list in place of tuples of many sizes"}};
}

Definition& Instances::Make(const Request& request) {
  SyntaxTree& tree = model_.tree;
  const Definition& pattern = *request.pattern;
  if (tree.expressions.size() + tree.statements.size() + tree.symbols.size() > kMaxSyntaxNodes) {
    throw InferenceLimit{{request.span,
                          Text("the model has more than ", kMaxSyntaxNodes,
                               " parts, with a copy of each function for each of its types"),
                          "replace repeated text by loops and functions"}};
  }
  const size_t first_symbol = tree.symbols.size();
  Definition& function = CloneFunction(
      tree, pattern, pattern.is_closure ? request.receiver->captured : std::span<Symbol* const>(),
      request.span);
  for (size_t i = first_symbol; i < tree.symbols.size(); ++i)
    tree.symbols[i].type = model_.types.Unknown();
  function.type = model_.types.Unknown();
  function.stream_owner = pattern.is_hidden ? request.caller->stream_owner : pattern.name;
  const Checker check = {&model_, &function};
  for (const Field& field : function.fields) {
    if (!field.is_starred)
      ApplyAnnotation(check, field.annotation, field.name->symbol->type, field.name->name);
  }
  ApplyAnnotation(check, function.result_annotation, function.type, function.name);
  origins_[&function] = {&pattern, request.caller};
  tree.functions.push_back(&function);
  model_.tasks.emplace_back([check] { CheckBody(check); });
  return function;
}

// Recursion could otherwise make instances without end, as each can make a new closure or list.
bool Instances::IsWithinOwnInstance(const Request& request) const {
  auto at = origins_.find(request.caller);
  for (int depth = 0; at != origins_.end() && depth < kMaxCallDepth; ++depth) {
    if (at->second.first == request.pattern) return true;
    at = origins_.find(at->second.second);
  }
  return false;
}

// Gives kErrorType if all of it is known.
TypeId Instances::FindUnknown(TypeId type, int& budget) const {
  const TypeTable& types = model_.types;
  if (type == kNoneType || --budget < 0) return kErrorType;
  if (types.kind(type) == TypeKind::kUnknown) return type;
  const std::span<const TypeId> parts = types.parts(type);
  for (const TypeId part :
       types.kind(type) == TypeKind::kDict ? parts.first(kFactoryPart) : parts) {
    if (const TypeId unknown = FindUnknown(part, budget); unknown != kErrorType) return unknown;
  }
  return kErrorType;
}

Instances::Match Instances::Compare(TypeId argument, TypeId earlier, int& budget) const {
  const TypeTable& types = model_.types;
  const TypeKind kind = types.kind(argument);
  if (argument == earlier || kind == TypeKind::kError) return kSame;
  if (argument == kNoneType || earlier == kNoneType || --budget < 0) return kOtherValues;
  if (kind == TypeKind::kUnknown || types.kind(earlier) == TypeKind::kUnknown) return kMayClash;
  if (kind != types.kind(earlier)) return kClash;
  if (kind == TypeKind::kLog && types.SetOf(argument) != types.SetOf(earlier)) return kOtherValues;
  if (!HasParts(kind))
    return AreAlike(types.origins(argument), types.origins(earlier)) ? kSame : kOtherValues;
  if (types.SetOf(argument) == types.SetOf(earlier)) return kSame;
  const std::span<const TypeId> given = types.parts(argument);
  const std::span<const TypeId> taken = types.parts(earlier);
  if (kind == TypeKind::kTuple &&
      (types.varies_in_size(argument) || types.varies_in_size(earlier))) {
    return types.varies_in_size(argument) != types.varies_in_size(earlier)
               ? kClash
               : Compare(types.rest(argument), types.rest(earlier), budget);
  }
  // Only a recursion that builds up a tuple needs to share an instance among sizes.
  if (given.size() != taken.size()) return kOtherValues;
  Match match = kSame;
  for (size_t i = 0; i < (kind == TypeKind::kDict ? size_t{kFactoryPart} : given.size()); ++i) {
    match = std::min(match, Compare(given[i], taken[i], budget));
  }
  return match;
}

}  // namespace manyrun::language

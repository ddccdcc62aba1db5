// The switches of the optimiser. No pass changes what a model does, so with all of them off the
// compiler gives the reference that the tests compare optimised code with.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_PASS_SET_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_PASS_SET_H_

#include <cstdint>
#include <iterator>
#include <string_view>

namespace manyrun {

enum class Pass {
  kInlining,
  kVariablePromotion,
  kConstants,
  kAttributeChecks,
  kTupleComparisons,
  kScalarReplacement,
  kJumpThreading,
  kValueNumbering,
  kDeadCode,
  kDeadArguments,
  kWholeNumbers,
  // These two are part of generating code.
  kCoalescing,
  kCallFusion,
};

inline constexpr std::string_view kPassNames[] = {
    "inlining",          "variable-promotion", "constants",      "attribute-checks",
    "tuple-comparisons", "scalar-replacement", "jump-threading", "value-numbering",
    "dead-code",         "dead-arguments",     "whole-numbers",  "coalescing",
    "call-fusion"};

inline constexpr int kPassCount = std::size(kPassNames);
static_assert(static_cast<int>(Pass::kCallFusion) == kPassCount - 1);

class PassSet {
 public:
  static constexpr PassSet None() { return PassSet(0); }
  static constexpr PassSet All() { return PassSet((1U << kPassCount) - 1); }

  constexpr PassSet With(Pass pass) const { return PassSet(bits_ | BitOf(pass)); }
  constexpr PassSet Without(Pass pass) const { return PassSet(bits_ & ~BitOf(pass)); }
  constexpr bool Has(Pass pass) const { return (bits_ & BitOf(pass)) != 0; }

  bool operator==(const PassSet&) const = default;

 private:
  explicit constexpr PassSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t BitOf(Pass pass) { return 1U << static_cast<int>(pass); }

  uint32_t bits_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_PASS_SET_H_

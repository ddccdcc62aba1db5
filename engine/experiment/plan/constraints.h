// The entries of `subject_to`, each of which compares two linear expressions.

#ifndef MANYRUN_ENGINE_EXPERIMENT_PLAN_CONSTRAINTS_H_
#define MANYRUN_ENGINE_EXPERIMENT_PLAN_CONSTRAINTS_H_

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/bytecode/parameter.h"

namespace manyrun {

// low <= the sum of its terms <= high.
struct Constraint {
  struct Term {
    std::string name;
    double coefficient = 1;
    bool is_sum = false;  // It stands for the sum of all the numbers in a parameter or part.
    int index = -1;       // Of that parameter or part in the Design, once there is one.
  };

  // Allows for the rounding of sums such as 0.1 + 0.2.
  bool Allows(double sum) const;
  // How far `sum` lies outside the bounds, as a share of their size. Negative if it is within.
  double Excess(double sum) const;

  std::string place;  // "subject_to[0]"
  std::string text;
  std::vector<Term> parameters;
  std::vector<Term> metrics;  // They stand for means.
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool is_strict = false;  // The bound itself is not allowed.
};

// A name that is not a parameter's is taken for a metric's. Refuses two constraints on the same
// expression that contradict each other.
absl::StatusOr<std::vector<Constraint>> ParseConstraints(std::span<const std::string> texts,
                                                         std::span<const ParameterInfo> parameters);

// What a term stands for, given its parameter's value. Nothing if that is not a number.
std::optional<double> NumberFor(const Constraint::Term& term, const ParameterValue& value);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_PLAN_CONSTRAINTS_H_

#ifndef MANYRUN_ENGINE_BYTECODE_PARAMETER_H_
#define MANYRUN_ENGINE_BYTECODE_PARAMETER_H_

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace manyrun {

// A list of numbers, or of such lists. At most one of the two members has elements.
struct NumberList {
  std::vector<double> numbers;
  std::vector<NumberList> lists;

  bool operator==(const NumberList&) const = default;
};

struct Datum;          // In datum.h.
struct ParameterType;  // In parameter_type.h.

// Cheap to copy: every scenario and replication shares one list or Datum. Never holds NaN.
using ParameterValue =
    std::variant<double, std::shared_ptr<const NumberList>, std::shared_ptr<const Datum>>;

// Something that an experiment may set.
struct ParameterInfo {
  std::string name;
  int depth = 0;  // 0 for a number, 1 for a list of numbers, 2 for a list of those...
  std::shared_ptr<const ParameterType> type;  // A C++ model has none, as `depth` says it all.
  std::string help;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_PARAMETER_H_

#include "engine/bytecode/parameter_type.h"

#include <utility>

#include "absl/strings/str_join.h"

namespace manyrun {
namespace {

constexpr size_t kMostNamesListed = 12;

std::string Listed(std::vector<std::string> names) {
  if (names.size() > kMostNamesListed) {
    names.resize(kMostNamesListed);
    names.emplace_back("...");
  }
  return absl::StrJoin(names, ", ");
}

std::string Words(const ParameterType& type, bool is_plural) {
  const auto noun = [&](const std::string& one) { return is_plural ? one + "s" : "a " + one; };
  switch (type.kind) {
    case ParameterType::kNumber:
      return noun("number");
    case ParameterType::kWhole:
      return noun("whole number");
    case ParameterType::kBool:
      return "true or false";
    case ParameterType::kTime:
      return is_plural ? "times" : "a date or a time of day";
    case ParameterType::kDuration:
      return noun("duration");
    case ParameterType::kString:
      return "text";
    case ParameterType::kEnum:
    case ParameterType::kIntEnum:
      return (is_plural ? "names from " : "one of ") + Listed(type.names);
    case ParameterType::kList:
      return noun("list") + " of " + Words(type.parts[0], true);
    case ParameterType::kTuple:
      return noun("list") + " of " + std::to_string(type.parts.size()) + " items";
    case ParameterType::kDict:
      return noun("mapping") + " to " + Words(type.parts[1], true);
    case ParameterType::kRecord:
      return noun("mapping") + " with the keys " + Listed(type.names);
    case ParameterType::kTable:
      return noun("table") + " with the columns " + Listed(type.parts[0].names);
  }
  return "";
}

}  // namespace

ParameterType TypeOf(const ParameterInfo& parameter) {
  if (parameter.type != nullptr) return *parameter.type;
  ParameterType type;
  for (int i = 0; i < parameter.depth; ++i) {
    type = {.kind = ParameterType::kList, .parts = {type}};
  }
  return type;
}

std::string Describe(const ParameterType& type) {
  return Words(type, false) + (type.is_optional ? ", or None" : "");
}

}  // namespace manyrun

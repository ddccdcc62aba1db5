#include "engine/random/distributions.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"

namespace manyrun::dist::internal {
namespace {

// Prints enough digits to round-trip, so that a p of 1.0000001 is not reported as "1".
std::string NumberText(double x) {
  if (std::isnan(x)) return "nan";
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x).ptr};
}

}  // namespace

std::string DescribeRefusal(const char* name, std::span<const char* const> argument_names,
                            std::span<const double> arguments, const char* rule) {
  std::string message = absl::StrCat(name, "(");
  for (size_t i = 0; i < argument_names.size(); ++i) {
    absl::StrAppend(&message, i == 0 ? "" : ", ", argument_names[i], "=", NumberText(arguments[i]));
  }
  return absl::StrCat(message, ") needs ", rule);
}

}  // namespace manyrun::dist::internal

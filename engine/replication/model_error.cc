#include "engine/replication/model_error.h"

#include <fmt/format.h>

#include <cmath>

namespace manyrun {

std::string Show(double number) {
  if (std::isnan(number)) return "nan";
  // Whole numbers are common in names and keys, and are far quicker to write as integers.
  if (std::abs(number) < 1e15 && static_cast<double>(static_cast<int64_t>(number)) == number) {
    return std::to_string(static_cast<int64_t>(number));
  }
  return fmt::format("{}", number);
}

void model_error_internal::Throw(std::string_view hint, fmt::string_view format,
                                 fmt::format_args values) {
  throw ModelError{fmt::vformat(format, values), std::string(hint)};
}

}  // namespace manyrun

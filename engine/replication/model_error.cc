#include "engine/replication/model_error.h"

#include <fmt/format.h>

#include <cmath>

namespace manyrun {

std::string Show(double number) {
  if (std::isnan(number)) return "nan";
  return fmt::format("{}", number + 0.0);  // The sum turns -0 into 0.
}

void model_error_internal::Throw(std::string_view hint, fmt::string_view format,
                                 fmt::format_args values) {
  throw ModelError{fmt::vformat(format, values), std::string(hint)};
}

}  // namespace manyrun

// Numbers as people type them: 2.5, 1e6, 1_000, inf. Each error quotes the text.

#ifndef MANYRUN_CLIENT_TEXT_SCALAR_PARSING_H_
#define MANYRUN_CLIENT_TEXT_SCALAR_PARSING_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace manyrun::client {

// Never returns NaN.
absl::StatusOr<double> ParseNumber(std::string_view text);
// Like ParseNumber, but also accepts a percentage: "5%" gives exactly the same double as "0.05".
absl::StatusOr<double> ParseFraction(std::string_view text);
// A whole number from 0 to `most`, exactly.
absl::StatusOr<uint64_t> ParseCount(std::string_view text, uint64_t most);
// true or false, yes or no, on or off, in any case.
std::optional<bool> ParseBool(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TEXT_SCALAR_PARSING_H_

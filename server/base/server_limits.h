// Validates ServerLimits, and builds the errors for exceeding them.

#ifndef MANYRUN_SERVER_BASE_SERVER_LIMITS_H_
#define MANYRUN_SERVER_BASE_SERVER_LIMITS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "server/base/server_options.h"

namespace manyrun::server {

inline constexpr int64_t kMegabyte = 1 << 20;

// Fails if a limit is outside its allowed range.
absl::Status CheckLimits(const ServerLimits& limits);

// RESOURCE_EXHAUSTED, with `cause` and then the name and value of the limit.
absl::Status LimitExceeded(std::string_view cause, const ServerLimits& limits,
                           int64_t ServerLimits::* limit);

// Marks a RESOURCE_EXHAUSTED as caused by the server's load or disk and not by the request, so that
// the client is told to retry. Other statuses are returned unchanged. Use it only on a status that
// ends a call, because the mark shows in ToString.
absl::Status MarkBusy(absl::Status status);
bool IsBusy(const absl::Status& status);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_SERVER_LIMITS_H_

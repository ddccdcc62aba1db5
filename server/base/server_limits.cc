#include "server/base/server_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "absl/strings/cord.h"

namespace manyrun::server {
namespace {

struct LimitFlag {
  int64_t ServerLimits::* limit;
  const char* name;
  int64_t least = 1;
  int64_t most = 1'000'000'000'000;
};

constexpr auto kLimitFlags = std::to_array<LimitFlag>({
    {&ServerLimits::max_request_mb, "--max-request-mb", 1, ServerLimits::kMostRequestMb},
    {&ServerLimits::max_scenarios, "--max-scenarios", 1, 1'000'000'000},
    {&ServerLimits::max_stored_outcomes, "--max-stored-outcomes"},
    {&ServerLimits::max_running, "--max-running"},
    {&ServerLimits::max_queued, "--max-queued", 0},
    {&ServerLimits::max_streams, "--max-streams"},
    {&ServerLimits::max_memory_mb, "--max-memory-mb", 0},
});

constexpr char kBusyPayload[] = "manyrun/busy";

}  // namespace

absl::Status CheckLimits(const ServerLimits& limits) {
  for (const auto& [limit, name, least, most] : kLimitFlags) {
    if (limits.*limit >= least && limits.*limit <= most) continue;
    return absl::InvalidArgumentError(
        fmt::format("{} must be from {} to {}, not {}", name, least, most, limits.*limit));
  }
  return absl::OkStatus();
}

absl::Status LimitExceeded(std::string_view cause, const ServerLimits& limits,
                           int64_t ServerLimits::* limit) {
  return absl::ResourceExhaustedError(
      fmt::format("{}: the server's limit {} is {}", cause,
                  std::ranges::find(kLimitFlags, limit, &LimitFlag::limit)->name, limits.*limit));
}

absl::Status MarkBusy(absl::Status status) {
  if (absl::IsResourceExhausted(status)) status.SetPayload(kBusyPayload, absl::Cord());
  return status;
}

bool IsBusy(const absl::Status& status) { return status.GetPayload(kBusyPayload).has_value(); }

}  // namespace manyrun::server

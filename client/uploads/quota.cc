#include "client/uploads/quota.h"

#include <fmt/core.h>

namespace manyrun::client {

absl::StatusOr<std::shared_ptr<void>> Quota::Take(const std::string& user) {
  {
    const std::lock_guard lock(mutex_);
    if (taken_ >= in_all_ || taken_by_[user] >= for_each_) {
      const bool is_full = taken_ >= in_all_;
      return absl::UnavailableError(fmt::format("{} already has {} {}, which is the limit; {}",
                                                is_full ? "the server" : "this token",
                                                is_full ? in_all_ : for_each_, what_, advice_));
    }
    ++taken_;
    ++taken_by_[user];
  }
  return std::shared_ptr<void>(this, [user](Quota* quota) {
    const std::lock_guard lock(quota->mutex_);
    --quota->taken_;
    if (--quota->taken_by_[user] == 0) quota->taken_by_.erase(user);
  });
}

}  // namespace manyrun::client

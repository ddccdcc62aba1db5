#ifndef MANYRUN_CLIENT_UPLOADS_QUOTA_H_
#define MANYRUN_CLIENT_UPLOADS_QUOTA_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

namespace manyrun::client {

// Limits how many of something go on at once, in all and for each user. Thread-safe.
class Quota {
 public:
  // `what`, a plural, and `advice` are for the error.
  Quota(const char* what, int in_all, int for_each, const char* advice = "try again soon")
      : what_(what), advice_(advice), in_all_(in_all), for_each_(for_each) {}

  static Quota OfSpecReadings() { return {"specs being read", 16, 8}; }

  // The place is given back when the result is destroyed. If there is none, it is UNAVAILABLE.
  absl::StatusOr<std::shared_ptr<void>> Take(const std::string& user);

 private:
  const char* const what_;
  const char* const advice_;
  const int in_all_;
  const int for_each_;
  std::mutex mutex_;
  int taken_ = 0;
  std::map<std::string, int> taken_by_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_UPLOADS_QUOTA_H_

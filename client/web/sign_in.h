// How a browser gets the token of `manyrun ui`: the address has a code, which buys the token once.

#ifndef MANYRUN_CLIENT_WEB_SIGN_IN_H_
#define MANYRUN_CLIENT_WEB_SIGN_IN_H_

#include <chrono>
#include <deque>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

namespace manyrun::client {

inline constexpr std::chrono::minutes kCodeLifetime(2);

// Thread-safe.
class SignIn {
 public:
  // Unlike the steady clock, this one runs on while a laptop sleeps.
  using Clock = std::chrono::system_clock;

  SignIn();

  std::string NewCode(Clock::time_point now = Clock::now());
  // Returns the token, and forgets the code.
  absl::StatusOr<std::string> Redeem(const std::string& code, Clock::time_point now = Clock::now());
  bool Accepts(const std::string& token) const;

 private:
  struct Code {
    std::string digest;
    Clock::time_point expiry;
  };

  const std::string token_;
  std::mutex mutex_;
  std::deque<Code> codes_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_SIGN_IN_H_

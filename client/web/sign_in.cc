// Secrets are compared by their digests, so that the time taken says nothing about them.

#include "client/web/sign_in.h"

#include <openssl/rand.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/escaping.h"
#include "client/web/digest.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxUnusedCodes = 16;

std::string NewSecret() {
  unsigned char bytes[16];
  if (RAND_bytes(bytes, sizeof bytes) != 1) std::abort();  // Nothing is safe without randomness.
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes), sizeof bytes});
}

}  // namespace

SignIn::SignIn() : token_(NewSecret()) {}

std::string SignIn::NewCode(Clock::time_point now) {
  std::string code = NewSecret();
  const std::lock_guard lock(mutex_);
  if (codes_.size() == kMaxUnusedCodes) codes_.pop_front();
  codes_.push_back({HexDigest(code), now + kCodeLifetime});
  return code;
}

absl::StatusOr<std::string> SignIn::Redeem(const std::string& code, Clock::time_point now) {
  const std::string digest = HexDigest(code);
  const std::lock_guard lock(mutex_);
  std::erase_if(codes_, [&](const Code& each) { return each.expiry < now; });
  if (std::erase_if(codes_, [&](const Code& each) { return each.digest == digest; }) > 0) {
    return token_;
  }
  return absl::UnauthenticatedError(
      "this link has been used, or has expired; for a new one, press Enter where 'manyrun ui' is "
      "running");
}

bool SignIn::Accepts(const std::string& token) const {
  return HexDigest(token) == HexDigest(token_);
}

}  // namespace manyrun::client

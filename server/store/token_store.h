// The tokens that a server accepts: its own, and the named ones of its data folder.
//
// Named tokens have a file of their own, and are not in the database. So a backup holds no
// credentials, and restoring an old one cannot bring back a token that has been revoked since. The
// file has only the SHA-256 of each. A slow hash would add nothing, as a token is 256 random bits.

#ifndef MANYRUN_SERVER_STORE_TOKEN_STORE_H_
#define MANYRUN_SERVER_STORE_TOKEN_STORE_H_

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "manyrun/internal/tokens.pb.h"
#include "manyrun/v1/access.pb.h"
#include "server/base/caller.h"

namespace manyrun::server {

// A change is on the disk before it takes effect. access.proto has the contracts. Thread-safe.
class TokenStore {
 public:
  static constexpr size_t kMaxNameBytes = 64;
  static constexpr int kMaxTokens = 10'000;

  // A missing file has no tokens, and a damaged one is an error. The caller must hold the lock of
  // the file's folder. With an empty `path`, there can be no named tokens.
  static absl::StatusOr<std::unique_ptr<TokenStore>> Open(const std::filesystem::path& path);

  // Until this is called, every caller is an admin, whatever token it gives. Fails if
  // `server_token` is or was a named token, whose holder it would make an admin.
  absl::Status RequireTokens(const std::string& server_token);
  // UNAUTHENTICATED unless the token is accepted. It never waits for the disk.
  absl::StatusOr<Caller> Identify(const std::optional<std::string>& token) const;

  absl::StatusOr<v1::AddTokenResponse> Add(const v1::AddTokenRequest& request);
  absl::StatusOr<v1::ListTokensResponse> List() const;
  // Returns the token that was revoked.
  absl::StatusOr<internal::TokenFile::Token> Revoke(const std::string& name);

 private:
  explicit TokenStore(std::filesystem::path path) : path_(std::move(path)) {}

  absl::Status CheckHasFile() const;
  // The caller of these must hold `file_mutex_`.
  absl::Status Save(internal::TokenFile file);
  void Adopt(internal::TokenFile file);

  const std::filesystem::path path_;

  mutable std::mutex file_mutex_;  // Guards `file_`, and is held while it is written.
  internal::TokenFile file_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::optional<std::string> server_digest_;
  std::map<std::string, Caller> by_digest_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_TOKEN_STORE_H_

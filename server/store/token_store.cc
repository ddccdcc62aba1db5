#include "server/store/token_store.h"

#include <google/protobuf/util/json_util.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <ctime>
#include <string_view>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/base/files.h"

namespace manyrun::server {
namespace {

using StoredToken = internal::TokenFile::Token;

constexpr size_t kTokenBytes = 32;

static_assert(static_cast<int>(Role::kView) == v1::VIEW &&
              static_cast<int>(Role::kRun) == v1::RUN &&
              static_cast<int>(Role::kAdmin) == v1::ADMIN);

// Names are ASCII, so that no one can be given a name that looks like another's.
absl::Status CheckNameAndRole(const std::string& name, v1::Role role) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("._-@").find(c) != std::string_view::npos;
  };
  if (name.empty() || name.size() > TokenStore::kMaxNameBytes || !absl::ascii_isalnum(name[0]) ||
      !std::ranges::all_of(name, is_allowed)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "name: it must start with an ASCII letter or a digit, have only those and . _ - @, and be "
        "at most ",
        TokenStore::kMaxNameBytes, " characters long"));
  }
  if (role == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(role)) {
    return absl::InvalidArgumentError("role: it must be view, run or admin");
  }
  return absl::OkStatus();
}

absl::StatusOr<internal::TokenFile> ReadTokenFile(const std::filesystem::path& path) {
  MANYRUN_LET(json, ReadWholeFile(path));
  internal::TokenFile file;
  const auto is_valid = [](const StoredToken& token) {
    return CheckNameAndRole(token.info().name(), token.info().role()).ok();
  };
  if (google::protobuf::util::JsonStringToMessage(json, &file).ok() &&
      std::ranges::all_of(file.tokens(), is_valid)) {
    return file;
  }
  return absl::DataLossError(absl::StrCat(
      path.string(), " is damaged; put back a copy, or delete it and add the named tokens again"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TokenStore>> TokenStore::Open(const std::filesystem::path& path) {
  std::unique_ptr<TokenStore> store(new TokenStore(path));
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    MANYRUN_LET(file, ReadTokenFile(path));
    store->Adopt(std::move(file));
  }
  return store;
}

absl::Status TokenStore::RequireTokens(const std::string& server_token) {
  const std::string digest = Digest(server_token);
  const std::scoped_lock lock(file_mutex_, mutex_);
  if (by_digest_.contains(digest) || std::ranges::count(file_.revoked_sha256(), digest) > 0) {
    return absl::InvalidArgumentError(
        "MANYRUN_TOKEN is a named token of this folder, or a revoked one, and as the server's own "
        "it would be an admin's; unset it, or give another");
  }
  server_digest_ = digest;
  return absl::OkStatus();
}

// Only digests are compared, so timing reveals neither a token nor its length. The server's own
// token may be one that a person chose, so even its digest is compared in constant time.
absl::StatusOr<Caller> TokenStore::Identify(const std::optional<std::string>& token) const {
  const std::string digest = Digest(token.value_or(""));
  const std::lock_guard lock(mutex_);
  if (!server_digest_) return Caller{.role = Role::kAdmin};
  if (!token) {
    return absl::UnauthenticatedError("the call has no token; send 'authorization: Bearer TOKEN'");
  }
  if (CRYPTO_memcmp(digest.data(), server_digest_->data(), digest.size()) == 0) {
    return Caller{.role = Role::kAdmin};
  }
  const auto found = by_digest_.find(digest);
  if (found != by_digest_.end()) return found->second;
  return absl::UnauthenticatedError("the token is not this server's, or has been revoked");
}

absl::StatusOr<v1::AddTokenResponse> TokenStore::Add(const v1::AddTokenRequest& request) {
  MANYRUN_RETURN_IF_ERROR(CheckHasFile());
  MANYRUN_RETURN_IF_ERROR(CheckNameAndRole(request.name(), request.role()));
  const std::lock_guard lock(file_mutex_);
  for (const StoredToken& token : file_.tokens()) {
    if (!absl::EqualsIgnoreCase(token.info().name(), request.name())) continue;
    return absl::AlreadyExistsError(absl::StrCat("there is already a token called '",
                                                 token.info().name(),
                                                 "'; to replace it, revoke it first"));
  }
  if (file_.tokens_size() >= kMaxTokens) {
    return absl::FailedPreconditionError(
        absl::StrCat("a server can have at most ", kMaxTokens, " named tokens"));
  }
  v1::AddTokenResponse response;
  response.set_token(RandomHex(kTokenBytes));
  v1::TokenInfo& info = *response.mutable_info();
  info.set_name(request.name());
  info.set_role(request.role());
  info.mutable_add_time()->set_seconds(std::time(nullptr));

  internal::TokenFile file = file_;
  StoredToken& token = *file.add_tokens();
  *token.mutable_info() = info;
  token.set_sha256(Digest(response.token()));
  auto& revoked = *file.mutable_revoked_names();
  const auto earlier = std::find(revoked.begin(), revoked.end(), request.name());
  response.set_reuses_name(earlier != revoked.end());
  if (response.reuses_name()) revoked.erase(earlier);
  MANYRUN_RETURN_IF_ERROR(Save(std::move(file)));
  return response;
}

absl::StatusOr<v1::ListTokensResponse> TokenStore::List() const {
  MANYRUN_RETURN_IF_ERROR(CheckHasFile());
  const std::lock_guard lock(file_mutex_);
  v1::ListTokensResponse response;
  for (const StoredToken& token : file_.tokens()) *response.add_tokens() = token.info();
  return response;
}

absl::StatusOr<StoredToken> TokenStore::Revoke(const std::string& name) {
  MANYRUN_RETURN_IF_ERROR(CheckHasFile());
  const std::lock_guard lock(file_mutex_);
  internal::TokenFile file = file_;
  auto& tokens = *file.mutable_tokens();
  const auto found = std::find_if(tokens.begin(), tokens.end(), [&](const StoredToken& token) {
    return token.info().name() == name;
  });
  // The error reaches the log, and what was given may be a secret in place of its name.
  if (found == tokens.end())
    return absl::NotFoundError("no token has that name; 'manyrun token list' shows the names");
  StoredToken revoked = *found;
  tokens.erase(found);
  file.add_revoked_names(name);
  file.add_revoked_sha256(revoked.sha256());
  MANYRUN_RETURN_IF_ERROR(Save(std::move(file)));
  return revoked;
}

absl::Status TokenStore::CheckHasFile() const {
  if (!path_.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("this server has no data folder, so it has no named tokens");
}

absl::Status TokenStore::Save(internal::TokenFile file) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.preserve_proto_field_names = true;
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(file, &json, options).ok()) {
    return absl::InternalError("cannot write the tokens as JSON");
  }
  MANYRUN_RETURN_IF_ERROR(File::Replace(path_, json).status());
  MANYRUN_RETURN_IF_ERROR(SyncToDisk(path_.parent_path()));
  Adopt(std::move(file));
  return absl::OkStatus();
}

void TokenStore::Adopt(internal::TokenFile file) {
  file_ = std::move(file);
  std::map<std::string, Caller> by_digest;
  for (const StoredToken& token : file_.tokens()) {
    by_digest[token.sha256()] = {.name = token.info().name(),
                                 .role = static_cast<Role>(token.info().role()),
                                 .token_digest = token.sha256()};
  }
  const std::lock_guard lock(mutex_);
  by_digest_.swap(by_digest);
}

}  // namespace manyrun::server

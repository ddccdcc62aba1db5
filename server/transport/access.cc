#include "server/transport/access.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/grpcpp.h>
#include <openssl/pem.h>

#include <cstdlib>
#include <span>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/files.h"
#include "server/store/token_store.h"

namespace manyrun::server {
namespace {

// Wraps credentials from gRPC's C core. The C++ API can check a call's metadata only under TLS, but
// the core can do so on any connection.
class CoreCredentials final : public grpc::ServerCredentials {
 public:
#if defined(GRPC_CPP_VERSION_MINOR) && GRPC_CPP_VERSION_MINOR >= 64
  explicit CoreCredentials(grpc_server_credentials* core) : ServerCredentials(core) {}
#else
  explicit CoreCredentials(grpc_server_credentials* core) : core_(core) {}
  ~CoreCredentials() override { grpc_server_credentials_release(core_); }

 private:
  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {
    std::abort();
  }
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), core_);
  }

  grpc_server_credentials* core_;
#endif
};

std::string_view ViewOf(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

// This covers gRPC's own services too, such as reflection, which never reach the Service.
void CheckToken(void* tokens, grpc_auth_context* /*context*/, const grpc_metadata* metadata,
                size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
  bool is_health = false;
  std::optional<std::string> token;
  for (const grpc_metadata& entry : std::span(metadata, count)) {
    if (ViewOf(entry.key) == ":path") {
      is_health = ViewOf(entry.value).starts_with("/grpc.health.v1.Health/");
    } else if (ViewOf(entry.key) == "authorization" && !token) {
      token = BearerToken(ViewOf(entry.value));
    }
  }
  const absl::Status status =
      is_health ? absl::OkStatus() : static_cast<TokenStore*>(tokens)->Identify(token).status();
  const std::string refusal(status.message());
  done(call, nullptr, 0, nullptr, 0, status.ok() ? GRPC_STATUS_OK : GRPC_STATUS_UNAUTHENTICATED,
       status.ok() ? nullptr : refusal.c_str());
}

template <typename T, void (*Free)(T*)>
std::unique_ptr<T, decltype(Free)> ReadPem(const std::string& text,
                                           T* (*read)(BIO*, T**, pem_password_cb*, void*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(text.data(), text.size()),
                                                         BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  return {read(source.get(), nullptr, no_password, nullptr), Free};
}

absl::StatusOr<grpc_server_credentials*> NewTlsCredentials(const ServerOptions& options) {
  MANYRUN_LET(chain, ReadWholeFile(options.tls_cert));
  MANYRUN_LET(key, ReadWholeFile(options.tls_key));
  const auto parsed_chain = ReadPem<X509, X509_free>(chain, PEM_read_bio_X509);
  const auto parsed_key = ReadPem<EVP_PKEY, EVP_PKEY_free>(key, PEM_read_bio_PrivateKey);
  if (parsed_chain == nullptr) {
    return absl::InvalidArgumentError(options.tls_cert + " holds no certificate in PEM form");
  }
  if (parsed_key == nullptr) {
    return absl::InvalidArgumentError(options.tls_key +
                                      " holds no unencrypted private key in PEM form");
  }
  if (X509_check_private_key(parsed_chain.get(), parsed_key.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(options.tls_key, " is not the key of the certificate ", options.tls_cert));
  }
  grpc_ssl_pem_key_cert_pair pair{.private_key = key.c_str(), .cert_chain = chain.c_str()};
  return grpc_ssl_server_credentials_create(nullptr, &pair, 1, /*force_client_auth=*/0, nullptr);
}

}  // namespace

absl::Status CheckAccess(const ServerOptions& options, const Address& address) {
  const bool tls = !options.tls_cert.empty();
  if (tls == options.tls_key.empty()) {
    return absl::InvalidArgumentError("TLS needs both --tls-cert and --tls-key");
  }
  if (tls && options.plaintext) {
    return absl::InvalidArgumentError("--plaintext and --tls-cert contradict each other");
  }
  if (options.no_auth && !address.is_loopback()) {
    return absl::InvalidArgumentError(
        absl::StrCat("--no-auth is accepted on loopback only, and not on ", address.host));
  }
  if (!address.is_loopback() && !tls && !options.plaintext) {
    return absl::InvalidArgumentError(absl::StrCat(
        "listening on ", address.host,
        " needs TLS (--tls-cert and --tls-key), or --plaintext if a proxy or a private network "
        "provides the protection"));
  }
  if (!options.no_auth && options.token.empty() && options.data.empty()) {
    return absl::InvalidArgumentError(
        "a server with no data folder has no token; set MANYRUN_TOKEN, or give --no-auth");
  }
  return absl::OkStatus();
}

std::optional<std::string> BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  const std::string text(authorization);
  if (!absl::StartsWithIgnoreCase(text, kScheme)) return std::nullopt;
  return text.substr(kScheme.size());
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> NewCredentials(
    const ServerOptions& options, TokenStore& tokens) {
  MANYRUN_LET(core, options.tls_cert.empty() ? grpc_insecure_server_credentials_create()
                                             : NewTlsCredentials(options));
  if (!options.no_auth) {
    grpc_server_credentials_set_auth_metadata_processor(core,
                                                        {.process = CheckToken, .state = &tokens});
  }
  return std::make_shared<CoreCredentials>(core);
}

}  // namespace manyrun::server

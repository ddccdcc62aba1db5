// Access control: TLS and bearer tokens.

#ifndef MANYRUN_SERVER_TRANSPORT_ACCESS_H_
#define MANYRUN_SERVER_TRANSPORT_ACCESS_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/base/server_options.h"
#include "server/transport/address.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace manyrun::server {

class TokenStore;

// Fails if the options contradict each other, or would leave `address` unprotected.
absl::Status CheckAccess(const ServerOptions& options, const Address& address);

// The token in the value of an `authorization` header, if it has one.
std::optional<std::string> BearerToken(std::string_view authorization);

// Credentials that use TLS if the options ask for it. A call to any service except health is
// refused, before its request is read, unless `tokens` accepts it. `tokens` must outlive them.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> NewCredentials(
    const ServerOptions& options, TokenStore& tokens);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_ACCESS_H_

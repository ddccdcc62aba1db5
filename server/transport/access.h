// Access control: TLS and bearer tokens.

#ifndef MANYRUN_SERVER_TRANSPORT_ACCESS_H_
#define MANYRUN_SERVER_TRANSPORT_ACCESS_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/base/server_options.h"
#include "server/transport/address.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace manyrun::server {

// Fails if the options contradict each other, or would leave `address` unprotected.
absl::Status CheckAccess(const ServerOptions& options, const Address& address);

// Credentials that use TLS if the options ask for it. With a `token`, a call to any service except
// health is refused, before its request is read, unless it carries that token.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> NewCredentials(
    const ServerOptions& options, const std::optional<std::string>& token);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_ACCESS_H_

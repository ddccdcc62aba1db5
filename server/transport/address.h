// An address to listen on.

#ifndef MANYRUN_SERVER_TRANSPORT_ADDRESS_H_
#define MANYRUN_SERVER_TRANSPORT_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"

namespace manyrun::server {

// The host is always numeric, so that name resolution cannot change which interface is exposed.
struct Address {
  // Parses HOST:PORT.
  static absl::StatusOr<Address> Parse(const std::string& text);

  // Tries to bind the address, and says why it cannot. gRPC only logs the cause of such a failure.
  absl::Status CheckBindable() const;

  bool is_loopback() const;
  // The address for a local client to connect to: loopback replaces a wildcard host.
  Address Dialable() const;
  std::string ToString() const;
  std::string BareHost() const;  // The host, without the brackets of IPv6.

  std::string host;  // "127.0.0.1" or "[::1]".
  int port = 0;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_ADDRESS_H_

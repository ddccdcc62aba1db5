#ifndef MANYRUN_SERVER_TRANSPORT_ADDRESS_H_
#define MANYRUN_SERVER_TRANSPORT_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"

namespace manyrun::server {

// Where to listen. The host is numeric, so that no resolver has a say in it.
struct Address {
  // Takes HOST:PORT.
  static absl::StatusOr<Address> Parse(const std::string& text);

  // gRPC logs the cause of a failure to bind, but does not return it. This does.
  absl::Status CheckBindable() const;

  bool is_loopback() const;
  // The same, but with loopback in place of a host that stands for every interface.
  Address Dialable() const;
  std::string ToString() const;
  std::string BareHost() const;  // With no brackets.

  std::string host;  // "127.0.0.1" or "[::1]".
  int port = 0;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_TRANSPORT_ADDRESS_H_

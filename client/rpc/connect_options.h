#ifndef MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_
#define MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_

#include <chrono>
#include <string>

namespace manyrun::client {

// How to reach a server, and be let in.
struct ConnectOptions {
  enum class Security {
    kAuto,  // TLS unless the address is a loopback one, so that no token crosses a network bare.
    kTls,
    kPlaintext,
  };

  // HOST:PORT. If empty, wherever the server that holds `data` listens.
  std::string address;
  // If empty, the one stored in `data`, which is sent only to the server that holds that folder.
  std::string token;
  std::string data;

  Security security = Security::kAuto;
  std::string tls_ca;    // The path of a PEM file, to trust in place of the system's authorities.
  std::string tls_name;  // What the certificate calls the server, if not the address's host.

  // How long to go on trying a server that was reached, and has been lost.
  std::chrono::duration<double> patience = std::chrono::minutes(5);
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_

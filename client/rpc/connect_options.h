#ifndef MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_
#define MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_

#include <chrono>
#include <string>

namespace manyrun::client {

// A server's address, token and TLS settings.
struct ConnectOptions {
  enum class Security {
    kAuto,  // TLS unless the address is loopback, so that a token is never sent in the clear.
    kTls,
    kPlaintext,
  };

  // HOST:PORT. If empty, wherever the server that holds `data` listens.
  std::string address;
  // If empty, the token stored in `data` is used. That one is sent only to the server that holds
  // the folder.
  std::string token;
  std::string data;

  Security security = Security::kAuto;
  std::string tls_ca;    // The path of a PEM file, to trust in place of the system's authorities.
  std::string tls_name;  // What the certificate calls the server, if not the address's host.

  // How long to keep retrying after losing a server that had been reached.
  std::chrono::duration<double> patience = std::chrono::minutes(5);
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_CONNECT_OPTIONS_H_

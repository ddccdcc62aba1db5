// Reads and writes a connection, with or without TLS, and never waits past a deadline.

#ifndef MANYRUN_CLIENT_WEB_HTTP_BYTE_STREAM_H_
#define MANYRUN_CLIENT_WEB_HTTP_BYTE_STREAM_H_

#include <openssl/types.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace manyrun::client {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Both are paths of PEM files.
absl::StatusOr<TlsContext> LoadTlsContext(const std::string& certificates, const std::string& key);

class ByteStream {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  // `socket` must not block. `tls` may be null; its handshake is part of the first read.
  ByteStream(int socket, const TlsContext& tls);

  // Returns how many bytes it read, or 0 at the end of the stream, an error or the deadline.
  size_t ReadSome(std::span<char> bytes, Deadline deadline);
  // Fails if the client takes none of the bytes for as long as `patience`.
  bool WriteAll(std::string_view bytes, std::chrono::seconds patience);

  // Ends the output, and discards input until that ends too. Closing with unread input would reset
  // the connection, and the client could lose the response.
  void Finish(Deadline deadline);

 private:
  // Repeats `attempt` until it moves some bytes. Without TLS, it is `event` that it waits for.
  template <typename Attempt>
  size_t Transfer(const Attempt& attempt, short event, Deadline deadline);

  const int socket_;
  const bool needs_tls_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  bool has_failed_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_HTTP_BYTE_STREAM_H_

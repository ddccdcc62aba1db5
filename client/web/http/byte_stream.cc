#include "client/web/http/byte_stream.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace manyrun::client {
namespace {

constexpr size_t kLargestTransfer = size_t{1} << 20;

// False once the deadline has passed.
bool AwaitSocket(int socket, short event, ByteStream::Deadline deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd watched{socket, event};
  return left.count() > 0 && poll(&watched, 1, static_cast<int>(left.count())) != 0;
}

}  // namespace

absl::StatusOr<TlsContext> LoadTlsContext(const std::string& certificates, const std::string& key) {
  TlsContext tls(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (tls == nullptr || SSL_CTX_set_min_proto_version(tls.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_use_certificate_chain_file(tls.get(), certificates.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(tls.get(), key.c_str(), SSL_FILETYPE_PEM) != 1) {
    const char* const cause = ERR_reason_error_string(ERR_get_error());
    return absl::InvalidArgumentError(fmt::format("cannot use {} and {} for the page's TLS: {}",
                                                  certificates, key, cause ? cause : "no reason"));
  }
  SSL_CTX_set_options(tls.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(tls.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  return tls;
}

ByteStream::ByteStream(int socket, const TlsContext& tls)
    : socket_(socket),
      needs_tls_(tls != nullptr),
      tls_(needs_tls_ ? SSL_new(tls.get()) : nullptr, SSL_free) {
  if (!needs_tls_) return;
  has_failed_ = tls_ == nullptr || SSL_set_fd(tls_.get(), socket) != 1;
  if (!has_failed_) SSL_set_accept_state(tls_.get());
}

template <typename Attempt>
size_t ByteStream::Transfer(const Attempt& attempt, short event, Deadline deadline) {
  while (!has_failed_ && std::chrono::steady_clock::now() < deadline) {
    if (needs_tls_) ERR_clear_error();
    const auto count = static_cast<int>(attempt());
    if (count > 0) return count;
    if (needs_tls_) {
      const int error = SSL_get_error(tls_.get(), count);
      has_failed_ = error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE;
      event = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      break;
    }
    if (!has_failed_ && !AwaitSocket(socket_, event, deadline)) break;
  }
  return 0;
}

size_t ByteStream::ReadSome(std::span<char> bytes, Deadline deadline) {
  const auto size = static_cast<int>(std::min(bytes.size(), kLargestTransfer));
  const auto attempt = [&] {
    return needs_tls_ ? SSL_read(tls_.get(), bytes.data(), size)
                      : recv(socket_, bytes.data(), size, 0);
  };
  return Transfer(attempt, POLLIN, deadline);
}

bool ByteStream::WriteAll(std::string_view bytes, std::chrono::seconds patience) {
  const auto attempt = [&] {
    const auto size = static_cast<int>(std::min(bytes.size(), kLargestTransfer));
    return needs_tls_ ? SSL_write(tls_.get(), bytes.data(), size)
                      : send(socket_, bytes.data(), size, MSG_NOSIGNAL);
  };
  while (!bytes.empty() && !has_failed_) {
    const size_t count = Transfer(attempt, POLLOUT, std::chrono::steady_clock::now() + patience);
    has_failed_ = count == 0;
    bytes.remove_prefix(count);
  }
  return !has_failed_;
}

void ByteStream::Finish(Deadline deadline) {
  if (has_failed_) return;
  if (needs_tls_) SSL_shutdown(tls_.get());
  shutdown(socket_, SHUT_WR);
  std::array<char, 1 << 16> unwanted{};
  while (AwaitSocket(socket_, POLLIN, deadline) &&
         recv(socket_, unwanted.data(), unwanted.size(), 0) > 0) {
  }
}

}  // namespace manyrun::client

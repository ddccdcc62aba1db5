// This uses libevent because the HTTP server that comes with prometheus-cpp has no IPv6 on Debian.

#include "server/transport/http_page.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/thread.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>
#include <new>
#include <thread>
#include <utility>

#include "proto/status_macros.h"

namespace manyrun::server {
namespace {

constexpr int kLargestRequestBytes = 16 << 10;
constexpr int kSecondsToWaitForClient = 30;

class HttpPageServer {
 public:
  explicit HttpPageServer(HttpPage page) : page_(std::move(page)) {}

  ~HttpPageServer() {
    if (thread_.joinable()) event_base_loopexit(base_.get(), nullptr);
  }

  absl::Status Start(Address& address) {
    absl::Status failure = absl::InvalidArgumentError("cannot listen on " + address.ToString());
    evthread_use_pthreads();
    base_.reset(event_base_new());
    if (base_ != nullptr) http_.reset(evhttp_new(base_.get()));
    if (http_ == nullptr) return failure;
    evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_max_headers_size(http_.get(), kLargestRequestBytes);
    evhttp_set_max_body_size(http_.get(), kLargestRequestBytes);
    evhttp_set_timeout(http_.get(), kSecondsToWaitForClient);
    evhttp_set_cb(http_.get(), page_.path.c_str(), Answer, &page_);

    evhttp_bound_socket* const listener =
        evhttp_bind_socket_with_handle(http_.get(), address.BareHost().c_str(), address.port);
    if (listener == nullptr) return failure;
    sockaddr_in6 bound{};  // The port has the same offset in sockaddr_in.
    socklen_t size = sizeof bound;
    getsockname(evhttp_bound_socket_get_fd(listener), reinterpret_cast<sockaddr*>(&bound), &size);
    address.port = ntohs(bound.sin6_port);
    thread_ = std::jthread([this] { Serve(); });
    return absl::OkStatus();
  }

 private:
  void Serve() {
    // Blocks SIGPIPE, which would end the process when a client disconnects.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    event_base_dispatch(base_.get());
  }

  static void Answer(evhttp_request* request, void* context) try {
    const HttpPage& page = *static_cast<const HttpPage*>(context);
    const std::string text = page.text();
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      page.content_type.c_str());
    evbuffer_add(evhttp_request_get_output_buffer(request), text.data(), text.size());
    evhttp_send_reply(request, HTTP_OK, "OK", nullptr);
  } catch (const std::bad_alloc&) {
    evhttp_send_error(request, HTTP_SERVUNAVAIL, nullptr);
  }

  HttpPage page_;
  std::unique_ptr<event_base, decltype(&event_base_free)> base_{nullptr, event_base_free};
  std::unique_ptr<evhttp, decltype(&evhttp_free)> http_{nullptr, evhttp_free};
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<void>> ServeHttpPage(Address& address, HttpPage page) {
  MANYRUN_RETURN_IF_ERROR(address.CheckBindable());
  auto server = std::make_shared<HttpPageServer>(std::move(page));
  MANYRUN_RETURN_IF_ERROR(server->Start(address));
  return server;
}

}  // namespace manyrun::server

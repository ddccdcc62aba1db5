#include "client/web/http/listener.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

namespace manyrun::client {
namespace {

// When the process is out of descriptors, accepting again at once would spin.
constexpr std::chrono::milliseconds kPauseAfterFailedAccept(20);
// httplib's regular expression for the longest header of a form takes 4 MB. The default size
// follows `ulimit -s`, and is only 2 MB if that is unlimited.
constexpr size_t kStackBytes = size_t{8} << 20;

bool TurnOn(const OwnedDescriptor& socket, int level, int option) {
  const int on = 1;
  return setsockopt(socket.get(), level, option, &on, sizeof on) == 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Bind(const std::string& host, int port) {
  const auto cannot_listen = [&](const std::string& cause) {
    return absl::InvalidArgumentError(fmt::format("cannot listen on {}:{}: {}", host, port, cause));
  };
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    return cannot_listen(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address(found, freeaddrinfo);
  OwnedDescriptor wakeup(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  OwnedDescriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!wakeup.is_open() || !socket.is_open() || !TurnOn(socket, SOL_SOCKET, SO_REUSEADDR) ||
      bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0) {
    return cannot_listen(errno == EADDRINUSE
                             ? "the port is already in use; choose another, or 0 for any free one"
                             : std::generic_category().message(errno));
  }
  const int bound = LocalNameOf(socket.get()).port;
  return std::unique_ptr<Listener>(new Listener(std::move(socket), std::move(wakeup), bound));
}

Listener::Listener(OwnedDescriptor socket, OwnedDescriptor wakeup, int port)
    : socket_(std::move(socket)), wakeup_(std::move(wakeup)), port_(port) {}

Listener::~Listener() {
  thread_.request_stop();
  Wake();
}

void Listener::Start(std::function<void(Peer&)> serve) {
  serve_ = std::move(serve);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void Listener::Wake() const { eventfd_write(wakeup_.get(), 1); }

Listener::Session::~Session() {
  if (thread) pthread_join(*thread, nullptr);
}

bool Listener::Session::Start() {
  const auto serve = [](void* self) -> void* {
    Session& session = *static_cast<Session*>(self);
    session.listener.serve_(session.peer);
    session.has_ended = true;
    session.listener.Wake();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  if (pthread_t started{}; pthread_create(&started, &attributes, serve, this) == 0)
    thread = started;
  pthread_attr_destroy(&attributes);
  return thread.has_value();
}

void Listener::Session::Close() {
  is_closed = true;
  shutdown(peer.socket.get(), SHUT_RDWR);
  peer.stop.request_stop();
}

void Listener::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sessions_.remove_if([](const Session& session) { return session.has_ended.load(); });
    std::vector<pollfd> watched = {{socket_.get(), POLLIN}, {wakeup_.get(), POLLIN}};
    for (const Session& session : sessions_) {
      const Peer& peer = session.peer;
      watched.push_back({peer.stop.stop_requested() ? -1 : peer.socket.get(), POLLRDHUP});
    }
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    eventfd_t wakings = 0;
    eventfd_read(wakeup_.get(), &wakings);
    for (size_t i = 2; Session & session : sessions_) {
      if (watched[i++].revents != 0) session.peer.stop.request_stop();
    }
    if (watched[0].revents != 0) Accept();
  }
  for (Session& session : sessions_) session.Close();
  sessions_.clear();
}

void Listener::Accept() {
  OwnedDescriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket.is_open()) {
    if (errno != EAGAIN && errno != ECONNABORTED)
      std::this_thread::sleep_for(kPauseAfterFailedAccept);
    return;
  }
  // Nagle's algorithm would hold back a body for 40 ms, until its head was acknowledged.
  TurnOn(socket, IPPROTO_TCP, TCP_NODELAY);
  // This finds a client that vanished while it waited for an experiment.
  TurnOn(socket, SOL_SOCKET, SO_KEEPALIVE);
  MakeRoom();
  Session& session = sessions_.emplace_back(*this);
  session.peer.socket = std::move(socket);
  if (!session.Start()) sessions_.pop_back();
}

void Listener::MakeRoom() {
  size_t open = 0;
  Session* oldest = nullptr;
  for (Session& session : sessions_) {
    if (session.is_closed) continue;
    ++open;
    if (oldest == nullptr ||
        session.peer.unprotected_since.load() < oldest->peer.unprotected_since.load()) {
      oldest = &session;
    }
  }
  if (open >= kMaxConnections) oldest->Close();
}

SocketName LocalNameOf(int socket) {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getsockname(socket, address, &size) != 0 ||
      getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return {};
  }
  // A socket that listens on [::] also takes IPv4, whose addresses it shows as ::ffff:1.2.3.4.
  const std::string text = host.data();
  const bool is_v4 = text.find('.') != std::string::npos;
  return {is_v4 ? text.substr(text.rfind(':') + 1) : "[" + text + "]", std::atoi(port.data())};
}

}  // namespace manyrun::client

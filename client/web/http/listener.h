// Accepts TCP connections, and serves each on a thread of its own.
//
// One thread accepts, and also notices when a client hangs up, so that its work can stop. When
// there are too many connections, it closes the one that has been unprotected for longest. So idle,
// slow and anonymous clients cannot keep out others.

#ifndef MANYRUN_CLIENT_WEB_HTTP_LISTENER_H_
#define MANYRUN_CLIENT_WEB_HTTP_LISTENER_H_

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "client/web/http/descriptor.h"

namespace manyrun::client {

// Handlers must protect fewer than this at once.
inline constexpr size_t kMaxConnections = 384;

// One accepted connection.
struct Peer {
  using Clock = std::chrono::steady_clock;

  void Protect() { unprotected_since = Clock::time_point::max(); }
  void Unprotect() { unprotected_since = Clock::now(); }

  OwnedDescriptor socket;  // It does not block.
  std::stop_source stop;
  std::atomic<Clock::time_point> unprotected_since = Clock::now();
};

class Listener {
 public:
  // `host` is numeric, and in brackets if it is IPv6. Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const std::string& host, int port);

  // Closes every connection, and waits for their threads.
  ~Listener();

  int port() const { return port_; }
  void Start(std::function<void(Peer&)> serve);

 private:
  struct Session {
    explicit Session(Listener& owner) : listener(owner) {}
    ~Session();  // Waits for the thread.

    // False if the system has no thread for it.
    bool Start();
    void Close();

    Listener& listener;
    Peer peer;
    bool is_closed = false;
    std::atomic<bool> has_ended = false;
    std::optional<pthread_t> thread;
  };

  Listener(OwnedDescriptor socket, OwnedDescriptor wakeup, int port);

  void Run(const std::stop_token& stop);
  void Accept();
  void MakeRoom();
  void Wake() const;

  const OwnedDescriptor socket_;
  const OwnedDescriptor wakeup_;
  const int port_;
  std::function<void(Peer&)> serve_;
  std::list<Session> sessions_;  // Only `thread_` uses the list.
  std::jthread thread_;
};

// The numeric address of this end of a socket, as a URL has it.
struct SocketName {
  std::string host;
  int port = 0;
};
SocketName LocalNameOf(int socket);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_HTTP_LISTENER_H_

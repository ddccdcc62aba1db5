// How a server is configured. Programs get these through server/server.h.

#ifndef MANYRUN_SERVER_BASE_SERVER_OPTIONS_H_
#define MANYRUN_SERVER_BASE_SERVER_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace manyrun {

// When a call exceeds one of these, it ends with RESOURCE_EXHAUSTED and a message that names the
// limit as a flag: `max_streams` is "--max-streams". Each must be at least 1, unless its comment
// says otherwise.
struct ServerLimits {
  static constexpr int64_t kMostRequestMb = 900;  // An SQLite value is at most 1 GB.

  int64_t max_request_mb = 64;
  int64_t max_scenarios = 100'000;            // In one experiment.
  int64_t max_stored_outcomes = 100'000'000;  // In one experiment.
  // Stored experiments that share the threads. Others queue. As many unstored ones may run beside
  // them, so that a preview never waits in the queue.
  int64_t max_running = 64;
  int64_t max_queued = 10'000;  // May be 0.
  int64_t max_streams = 1'000;  // Open at once. Short calls have a limit as high.
  // The limit for the whole process. 0 means three quarters of what the machine or container has.
  int64_t max_memory_mb = 0;
};

struct ServerOptions {
  // HOST:PORT, with a numeric host or "localhost"; port 0 picks a free one. If empty, the server is
  // embedded: it opens no socket, and only InProcessChannel() reaches it, with no token.
  std::string listen;
  // How many replications run at once, over all experiments. 0 means one for each core that the
  // process may use, within its container's CPU quota.
  int threads = 0;
  // Paths of shared libraries whose C++ models specs may name with `native`.
  std::vector<std::string> plugins;
  // If false, replications run only where borrowers take them: see manyrun.v1.ClusterService.
  bool local_work = true;

  // The data folder, which is made if it is missing. If empty, nothing is stored.
  std::string data;
  // Opens only the folder's named tokens, and leaves its experiments untouched.
  bool tokens_only = false;

  // The server's own bearer token, which is an admin's. If empty, it is the token in the data
  // folder, which the first start generates. Every call but a health check needs it or a named one.
  std::string token;
  bool no_auth = false;  // Requires no token. Allowed on loopback only.
  // Paths of PEM files: give both or neither. Any address but loopback needs these or `plaintext`.
  std::string tls_cert;
  std::string tls_key;
  bool plaintext = false;

  ServerLimits limits;
  // HOST:PORT at which to serve Prometheus's /metrics. If empty, they are not served.
  std::string metrics_listen;
  // A file descriptor that gets the log, as a JSON object on each line. If negative, no log.
  int log_fd = -1;
};

}  // namespace manyrun

#endif  // MANYRUN_SERVER_BASE_SERVER_OPTIONS_H_

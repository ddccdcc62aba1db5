// The server's structured log.

#ifndef MANYRUN_SERVER_BASE_LOG_H_
#define MANYRUN_SERVER_BASE_LOG_H_

#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace manyrun::server {

// Writes one JSON object per line, so that text from a user cannot end a line or add a field. If
// the reader stalls, lines are dropped and counted instead of blocking the server. Thread-safe.
class Log {
 public:
  using Fields =
      std::initializer_list<std::pair<std::string_view, std::variant<std::string, int64_t>>>;

  // Writes nothing if `fd` is negative.
  explicit Log(int fd) : fd_(fd) {}

  void Info(std::string_view event, Fields fields = {}) { Write("info", event, fields); }
  void Error(std::string_view event, Fields fields) { Write("error", event, fields); }

 private:
  void Write(std::string_view level, std::string_view event, Fields fields);

  const int fd_;
  std::mutex mutex_;
  int64_t lost_lines_ = 0;  // Dropped since the last line that was written.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_LOG_H_

#include "server/base/log.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <poll.h>
#include <unistd.h>

#include "absl/time/clock.h"
#include "server/base/valid_utf8.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxFieldBytes = 500;

std::string JsonOf(int64_t number) { return std::to_string(number); }

std::string JsonOf(const std::string& text) {
  google::protobuf::StringValue value;
  value.set_value(Abridge(text, kMaxFieldBytes));
  std::string json;
  return google::protobuf::util::MessageToJsonString(value, &json).ok() ? json : "null";
}

}  // namespace

void Log::Write(std::string_view level, std::string_view event, Fields fields) {
  if (fd_ < 0) return;
  std::string line = fmt::format(
      R"({{"time":"{}","level":"{}","event":"{}")",
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()), level, event);
  for (const auto& [name, value] : fields) {
    line += fmt::format(R"(,"{}":{})", name,
                        std::visit([](const auto& x) { return JsonOf(x); }, value));
  }
  const std::lock_guard lock(mutex_);
  line += lost_lines_ > 0 ? fmt::format(",\"lost_lines\":{}}}\n", lost_lines_) : "}\n";
  pollfd reader{.fd = fd_, .events = POLLOUT};
  const bool written = poll(&reader, 1, 0) == 1 && reader.revents == POLLOUT &&
                       write(fd_, line.data(), line.size()) > 0;
  lost_lines_ = written ? 0 : lost_lines_ + 1;
}

}  // namespace manyrun::server

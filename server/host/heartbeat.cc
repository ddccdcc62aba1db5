#include "server/host/heartbeat.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <tuple>
#include <utility>

#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/host/system_info.h"

namespace manyrun::server {
namespace {

// A model can fill at most a few tens of megabytes in this time.
constexpr std::chrono::milliseconds kSamplingInterval(20);

std::optional<Heartbeat> ParseHeartbeat(const std::string& text) {
  std::istringstream words(text);
  Heartbeat heartbeat;
  int32_t seconds = 0;
  if (!(words >> heartbeat.held_much_memory >> seconds)) return std::nullopt;
  heartbeat.lifetime = std::chrono::seconds(seconds);
  words >> heartbeat.isolated_id;
  return heartbeat;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HeartbeatFile>> HeartbeatFile::Open(
    const std::filesystem::path& path) {
  MANYRUN_LET(file, File::OpenPrivate(path));
  MANYRUN_LET(text, ReadWholeFile(path));
  fcntl(file.fd(), F_SETFL, 0);  // Clears O_APPEND: each record overwrites the last.
  std::unique_ptr<HeartbeatFile> heartbeat_file(new HeartbeatFile());
  heartbeat_file->file_ = std::move(file);
  heartbeat_file->last_crash_ = ParseHeartbeat(text);
  return heartbeat_file;
}

void HeartbeatFile::Start() {
  const std::lock_guard lock(mutex_);
  is_recording_ = true;
  Write();
  sampler_ = std::jthread(
      [this, at_start = ResidentMemory()](const std::stop_token& stop) { Sample(at_start, stop); });
}

void HeartbeatFile::SetIsolated(const std::string& id) {
  const std::lock_guard lock(mutex_);
  heartbeat_.isolated_id = id;
  Write();
}

void HeartbeatFile::Stop() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_recording_, false)) std::ignore = ftruncate(file_.fd(), 0);
}

void HeartbeatFile::Sample(int64_t memory_at_start, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const int64_t much = memory_at_start + std::min(64 * kMegabyte, AvailableMemory() / 8);
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, stop, kSamplingInterval, [&] { return stop.stop_requested(); })) {
    const Heartbeat before = heartbeat_;
    heartbeat_.held_much_memory = ResidentMemory() > much;
    while (start + heartbeat_.lifetime < std::chrono::steady_clock::now()) heartbeat_.lifetime *= 2;
    if (heartbeat_ != before) Write();
  }
}

// Records have a fixed length, so that a single write replaces the previous one.
void HeartbeatFile::Write() {
  if (!is_recording_) return;
  const std::string line = fmt::format("{:d} {:10} {:32}\n", heartbeat_.held_much_memory,
                                       heartbeat_.lifetime.count(), heartbeat_.isolated_id);
  std::ignore = pwrite(file_.fd(), line.data(), line.size(), 0);
}

}  // namespace manyrun::server

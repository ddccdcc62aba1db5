#include "server/vitals.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <tuple>
#include <utility>

#include "proto/status_macros.h"
#include "server/limits.h"
#include "server/resources.h"

namespace manyrun::server {
namespace {

// A model touches a few tens of megabytes at most in this time.
constexpr std::chrono::milliseconds kSamplingInterval(20);

std::optional<Vitals> ParseVitals(const std::string& text) {
  std::istringstream words(text);
  Vitals vitals;
  int32_t seconds = 0;
  if (!(words >> vitals.held_much_memory >> seconds)) return std::nullopt;
  vitals.lifetime = std::chrono::seconds(seconds);
  words >> vitals.isolated_id;
  return vitals;
}

}  // namespace

absl::StatusOr<std::unique_ptr<VitalsRecorder>> VitalsRecorder::Open(
    const std::filesystem::path& path) {
  MANYRUN_LET(file, File::OpenPrivate(path));
  MANYRUN_LET(text, ReadWholeFile(path));
  fcntl(file.fd(), F_SETFL, 0);  // Each record replaces the last, so it must not append.
  std::unique_ptr<VitalsRecorder> recorder(new VitalsRecorder());
  recorder->file_ = std::move(file);
  recorder->last_death_ = ParseVitals(text);
  return recorder;
}

void VitalsRecorder::Start() {
  const std::lock_guard lock(mutex_);
  is_recording_ = true;
  Write();
  sampler_ = std::jthread(
      [this, at_start = ResidentMemory()](const std::stop_token& stop) { Sample(at_start, stop); });
}

void VitalsRecorder::SetIsolated(const std::string& id) {
  const std::lock_guard lock(mutex_);
  vitals_.isolated_id = id;
  Write();
}

void VitalsRecorder::Stop() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_recording_, false)) std::ignore = ftruncate(file_.fd(), 0);
}

void VitalsRecorder::Sample(int64_t memory_at_start, const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  const int64_t much = memory_at_start + std::min(64 * kMegabyte, AvailableMemory() / 8);
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, stop, kSamplingInterval, [&] { return stop.stop_requested(); })) {
    const Vitals before = vitals_;
    vitals_.held_much_memory = ResidentMemory() > much;
    while (start + vitals_.lifetime < std::chrono::steady_clock::now()) vitals_.lifetime *= 2;
    if (vitals_ != before) Write();
  }
}

// Records are of one length, so that a single write replaces the last.
void VitalsRecorder::Write() {
  if (!is_recording_) return;
  const std::string line = fmt::format("{:d} {:10} {:32}\n", vitals_.held_much_memory,
                                       vitals_.lifetime.count(), vitals_.isolated_id);
  std::ignore = pwrite(file_.fd(), line.data(), line.size(), 0);
}

}  // namespace manyrun::server

#include "server/resources.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "engine/experiment/executor.h"

namespace manyrun::server {
namespace {

// 0 if there is no such number, as when the file is missing or says "max".
int64_t NumberIn(const std::filesystem::path& path, int index = 0) {
  std::ifstream file(path);
  int64_t number = 0;
  for (int i = 0; i <= index; ++i) file >> number;
  return file ? number : 0;
}

template <typename T>
void Tighten(std::optional<T>& limit, int64_t amount, int64_t unit = 1) {
  if (amount <= 0 || unit <= 0) return;
  const T whole = (amount - 1) / unit + 1;
  limit = std::min(limit.value_or(whole), whole);
}

void ReadGroup(const std::filesystem::path& group, const std::string& controllers, Quota& quota) {
  if (controllers.empty()) {
    Tighten(quota.cores, NumberIn(group / "cpu.max"), NumberIn(group / "cpu.max", 1));
    Tighten(quota.memory_bytes, NumberIn(group / "memory.max"));
  } else if (controllers == "memory") {
    Tighten(quota.memory_bytes, NumberIn(group / "memory.limit_in_bytes"));
  } else if (controllers == "cpu" || controllers == "cpu,cpuacct") {
    Tighten(quota.cores, NumberIn(group / "cpu.cfs_quota_us"),
            NumberIn(group / "cpu.cfs_period_us"));
  }
}

}  // namespace

Quota ReadQuota(const std::filesystem::path& root) {
  Quota quota;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:PATH. A container may have its own group mounted as the top one.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / fields[1];
    ReadGroup(group, fields[1], quota);
    for (const auto& step : std::filesystem::path(fields[2]).relative_path()) {
      ReadGroup(group /= step, fields[1], quota);
    }
  }
  return quota;
}

int AvailableCores() { return std::min(Cores(), ReadQuota().cores.value_or(kMaxThreads)); }

int64_t AvailableMemory() {
  const int64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(installed, ReadQuota().memory_bytes.value_or(installed));
}

int64_t ResidentMemory() { return NumberIn("/proc/self/statm", 1) * sysconf(_SC_PAGESIZE); }

std::optional<int64_t> AddressSpaceLeft() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<int64_t>(limit.rlim_cur) -
         NumberIn("/proc/self/statm") * sysconf(_SC_PAGESIZE);
}

void GiveWayToOtherThreads() {
  constexpr int kNiceness = 5;
  [[maybe_unused]] thread_local const int done =
      setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + kNiceness);
}

}  // namespace manyrun::server

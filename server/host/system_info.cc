#include "server/host/system_info.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "engine/experiment/executor.h"

namespace manyrun::server {
namespace {

// The number at `index` in a file, or 0 if there is none, as when the file is missing or says
// "max".
int64_t NumberIn(const std::filesystem::path& path, int index = 0) {
  std::ifstream file(path);
  int64_t number = 0;
  for (int i = 0; i <= index; ++i) file >> number;
  return file ? number : 0;
}

template <typename T>
void LowerLimit(std::optional<T>& limit, int64_t amount, int64_t unit = 1) {
  if (amount <= 0 || unit <= 0) return;
  const T whole = (amount - 1) / unit + 1;
  limit = std::min(limit.value_or(whole), whole);
}

// Tries the files of both versions. A cgroup has only those of its own version and controllers.
void ReadGroup(const std::filesystem::path& group, CgroupQuota& quota) {
  LowerLimit(quota.cores, NumberIn(group / "cpu.max"), NumberIn(group / "cpu.max", 1));
  LowerLimit(quota.cores, NumberIn(group / "cpu.cfs_quota_us"),
             NumberIn(group / "cpu.cfs_period_us"));
  LowerLimit(quota.memory_bytes, NumberIn(group / "memory.max"));
  LowerLimit(quota.memory_bytes, NumberIn(group / "memory.limit_in_bytes"));
}

// The folders under /sys/fs/cgroup where a hierarchy may be mounted. In version 1, the kernel lists
// controllers that are mounted together in any order, which need not be that of their folder's
// name.
std::set<std::string> MountsOf(const std::string& controllers) {
  if (controllers.empty()) return {""};
  std::set<std::string> mounts;
  for (const absl::string_view controller : absl::StrSplit(controllers, ',')) {
    if (controller == "memory") mounts.insert({controllers, "memory"});
    if (controller == "cpu") mounts.insert({controllers, "cpu", "cpu,cpuacct"});
  }
  return mounts;
}

}  // namespace

CgroupQuota ReadCgroupQuota(const std::filesystem::path& root) {
  CgroupQuota quota;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // NUMBER:CONTROLLERS:PATH. A container may have its own group mounted as the top one.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    for (const std::string& mount : MountsOf(fields[1])) {
      std::filesystem::path group = root / "sys/fs/cgroup" / mount;
      ReadGroup(group, quota);
      for (const auto& step : std::filesystem::path(fields[2]).relative_path()) {
        ReadGroup(group /= step, quota);
      }
    }
  }
  return quota;
}

int AvailableCores() { return std::min(Cores(), ReadCgroupQuota().cores.value_or(kMaxThreads)); }

int64_t AvailableMemory() {
  const int64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(installed, ReadCgroupQuota().memory_bytes.value_or(installed));
}

int64_t ResidentMemory() { return NumberIn("/proc/self/statm", 1) * sysconf(_SC_PAGESIZE); }

std::optional<int64_t> AddressSpaceLeft() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<int64_t>(limit.rlim_cur) -
         NumberIn("/proc/self/statm") * sysconf(_SC_PAGESIZE);
}

void LowerThreadPriority() {
  constexpr int kNiceness = 5;
  [[maybe_unused]] thread_local const int done =
      setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + kNiceness);
}

}  // namespace manyrun::server

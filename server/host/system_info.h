// What the machine, or the container, gives this process.

#ifndef MANYRUN_SERVER_HOST_SYSTEM_INFO_H_
#define MANYRUN_SERVER_HOST_SYSTEM_INFO_H_

#include <cstdint>
#include <filesystem>
#include <optional>

namespace manyrun::server {

struct CgroupQuota {
  std::optional<int> cores;  // Rounded up.
  std::optional<int64_t> memory_bytes;
};

// The tightest of the process's control groups and those above them, version 1 or 2.
CgroupQuota ReadCgroupQuota(const std::filesystem::path& root = "/");

int AvailableCores();
int64_t AvailableMemory();
int64_t ResidentMemory();
// How much more the process may map under `ulimit -v`, if that is set.
std::optional<int64_t> AddressSpaceLeft();

// From now on, this thread gives way to the process's other threads. Cheap after the first time.
void LowerThreadPriority();

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_SYSTEM_INFO_H_

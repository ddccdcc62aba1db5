// The cores and memory that the machine or container gives this process, and its threads' priority.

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

// The lowest limits among the process's cgroups and their ancestors, in cgroup version 1 or 2.
// `root` is the file system's root, which tests replace.
CgroupQuota ReadCgroupQuota(const std::filesystem::path& root = "/");

int AvailableCores();
// In bytes, like the next two.
int64_t AvailableMemory();
int64_t ResidentMemory();
// How much more the process may map under `ulimit -v`, if that is set.
std::optional<int64_t> AddressSpaceLeft();

// Makes the calling thread nicer than the process's other threads. Later calls cost next to
// nothing.
void LowerThreadPriority();

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_SYSTEM_INFO_H_

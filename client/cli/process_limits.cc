#include "client/cli/process_limits.h"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>

#include "client/cli/exit_status.h"

namespace manyrun::client {
namespace {

// With less, gRPC cannot start its threads, and aborts without a word.
constexpr rlim_t kLeastAddressSpace = rlim_t{200} << 20;
// glibc reserves 64 MB for each thread's arena, which soon leaves no room for stacks.
constexpr rlim_t kAddressSpacePerArena = rlim_t{512} << 20;
constexpr rlim_t kMostArenas = 1024;

// oneTBB has no type for it, and throws it on threads of its own.
bool IsLackOfThreads(const std::exception_ptr& thrown) try {
  if (thrown != nullptr) std::rethrow_exception(thrown);
  return false;
} catch (const std::exception& error) {
  return std::strstr(error.what(), std::strerror(EAGAIN)) != nullptr;
} catch (...) {
  return false;
}

void ExplainLackOfThreads() {
  static const std::terminate_handler usual = std::set_terminate([] {
    if (!IsLackOfThreads(std::current_exception())) usual();
    static std::atomic_flag has_spoken;
    if (has_spoken.test_and_set()) has_spoken.wait(true);  // Until the first has exited.
    std::fputs(
        "manyrun: error: the system refused another thread; lower --threads, or raise the limit on "
        "memory (ulimit -v) or on processes (ulimit -u)\n",
        stderr);
    std::_Exit(static_cast<int>(ExitStatus::kBadInput));
  });
}

}  // namespace

absl::Status AdaptToProcessLimits() {
  ExplainLackOfThreads();
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return absl::OkStatus();
  if (limit.rlim_cur < kLeastAddressSpace) {
    return absl::InvalidArgumentError(
        fmt::format("the limit on memory (ulimit -v) is {} MB, and at least {} are needed",
                    limit.rlim_cur >> 20, kLeastAddressSpace >> 20));
  }
  mallopt(M_ARENA_MAX, std::clamp<rlim_t>(limit.rlim_cur / kAddressSpacePerArena, 1, kMostArenas));
  return absl::OkStatus();
}

}  // namespace manyrun::client

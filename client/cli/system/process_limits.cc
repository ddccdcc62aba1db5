#include "client/cli/system/process_limits.h"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <latch>
#include <thread>
#include <vector>

#include "client/cli/system/exit_status.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// With less, gRPC cannot start its threads, and aborts without a word.
constexpr rlim_t kLeastAddressSpace = rlim_t{200} << 20;
// glibc reserves 64 MB for each thread's arena, which soon leaves no room for stacks.
constexpr rlim_t kAddressSpacePerArena = rlim_t{512} << 20;
constexpr rlim_t kMostArenas = 1024;

constexpr const char* kLackOfThreads =
    "the system refused another thread; lower --threads, or raise the limit on memory (ulimit -v) "
    "or on processes (ulimit -u)";

// gRPC aborts without a word if it cannot start one of its own threads. So this tries as many as it
// and the program start, with small stacks.
bool HasRoomForThreads() {
  const size_t needed = 10 + std::clamp(std::thread::hardware_concurrency(), 2U, 32U);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{1} << 20);
  std::latch all_tried(1);
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  std::vector<pthread_t> threads;
  for (pthread_t thread{};
       threads.size() < needed && pthread_create(&thread, &attributes, wait, &all_tried) == 0;) {
    threads.push_back(thread);
  }
  all_tried.count_down();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return threads.size() == needed;
}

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
    std::fprintf(stderr, "manyrun: error: %s\n", kLackOfThreads);
    std::_Exit(static_cast<int>(ExitStatus::kBadInput));
  });
}

absl::Status FitToAddressSpace() {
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

}  // namespace

absl::Status AdaptToProcessLimits() {
  ExplainLackOfThreads();
  MANYRUN_RETURN_IF_ERROR(FitToAddressSpace());
  return HasRoomForThreads() ? absl::OkStatus() : absl::InvalidArgumentError(kLackOfThreads);
}

}  // namespace manyrun::client

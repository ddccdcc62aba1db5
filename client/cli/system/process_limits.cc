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

// With less address space, gRPC cannot start its threads, and aborts with no message.
constexpr rlim_t kMinAddressSpace = rlim_t{200} << 20;
// glibc reserves 64 MB for each thread's arena, which soon leaves no room for stacks.
constexpr rlim_t kAddressSpacePerArena = rlim_t{512} << 20;
constexpr rlim_t kMaxArenas = 1024;

constexpr const char* kOutOfThreads =
    "the system refused another thread; lower --threads, or raise the limit on memory (ulimit -v) "
    "or on processes (ulimit -u)";

// gRPC aborts with no message if it cannot start a thread. To report that clearly, this first tries
// to start as many threads as gRPC and the program need, with small stacks.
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

// Whether the exception means that a thread could not be started. oneTBB has no exception type for
// that, and throws it on its own threads, where only a terminate handler sees it.
bool IsOutOfThreads(const std::exception_ptr& thrown) try {
  if (thrown != nullptr) std::rethrow_exception(thrown);
  return false;
} catch (const std::exception& error) {
  return std::strstr(error.what(), std::strerror(EAGAIN)) != nullptr;
} catch (...) {
  return false;
}

void InstallOutOfThreadsHandler() {
  static const std::terminate_handler previous = std::set_terminate([] {
    if (!IsOutOfThreads(std::current_exception())) previous();
    static std::atomic_flag has_reported;
    if (has_reported.test_and_set()) has_reported.wait(true);  // Only the first thread reports.
    std::fprintf(stderr, "manyrun: error: %s\n", kOutOfThreads);
    std::_Exit(static_cast<int>(ExitStatus::kBadInput));
  });
}

absl::Status FitToAddressSpace() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return absl::OkStatus();
  if (limit.rlim_cur < kMinAddressSpace) {
    return absl::InvalidArgumentError(
        fmt::format("the limit on memory (ulimit -v) is {} MB, and at least {} are needed",
                    limit.rlim_cur >> 20, kMinAddressSpace >> 20));
  }
  mallopt(M_ARENA_MAX, std::clamp<rlim_t>(limit.rlim_cur / kAddressSpacePerArena, 1, kMaxArenas));
  return absl::OkStatus();
}

}  // namespace

absl::Status AdaptToProcessLimits() {
  InstallOutOfThreadsHandler();
  MANYRUN_RETURN_IF_ERROR(FitToAddressSpace());
  return HasRoomForThreads() ? absl::OkStatus() : absl::InvalidArgumentError(kOutOfThreads);
}

}  // namespace manyrun::client

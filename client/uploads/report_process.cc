#include "client/uploads/report_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/input/file_source.h"
#include "client/input/source.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr std::chrono::seconds kMaxReportTime(60);
constexpr rlim_t kMaxReportMemory = rlim_t{1} << 30;
constexpr rlim_t kMaxPageBytes = rlim_t{128} << 20;
constexpr std::chrono::milliseconds kExitPollInterval(5);
constexpr int kBadInputStatus = 2;  // ExitStatus::kBadInput.

std::string PathOfDescriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

absl::Status CannotStartReport(int error) {
  return absl::UnavailableError(fmt::format("cannot start on a report: {}", std::strerror(error)));
}

// The child has none of the server's files or variables, and so none of its tokens.
absl::StatusOr<pid_t> StartReport(int input, int output, bool is_binary) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  std::string words[] = {"manyrun", "report", "-", "--format=binary"};
  char* const arguments[] = {words[0].data(), words[1].data(), words[2].data(),
                             is_binary ? words[3].data() : nullptr, nullptr};
  // It may need this one to find the libraries that the server found.
  const char* const libraries = std::getenv("LD_LIBRARY_PATH");
  std::string variable = fmt::format("LD_LIBRARY_PATH={}", libraries != nullptr ? libraries : "");
  char* const environment[] = {libraries != nullptr ? variable.data() : nullptr, nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return CannotStartReport(error);
  return child;
}

// The limit on processor time ends the child even if the server is killed.
void LimitReport(pid_t child) {
  const auto limit = [child](auto resource, rlim_t most) {
    const rlimit both = {most, most};
    prlimit(child, resource, &both, nullptr);  // It fails if the limit is lower already.
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, kMaxReportTime.count());
  limit(RLIMIT_FSIZE, kMaxPageBytes);
#ifndef __SANITIZE_ADDRESS__  // ASan maps terabytes.
  limit(RLIMIT_DATA, kMaxReportMemory);
#endif
}

// Returns its status, as waitpid gives it.
int AwaitReport(pid_t child, const std::atomic<bool>& abandoned) {
  const auto deadline = std::chrono::steady_clock::now() + kMaxReportTime;
  int status = -1;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (abandoned || std::chrono::steady_clock::now() > deadline) kill(child, SIGKILL);
    std::this_thread::sleep_for(kExitPollInterval);
  }
  return status;
}

}  // namespace

absl::StatusOr<std::string> WriteReportInChild(const v1::ReportRequest& request,
                                               const std::atomic<bool>& abandoned) {
  const std::string& saved = request.has_result() ? request.result() : request.json();
  if (saved.size() > kMaxRequestBytes) {
    return absl::ResourceExhaustedError(
        fmt::format("a result for a report may be at most {} MB", kMaxRequestBytes >> 20));
  }
  // Unlike pipes, files in memory never make either process wait for the other.
  const int input = memfd_create("result", MFD_CLOEXEC);
  const int output = memfd_create("page", MFD_CLOEXEC);
  const absl::Cleanup close_both = [&] {
    close(input);
    close(output);
  };
  if (input < 0 || output < 0) return CannotStartReport(errno);
  if (!(std::ofstream(PathOfDescriptor(input), std::ios::binary) << saved << std::flush)) {
    return CannotStartReport(errno);
  }
  MANYRUN_LET(child, StartReport(input, output, request.has_result()));
  LimitReport(child);
  const int status = AwaitReport(child, abandoned);
  if (status == 0) return FileSource::Disk().Read(PathOfDescriptor(output), kMaxPageBytes);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kBadInputStatus) {
    return absl::InvalidArgumentError("a report needs a whole result, and this is not one");
  }
  return absl::ResourceExhaustedError(fmt::format(
      "the result is damaged, or its report is past a limit: {} seconds, {} MB of memory, or a "
      "page of {} MB",
      kMaxReportTime.count(), kMaxReportMemory >> 20, kMaxPageBytes >> 20));
}

}  // namespace manyrun::client

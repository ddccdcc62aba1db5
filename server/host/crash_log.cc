#include "server/host/crash_log.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <tuple>
#include <utility>

#include "absl/strings/str_split.h"
#include "proto/status_macros.h"

namespace manyrun::server {
namespace {

// The line that this thread writes if it crashes. It is prepared in advance, because a signal
// handler cannot allocate.
struct CrashContext {
  int fd = -1;
  size_t size = 0;
  std::array<char, 64> line{};
};

CrashContext& ContextOfThisThread() {
  thread_local CrashContext context;
  return context;
}

struct sigaction& PreviousAction(int signal) {
  static std::array<struct sigaction, NSIG> actions;
  return actions[signal];
}

void RecordCrash() {
  const CrashContext& context = ContextOfThisThread();
  if (context.fd >= 0) std::ignore = write(context.fd, context.line.data(), context.size);
}

void OnFatalSignal(int signal, siginfo_t* info, void* /*ucontext*/) {
  // A signal that another process sent is not the experiment's fault.
  const bool sent = info->si_code <= 0;
  if (!sent || info->si_pid == getpid()) RecordCrash();
  sigaction(signal, &PreviousAction(signal), nullptr);
  // A hardware fault recurs when the handler returns, and so reaches the previous handler with its
  // details intact. Other signals must be raised again.
  if (sent || signal == SIGTRAP) raise(signal);
}

void InstallHandlers() {
  struct sigaction action{};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) {
    sigaction(signal, &action, &PreviousAction(signal));
  }
}

// Catches a model's call of exit(), which destroys the calling thread's thread-locals first. The
// process ends here, because running the static destructors while other threads use those objects,
// or also exit, can hang it.
struct ExitTrap {
  ~ExitTrap() {
    if (ContextOfThisThread().fd < 0) return;
    RecordCrash();
    std::_Exit(EXIT_FAILURE);
  }
};

// An alternate stack, so that the signal handler can run after a stack overflow.
class SignalStack {
 public:
  SignalStack() {
    stack_t current{};
    if (sigaltstack(nullptr, &current) != 0 || current.ss_flags != SS_DISABLE) return;
    bytes_.resize(size_t{64} << 10);
    const stack_t spare{.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
    sigaltstack(&spare, nullptr);
  }

  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (!bytes_.empty()) sigaltstack(&none, nullptr);
  }

 private:
  std::vector<char> bytes_;
};

}  // namespace

CrashLog::Scope::Scope(const CrashLog* crash_log, const std::string& id) {
  if (crash_log == nullptr) return;
  thread_local const SignalStack signal_stack;
  thread_local const ExitTrap exit_trap;
  CrashContext& context = ContextOfThisThread();
  context.size = id.copy(context.line.data(), context.line.size() - 1);
  context.line[context.size++] = '\n';
  context.fd = crash_log->file_.fd();
}

CrashLog::Scope::~Scope() { ContextOfThisThread().fd = -1; }

absl::StatusOr<CrashLog> CrashLog::Open(const std::filesystem::path& path) {
  MANYRUN_LET(file, File::OpenPrivate(path));
  MANYRUN_LET(text, ReadWholeFile(path));
  static std::once_flag installed;
  std::call_once(installed, InstallHandlers);
  CrashLog crash_log;
  crash_log.file_ = std::move(file);
  crash_log.crashed_ids_ = absl::StrSplit(text, '\n', absl::SkipEmpty());
  return crash_log;
}

void CrashLog::Clear() {
  crashed_ids_.clear();
  std::ignore = ftruncate(file_.fd(), 0);
}

}  // namespace manyrun::server

#include "client/cli/system/interrupts.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "client/cli/system/exit_status.h"

namespace manyrun::client {
namespace {

// Signals closer together than this count as one, because `timeout` and some other wrappers signal
// both a process and its group.
constexpr std::chrono::milliseconds kDebounceTime(50);
constexpr std::chrono::seconds kShutdownTimeout(4);

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

Interrupts::Interrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::thread(&Interrupts::Listen, this);
}

Interrupts::~Interrupts() {
  closing_ = true;
  pthread_kill(listener_.native_handle(), SIGINT);
  listener_.join();
}

void Interrupts::WaitForFirst() const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, first(), [] { return false; });
}

void Interrupts::Listen() {
  const sigset_t signals = StopSignals();
  std::chrono::steady_clock::time_point first_time;
  for (int signal = 0; sigwait(&signals, &signal) == 0 && !closing_;) {
    const auto now = std::chrono::steady_clock::now();
    if (!first_.stop_requested()) {
      was_keyboard_ = signal == SIGINT;
      first_.request_stop();
      first_time = now;
    } else if (now - first_time > kDebounceTime) {
      second_.request_stop();
      std::_Exit(static_cast<int>(ExitStatus::kInterrupted));
    }
  }
}

void ExitSoon() {
  std::thread([] {
    std::this_thread::sleep_for(kShutdownTimeout);
    std::_Exit(static_cast<int>(ExitStatus::kDone));
  }).detach();
}

}  // namespace manyrun::client

#ifndef MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_

#include <atomic>
#include <stop_token>
#include <thread>

namespace manyrun::client {

// Turns SIGINT and SIGTERM into stop requests, and SIGPIPE and SIGXFSZ into write errors. Construct
// it before starting any other thread, so that all threads inherit the blocked signals.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  // A stop is requested here at the first signal.
  std::stop_token first() const { return first_.get_token(); }
  // A stop is requested here at the second signal. The process exits once the callbacks have run.
  std::stop_token second() const { return second_.get_token(); }

  // Whether the first signal was SIGINT, as from Ctrl-C.
  bool was_keyboard() const { return was_keyboard_; }

  void WaitForFirst() const;

 private:
  void Listen();

  std::stop_source first_;
  std::stop_source second_;
  std::atomic<bool> was_keyboard_ = false;
  std::atomic<bool> closing_ = false;
  std::thread listener_;
};

// Makes the process exit within a few seconds, even if it is still shutting down: a plugin's model
// may never return. Exiting at any moment leaves the store consistent.
void ExitSoon();

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_

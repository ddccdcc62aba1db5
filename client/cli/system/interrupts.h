#ifndef MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_
#define MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_

#include <atomic>
#include <stop_token>
#include <thread>

namespace manyrun::client {

// Turns SIGINT and SIGTERM into stop requests, and a closed pipe or a limit on a file's size into
// an error of the write. Make it before any other thread: they inherit the blocked signals.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  // Stops at the first signal.
  std::stop_token first() const { return first_.get_token(); }
  // Stops at the second, and the process exits as soon as its callbacks have run.
  std::stop_token second() const { return second_.get_token(); }

  // Whether the first was SIGINT.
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

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_CLI_SYSTEM_INTERRUPTS_H_

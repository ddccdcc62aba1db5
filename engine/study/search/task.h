// A coroutine, so that a method that waits for replications can be written as plain loops.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_TASK_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_TASK_H_

#include <coroutine>
#include <utility>

namespace manyrun::search {

// Does nothing until it is started or awaited. Destroying it destroys the tasks that it awaits.
class [[nodiscard]] Task {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
  struct promise_type {
    struct Return : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> done) noexcept {
        return done.promise().caller;
      }
    };

    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() { return {}; }
    Return final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }

    std::coroutine_handle<> caller = std::noop_coroutine();
  };

  bool await_ready() const { return false; }
  // A task that never waits returns here, so a loop of them does not deepen the stack.
  bool await_suspend(std::coroutine_handle<> caller) {
    handle_.resume();
    handle_.promise().caller = caller;
    return !handle_.done();
  }
  void await_resume() {}
  // NOLINTEND(readability-identifier-naming)

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  void Start() { handle_.resume(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_TASK_H_

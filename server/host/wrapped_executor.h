// A decorator for an Executor.

#ifndef MANYRUN_SERVER_HOST_WRAPPED_EXECUTOR_H_
#define MANYRUN_SERVER_HOST_WRAPPED_EXECUTOR_H_

#include <functional>
#include <utility>

#include "engine/experiment/executor.h"

namespace manyrun::server {

// Runs tasks on another executor's threads, each inside a wrapper function. Thread-safe.
class WrappedExecutor final : public Executor {
 public:
  using Task = std::function<void()>;

  // `around` must call the task that it is given. A copy of it may still be running after this
  // executor is destroyed.
  WrappedExecutor(Executor& inner, std::function<void(const Task&)> around)
      : inner_(inner), around_(std::move(around)) {
    ShareMemory(inner.memory());
  }

  int threads() const override { return inner_.threads(); }
  void Submit(Task task) override { inner_.Submit(std::bind(around_, std::move(task))); }
  bool contended() const override { return inner_.contended(); }

 private:
  Executor& inner_;
  const std::function<void(const Task&)> around_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_HOST_WRAPPED_EXECUTOR_H_

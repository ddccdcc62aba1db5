#ifndef MANYRUN_SERVER_HOST_WRAPPED_EXECUTOR_H_
#define MANYRUN_SERVER_HOST_WRAPPED_EXECUTOR_H_

#include <functional>
#include <utility>

#include "engine/experiment/executor.h"

namespace manyrun::server {

// Another executor's threads, with something done around each task.
class WrappedExecutor final : public Executor {
 public:
  using Task = std::function<void()>;

  // `around` calls the task that it is given. It may still be running once this is gone.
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

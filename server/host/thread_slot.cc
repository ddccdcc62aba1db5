#include "server/host/thread_slot.h"

#include <memory>

namespace manyrun::server {

void ThreadSlot::Take() {
  const auto started = std::make_shared<std::promise<void>>();
  const std::future<void> start = started->get_future();
  executor_.Submit([started, over = released_.get_future().share()] {
    started->set_value();
    over.wait();
  });
  start.wait();
  slice_.emplace(executor_);
}

}  // namespace manyrun::server

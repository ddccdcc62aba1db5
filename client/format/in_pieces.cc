#include "client/format/in_pieces.h"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

namespace manyrun::client {

void WriteInPieces(int count, const std::function<std::string(int begin, int end)>& format,
                   const std::function<void(std::string_view)>& write) {
  constexpr int kItemsPerPiece = 12;
  constexpr int kFewestPieces = 8;  // That are worth starting threads for.
  const auto format_from = [&](int begin) {
    return format(begin, std::min(begin + kItemsPerPiece, count));
  };
  int next = 0;
  if (count < kFewestPieces * kItemsPerPiece) {
    for (; next < count; next += kItemsPerPiece) write(format_from(next));
    return;
  }
  const auto take = [&](tbb::flow_control& flow) {
    if (next >= count) flow.stop();
    return std::exchange(next, next + kItemsPerPiece);
  };
  using tbb::filter_mode;
  tbb::parallel_pipeline(
      2 * tbb::this_task_arena::max_concurrency(),
      tbb::make_filter<void, int>(filter_mode::serial_in_order, take) &
          tbb::make_filter<int, std::string>(filter_mode::parallel, format_from) &
          tbb::make_filter<std::string, void>(filter_mode::serial_in_order, write));
}

}  // namespace manyrun::client

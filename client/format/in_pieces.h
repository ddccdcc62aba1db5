#ifndef MANYRUN_CLIENT_FORMAT_IN_PIECES_H_
#define MANYRUN_CLIENT_FORMAT_IN_PIECES_H_

#include <functional>
#include <string>
#include <string_view>

namespace manyrun::client {

// Writes the text of `count` items, in order. `format` makes that of a range of them, and if they
// are many it is called on all cores at once. `write` is called by one thread at a time.
void WriteInPieces(int count, const std::function<std::string(int begin, int end)>& format,
                   const std::function<void(std::string_view)>& write);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_IN_PIECES_H_

#ifndef MANYRUN_CLIENT_RPC_REPLY_READER_H_
#define MANYRUN_CLIENT_RPC_REPLY_READER_H_

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <grpcpp/support/sync_stream.h>

#include <cstddef>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "proto/in_arena.h"

namespace manyrun::client {

// Reads a stream's replies, reassembling each large one from the parts into which the server split
// it.
template <typename Response>
class ReplyReader : private google::protobuf::io::CopyingInputStream {
 public:
  explicit ReplyReader(grpc::ClientReader<Response>& stream) : stream_(stream) {}

  // Null once the stream has ended, even if that is in the middle of a reply.
  absl::StatusOr<std::shared_ptr<Response>> Next() {
    if (!ReadMessage()) return nullptr;
    if (!message_->has_part()) return std::move(message_);

    std::shared_ptr<Response> whole = NewInArena<Response>();
    google::protobuf::io::CopyingInputStreamAdaptor parts(this);
    const bool has_parsed = whole->ParseFromZeroCopyStream(&parts);
    if (has_ended_) return nullptr;
    if (!has_parsed || !message_->part().last()) {
      return absl::DataLossError("the server sent a reply that cannot be read");
    }
    return whole;
  }

 private:
  bool ReadMessage() {
    taken_ = 0;
    message_ = NewInArena<Response>();
    has_ended_ = !stream_.Read(message_.get());
    return !has_ended_;
  }

  // Feeds the parser one part at a time, so that the parts are never all in memory.
  int Read(void* buffer, int size) override {
    while (taken_ == message_->part().data().size()) {
      if (message_->part().last()) return 0;
      if (!ReadMessage() || !message_->has_part()) return -1;
    }
    const size_t copied = message_->part().data().copy(static_cast<char*>(buffer), size, taken_);
    taken_ += copied;
    return copied;
  }

  grpc::ClientReader<Response>& stream_;
  std::shared_ptr<Response> message_;
  size_t taken_ = 0;  // How many bytes of the current part have been read.
  bool has_ended_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_RPC_REPLY_READER_H_

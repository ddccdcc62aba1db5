// Where a handler sends its replies, independently of gRPC.

#ifndef MANYRUN_SERVER_BASE_REPLY_STREAM_H_
#define MANYRUN_SERVER_BASE_REPLY_STREAM_H_

#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "server/base/call_context.h"

namespace manyrun::server {

// The context of a call that has exactly one reply, which its handler fills in.
template <typename Response>
struct UnaryReply : CallContext {
  Response message;
};

// The context of a call that streams its replies. A reply that is too large for one message is
// split into parts, as manyrun.v1.Part describes. Send blocks while the reader is behind
// (backpressure), and does nothing once the call is abandoned. Only the methods of CallContext are
// thread-safe.
template <typename Response>
class ReplyStream : public CallContext {
 public:
  static constexpr size_t kMaxMessageBytes = size_t{3} << 20;
  // Parts are small, so that the reader can parse one while the next is being produced.
  static constexpr size_t kPartBytes = size_t{256} << 10;

  // `write` sends one message, and returns false if the reader has disconnected.
  explicit ReplyStream(std::function<bool(const Response&)> write) : write_(std::move(write)) {}

  // A huge reply can be passed in fragments, with `last` false for all but the final one. The
  // reader gets their merge, because parsing concatenated Protobuf messages merges them.
  void Send(const Response& fragment, bool last = true) {
    if (last && !in_parts_ && unsent_.empty() && fragment.ByteSizeLong() <= kMaxMessageBytes) {
      return Write(fragment);
    }
    std::ignore = fragment.AppendToString(&unsent_);
    size_t sent = 0;
    for (; unsent_.size() - sent > (in_parts_ ? kPartBytes : kMaxMessageBytes);
         sent += kPartBytes) {
      WritePart(unsent_.substr(sent, kPartBytes), /*last=*/false);
    }
    unsent_.erase(0, sent);
    if (last) EndReply();
  }

 private:
  void EndReply() {
    Response whole;
    if (!in_parts_ && whole.ParseFromString(unsent_)) {
      Write(whole);
    } else {
      WritePart(std::move(unsent_), /*last=*/true);
    }
    unsent_ = std::string();
  }

  void WritePart(std::string data, bool last) {
    Response reply;
    reply.mutable_part()->set_data(std::move(data));
    reply.mutable_part()->set_last(last);
    in_parts_ = !last;
    Write(reply);
  }

  void Write(const Response& reply) {
    if (!abandoned() && !write_(reply)) Abandon();
  }

  std::function<bool(const Response&)> write_;
  std::string unsent_;
  bool in_parts_ = false;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_REPLY_STREAM_H_

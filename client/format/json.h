// Protobuf's JSON mapping, with the proto's field names. Protobuf's own printer takes several
// times as long, and puts maps in no fixed order.

#ifndef MANYRUN_CLIENT_FORMAT_JSON_H_
#define MANYRUN_CLIENT_FORMAT_JSON_H_

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "google/protobuf/message.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Gives `write` the message in pieces, indented, with a line for each metric. Map keys are
// sorted, and empty lists and maps are kept, so that scripts need not test for them.
void WriteJson(const google::protobuf::Message& message,
               const std::function<void(std::string_view)>& write);

// Writes the same text for a result whose scenarios come a few at a time.
class ResultJsonWriter {
 public:
  explicit ResultJsonWriter(std::function<void(std::string_view)> write)
      : write_(std::move(write)) {}

  // The first fragment also has the fields that come before the scenarios.
  void Add(const v1::Result& fragment);
  // `rest` has everything but the scenarios that were added.
  void End(const v1::Result& rest);

 private:
  std::function<void(std::string_view)> write_;
  bool has_begun_ = false;
  int added_ = 0;  // The number of scenarios written so far.
};

// A message on one line, with no newline at the end.
std::string JsonLine(const google::protobuf::Message& message);

// A string literal with no raw control character.
std::string JsonString(std::string_view text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_JSON_H_

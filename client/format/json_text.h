#ifndef MANYRUN_CLIENT_FORMAT_JSON_TEXT_H_
#define MANYRUN_CLIENT_FORMAT_JSON_TEXT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "client/text/number_format.h"

namespace manyrun::client {

// JSON that is being written. Unlike a string's, its appends are inlined.
class JsonText {
 public:
  [[gnu::always_inline]] void Add(std::string_view raw) {
    std::memcpy(Room(raw.size()), raw.data(), raw.size());
    size_ += raw.size();
  }
  // In quotes, with no raw control character.
  void AddString(std::string_view text);
  // One that is not finite becomes a string, as in protobuf's mapping.
  void AddNumber(double number);

  std::string_view view() const { return {buffer_.data(), size_}; }
  void Clear() {
    size_ = 0;
    recent_ = {};
  }
  // Leaves it empty.
  std::string Take();

 private:
  struct Digits {
    uint64_t bits = 0;
    size_t start = 0;  // In the buffer.
    size_t size = 0;
  };
  static constexpr int kRecentBits = 6;

  [[gnu::always_inline]] char* Room(size_t bytes) {
    if (buffer_.size() - size_ < bytes) [[unlikely]]
      Grow(bytes);
    return buffer_.data() + size_;
  }
  void Grow(size_t bytes);

  std::string buffer_;
  size_t size_ = 0;
  // Finding digits is slow, and a metric's quantiles and extremes are often the same numbers.
  std::array<Digits, 1 << kRecentBits> recent_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_JSON_TEXT_H_

#ifndef MANYRUN_CLIENT_WEB_HTTP_DESCRIPTOR_H_
#define MANYRUN_CLIENT_WEB_HTTP_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace manyrun::client {

// Owns a file descriptor, or nothing if that is negative.
class OwnedDescriptor {
 public:
  explicit OwnedDescriptor(int number = -1) : number_(number) {}
  OwnedDescriptor(OwnedDescriptor&& other) noexcept : number_(other.Release()) {}
  OwnedDescriptor& operator=(OwnedDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OwnedDescriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_HTTP_DESCRIPTOR_H_

#include "server/store/disk_reserve.h"

#include <fcntl.h>

#include <algorithm>
#include <system_error>
#include <tuple>
#include <utility>

#include "server/base/files.h"
#include "server/base/server_limits.h"

namespace manyrun::server {
namespace {

constexpr int64_t kPieceBytes = kMegabyte / 2;

// A file system that does not know its capacity reports 0 or an error, and gets the usual size.
int64_t ReserveSizeFor(const std::filesystem::path& folder) {
  constexpr uintmax_t kUsualSize = 16 * kMegabyte;
  std::error_code ignored;
  const uintmax_t capacity = std::filesystem::space(folder, ignored).capacity;
  return capacity == 0 ? kUsualSize : std::min(kUsualSize, capacity / 8);
}

}  // namespace

DiskReserve::DiskReserve(std::filesystem::path path)
    : path_(std::move(path)), full_size_(ReserveSizeFor(path_.parent_path())) {}

void DiskReserve::Refill() const {
  const int64_t missing = full_size_ - Size();
  if (missing <= 0 || FreeBytes() < missing + 2 * kPieceBytes) return;
  if (const auto file = File::OpenPrivate(path_); file.ok()) {
    std::ignore = posix_fallocate(file->fd(), 0, full_size_);
  }
}

bool DiskReserve::ReleasePiece() const {
  const int64_t size = Size();
  if (size == 0) return false;
  std::error_code error;
  std::filesystem::resize_file(path_, std::max<int64_t>(size - kPieceBytes, 0), error);
  return !error;
}

int64_t DiskReserve::Size() const { return SizeOfFile(path_); }

int64_t DiskReserve::FreeBytes() const {
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(path_.parent_path(), error);
  return error ? 0 : disk.available;
}

}  // namespace manyrun::server

// Disk space that is set aside in a ballast file. Opening a database and deleting from it both need
// some space, so without a reserve neither would work once another program has filled the disk.

#ifndef MANYRUN_SERVER_STORE_DISK_RESERVE_H_
#define MANYRUN_SERVER_STORE_DISK_RESERVE_H_

#include <cstdint>
#include <filesystem>

namespace manyrun::server {

// Thread-safe.
class DiskReserve {
 public:
  // Does not touch the file. Its folder must exist.
  explicit DiskReserve(std::filesystem::path path);

  int64_t full_size() const { return full_size_; }

  // Brings the file to its full size, if the disk has room for that.
  void Refill() const;
  // Shrinks the file by one piece. Returns false if it is already empty.
  bool ReleasePiece() const;

 private:
  int64_t Size() const;
  int64_t FreeBytes() const;

  const std::filesystem::path path_;
  const int64_t full_size_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_DISK_RESERVE_H_

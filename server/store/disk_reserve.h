#ifndef MANYRUN_SERVER_STORE_DISK_RESERVE_H_
#define MANYRUN_SERVER_STORE_DISK_RESERVE_H_

#include <cstdint>
#include <filesystem>

namespace manyrun::server {

// A file that holds nothing but room on the disk. Opening a database and deleting from it both take
// some room, so without this neither would work once another program has filled the disk.
// Thread-safe.
class DiskReserve {
 public:
  // Leaves the file as it is. Its folder must exist.
  explicit DiskReserve(std::filesystem::path path);

  int64_t full_size() const { return full_size_; }

  // Brings the file to its full size, if the disk has room for that.
  void Refill() const;
  // Gives a piece back to the disk. Returns false if there is nothing left to give.
  bool ReleasePiece() const;

 private:
  int64_t Size() const;
  int64_t FreeBytes() const;

  const std::filesystem::path path_;
  const int64_t full_size_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_DISK_RESERVE_H_

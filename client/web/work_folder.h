// The folder that `manyrun ui` was given.
//
// Only its models, specs and data files can be listed, read or written, and no hidden file. A path
// is opened one step at a time from the folder's descriptor, following no symbolic link. So nothing
// leads outside, even if the folder changes meanwhile.

#ifndef MANYRUN_CLIENT_WEB_WORK_FOLDER_H_
#define MANYRUN_CLIENT_WEB_WORK_FOLDER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/input/file_source.h"
#include "client/web/http/descriptor.h"

namespace manyrun::client {

// Thread-safe.
class WorkFolder final : public FileSource {
 public:
  struct Entry {
    std::string path;
    uint64_t size = 0;
    std::string etag;
  };
  struct Listing {
    std::vector<Entry> files;  // Sorted by path.
    bool is_truncated = false;
  };
  struct Contents {
    std::string bytes;
    std::string etag;
  };

  static absl::StatusOr<std::unique_ptr<WorkFolder>> Open(const std::string& path);

  const std::string& path() const { return path_; }  // Absolute, with no links.

  // In a large tree, it has the files nearest the top.
  Listing List() const;
  absl::StatusOr<Contents> Load(const std::string& path, size_t max_bytes) const;

  // Atomically replaces the file that has `etag`, or with none makes a new file and its folders.
  // Returns the new tag, or FAILED_PRECONDITION if the disk has something else.
  absl::StatusOr<std::string> Save(const std::string& path, std::string_view bytes,
                                   const std::optional<std::string>& etag);

  absl::StatusOr<std::string> Read(const std::string& path, size_t max_bytes) const override;
  bool Has(const std::string& path) const override;

 private:
  struct Place {
    OwnedDescriptor folder;
    std::string name;
  };

  WorkFolder(std::string path, OwnedDescriptor root);

  // The errors of these two give only the cause.
  absl::StatusOr<OwnedDescriptor> OpenFolder(const std::string& path, bool makes_folders) const;
  absl::StatusOr<Place> Locate(const std::string& path, bool makes_folders) const;

  const std::string path_;
  const OwnedDescriptor root_;
  std::mutex saving_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WEB_WORK_FOLDER_H_

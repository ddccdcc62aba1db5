// The zip archive of XML files that a workbook is. Each is unpacked by libzip and parsed by expat a
// piece at a time, so a file that unpacks to gigabytes takes no memory.

#ifndef MANYRUN_CLIENT_WORKBOOK_XML_PACKAGE_H_
#define MANYRUN_CLIENT_WORKBOOK_XML_PACKAGE_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/input/source.h"

struct zip;

namespace manyrun::client {

// Here names have no prefix, so `r:id` is `id`.
struct XmlTag {
  std::string_view Attribute(std::string_view wanted) const;  // Empty if it has none.

  std::string_view name;
  const char** attributes;  // Each name and its value, and then null.
};

// An error from either function ends the reading.
struct XmlHandlers {
  std::function<absl::Status(const XmlTag&)> on_start;
  // It may be null. `text` is what followed the latest tag.
  std::function<absl::Status(std::string_view name, std::string_view text)> on_end;
};

// An error is RESOURCE_EXHAUSTED for a limit, and else says what is damaged.
class XmlPackage {
 public:
  // `file` must outlive the package.
  static absl::StatusOr<XmlPackage> Open(const Source& file);

  absl::Status Read(const std::string& path, const XmlHandlers& handlers) const;

  // Refuses a size of contents that is out of all proportion to the archive's, or that the file's
  // source does not allow.
  absl::Status CheckSize(size_t bytes) const;

 private:
  XmlPackage(zip* archive, const Source& file);

  std::shared_ptr<zip> archive_;
  size_t max_bytes_;
  const FileSource* files_;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_WORKBOOK_XML_PACKAGE_H_

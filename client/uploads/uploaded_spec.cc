#include "client/uploads/uploaded_spec.h"

#include <fmt/core.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "client/input/document.h"
#include "client/input/file_diagnostics.h"
#include "client/input/source.h"
#include "client/spec/model_files.h"
#include "client/spec/spec_file.h"
#include "client/spec/uploaded_files.h"
#include "client/terminal/error_text.h"
#include "proto/infinities.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr size_t kMaxNeededAtOnce = 1000;
constexpr int kMaxUploadedPaths = 10'000;

// Stands behind the uploaded files. It has none, but lists those that are looked for.
class MissingFiles final : public FileSource {
 public:
  explicit MissingFiles(const v1::ReadSpecRequest& request)
      : absent_(request.absent().begin(), request.absent().end()) {}

  absl::StatusOr<std::string> Read(const std::string& path, size_t /*max_bytes*/) const override {
    Need(path);
    return CannotRead(path, "No such file or directory");
  }

  bool Has(const std::string& path) const override {
    Need(path);
    return false;
  }

  const std::set<std::string>& needed() const { return needed_; }

 private:
  void Need(const std::string& path) const {
    if (needed_.size() < kMaxNeededAtOnce && !absent_.contains(path)) needed_.insert(path);
  }

  const std::set<std::string> absent_;
  mutable std::set<std::string> needed_;
};

// Ends a reading at its next file, or the next piece of a workbook, once the call is abandoned.
class AbandonableFiles final : public FileSource {
 public:
  AbandonableFiles(const FileSource& files, const std::atomic<bool>& abandoned)
      : files_(files), abandoned_(abandoned) {}

  absl::StatusOr<std::string> Read(const std::string& path, size_t max_bytes) const override {
    if (abandoned_) return absl::CancelledError();
    return files_.Read(path, max_bytes);
  }

  bool Has(const std::string& path) const override { return files_.Has(path); }

  absl::Status CheckExpansion(size_t bytes) const override {
    return abandoned_ ? absl::CancelledError() : files_.CheckExpansion(bytes);
  }

 private:
  const FileSource& files_;
  const std::atomic<bool>& abandoned_;
};

void LookForFilesUnder(const DocumentNode& node, const Source& source, bool is_root) {
  for (size_t i = 0; i < node.children.size(); ++i) {
    const DocumentNode& child = *node.children[i];
    LookForFilesUnder(child, source, /*is_root=*/false);
    if (node.kind != DocumentNode::Kind::kMap || i % 2 == 0 || child.text.empty()) continue;
    const std::string& key = node.children[i - 1]->text;
    const bool is_model = is_root && key == "model" && HasModelExtension(child.text) &&
                          child.text.find('\n') == std::string::npos;
    if (is_model || key == "csv" || key == "xlsx") source.files->Has(source.PathOf(child.text));
  }
}

// The reader stops at the first file that it lacks. Looking for the rest now saves a call for each,
// in which all the earlier ones would be uploaded again.
void LookForNamedFiles(const std::string& entry, const FileSource& files) {
  if (!HasSpecExtension(entry)) return;
  const absl::StatusOr<Source> source = Source::Read(entry, files);
  if (!source.ok()) return;
  const auto root = ParseDocument(*source);
  if (root.ok()) LookForFilesUnder(**root, *source, /*is_root=*/true);
}

}  // namespace

absl::StatusOr<v1::ReadSpecResponse> ReadUploadedSpec(const v1::ReadSpecRequest& request,
                                                      const std::atomic<bool>& abandoned) {
  if (request.ByteSizeLong() > kMaxRequestBytes) {
    return absl::ResourceExhaustedError(
        fmt::format("a spec's files may come to at most {} MB", kMaxRequestBytes >> 20));
  }
  if (request.files_size() + request.absent_size() > kMaxUploadedPaths) {
    return absl::ResourceExhaustedError(
        fmt::format("a spec may name at most {} files", kMaxUploadedPaths));
  }
  if (request.entry().empty()) {
    return absl::InvalidArgumentError("entry: expected the path of a spec or a model");
  }
  const MissingFiles missing(request);
  UploadedFiles uploaded(&missing);
  for (const v1::ReadSpecRequest::File& file : request.files()) {
    MANYRUN_RETURN_IF_ERROR(uploaded.Add(file.path(), file.contents()));
  }
  const AbandonableFiles files(uploaded, abandoned);
  absl::StatusOr<SpecFile> file = SpecFile::Load(request.entry(), files);

  v1::ReadSpecResponse reply;
  if (!missing.needed().empty()) {
    if (!file.ok()) LookForNamedFiles(request.entry(), files);
    for (const std::string& path : missing.needed()) reply.mutable_needed()->add_paths(path);
    return reply;
  }
  if (!file.ok()) {
    if (!Diagnostics::Of(file.status())) return file.status();
    return absl::InvalidArgumentError(FormatError(file.status(), Terminal()));
  }
  *reply.mutable_spec() = std::move(file->spec);
  SpellOutInfinities(*reply.mutable_spec());
  return reply;
}

}  // namespace manyrun::client

#include "client/workbook/xml_package.h"

#include <expat.h>
#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cstdint>

#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// Real sheets are packed to about a tenth of their size.
constexpr size_t kMaxPackingRatio = 100;
constexpr size_t kAlwaysAllowedBytes = size_t{32} << 20;
constexpr size_t kMaxUnpackedBytes = size_t{2} << 30;
constexpr size_t kLongestToken = size_t{1} << 20;  // A spreadsheet's cell has 32,767 characters.
constexpr int kMaxXmlDepth = 100;

std::string_view WithoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlStream {
 public:
  explicit XmlStream(const XmlHandlers& handlers) : handlers_(handlers) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), OnStart, OnEnd);
    XML_SetCharacterDataHandler(parser_.get(), OnText);
    // Only a document type could define entities that expand.
    XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, auto... /*declaration*/) {
      static_cast<XmlStream*>(self)->Check(absl::DataLossError("it declares a document type"));
    });
  }

  // An empty piece is the last.
  absl::Status Feed(std::string_view piece) {
    untagged_bytes_ += piece.size();
    if (XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), piece.empty()) !=
        XML_STATUS_OK) {
      status_.Update(absl::DataLossError(XML_ErrorString(XML_GetErrorCode(parser_.get()))));
    }
    if (untagged_bytes_ > kLongestToken) status_.Update(absl::DataLossError("a text is too long"));
    return status_;
  }

 private:
  void Check(const absl::Status& status) {
    if (status.ok()) return;
    status_.Update(status);
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  static void OnStart(void* self, const char* name, const char** attributes) {
    auto& stream = *static_cast<XmlStream*>(self);
    stream.text_.clear();
    stream.untagged_bytes_ = 0;
    stream.Check(++stream.depth_ > kMaxXmlDepth
                     ? absl::DataLossError("it is nested too deeply")
                     : stream.handlers_.on_start({WithoutPrefix(name), attributes}));
  }

  static void OnEnd(void* self, const char* name) {
    auto& stream = *static_cast<XmlStream*>(self);
    --stream.depth_;
    if (stream.handlers_.on_end && stream.status_.ok()) {
      stream.Check(stream.handlers_.on_end(WithoutPrefix(name), stream.text_));
    }
    stream.text_.clear();
  }

  static void OnText(void* self, const char* text, int size) {
    static_cast<XmlStream*>(self)->text_.append(text, size);
  }

  const XmlHandlers& handlers_;
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{
      XML_ParserCreate(nullptr), XML_ParserFree};
  std::string text_;
  size_t untagged_bytes_ = 0;  // Roughly, since a tag last started.
  int depth_ = 0;
  absl::Status status_;
};

}  // namespace

std::string_view XmlTag::Attribute(std::string_view wanted) const {
  for (const char** each = attributes; *each != nullptr; each += 2) {
    if (WithoutPrefix(each[0]) == wanted) return each[1];
  }
  return {};
}

XmlPackage::XmlPackage(zip* archive, const Source& file)
    : archive_(archive, zip_discard),
      max_bytes_(
          std::min(kAlwaysAllowedBytes + kMaxPackingRatio * file.text.size(), kMaxUnpackedBytes)),
      files_(file.files) {}

absl::StatusOr<XmlPackage> XmlPackage::Open(const Source& file) {
  const std::string& bytes = file.text;
  zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip* const archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive != nullptr) return XmlPackage(archive, file);
  zip_source_free(source);
  return absl::DataLossError("it is not a whole zip archive");
}

absl::Status XmlPackage::CheckSize(size_t bytes) const {
  if (bytes <= max_bytes_) return files_->CheckExpansion(bytes);
  return absl::ResourceExhaustedError(fmt::format(
      "the workbook unpacks to over {} MB, the limit for a file of its size", max_bytes_ >> 20));
}

absl::Status XmlPackage::Read(const std::string& path, const XmlHandlers& handlers) const {
  const auto damaged = [&](std::string_view cause) {
    return absl::DataLossError(fmt::format("{}: {}", path, cause));
  };
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive_.get(), path.c_str(), ZIP_FL_NOCASE), zip_fclose);
  if (file == nullptr) return damaged(zip_strerror(archive_.get()));
  if (zip_stat_t stated; zip_stat(archive_.get(), path.c_str(), ZIP_FL_NOCASE, &stated) == 0) {
    MANYRUN_RETURN_IF_ERROR(CheckSize(stated.size));
  }
  XmlStream stream(handlers);
  char piece[1 << 16];
  for (size_t total = 0;;) {
    const int64_t size = zip_fread(file.get(), piece, sizeof piece);
    if (size < 0) return damaged(zip_file_strerror(file.get()));
    MANYRUN_RETURN_IF_ERROR(CheckSize(total += size));  // The stated size may be false.
    absl::Status status = stream.Feed({piece, static_cast<size_t>(size)});
    if (absl::IsDataLoss(status)) return damaged(std::string(status.message()));
    if (!status.ok() || size == 0) return status;
  }
}

}  // namespace manyrun::client

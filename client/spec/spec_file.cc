#include "client/spec/spec_file.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "client/input/document.h"
#include "client/input/file_diagnostics.h"
#include "client/input/source.h"
#include "client/spec/model_files.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// Whether `model` is a path. In a spec printed by `manyrun spec` it is the model's text instead,
// and `model_name` is usually set.
bool NamesModelFile(const v1::ExperimentSpec& spec) {
  const std::string& model = spec.model();
  if (model.empty() || absl::StrContains(model, '\n')) return false;
  if (HasModelExtension(model)) return true;
  // Even a one-line model contains a call, and a path usually has no parenthesis.
  return spec.model_name().empty() && !absl::StrContains(model, '(');
}

absl::Status ReadNamedModel(SpecFile& file) {
  const size_t offset = file.offsets["model"].offset;
  absl::Status status = ReadModel(file.source.PathOf(file.spec.model()), *file.source.files,
                                  file.spec, file.files_read);
  if (status.ok() || Diagnostics::Of(status)) return status;
  return file.source.ErrorAt(offset, std::string(status.message()),
                             "a model's path is relative to the spec file");
}

}  // namespace

absl::StatusOr<SpecFile> SpecFile::Load(const std::string& path, const FileSource& files) {
  SpecFile file;
  if (HasModelExtension(path)) {
    file.is_bare_model = true;
    MANYRUN_RETURN_IF_ERROR(ReadModel(path, files, file.spec, file.files_read));
    return file;
  }

  MANYRUN_LET(source, Source::Read(path, files));
  if (!HasSpecExtension(path)) {
    return source.ErrorAt(
        std::nullopt, "cannot tell what kind of file this is",
        "a model's name ends in .sim or .py, and a spec's in .yaml, .yml or .json");
  }
  MANYRUN_LET(root, ParseDocument(source));
  if (root->kind == DocumentNode::Kind::kNull) {
    return source.ErrorAt(std::nullopt, "the spec is empty",
                          "start with a line such as 'model: clinic.sim'");
  }
  file.files_read.push_back(path);
  MANYRUN_LET(offsets, ReadSpec(source, *root, file.spec, file.files_read));
  if (file.spec.has_external()) {
    return source.ErrorAt(offsets["external"].offset, "a spec cannot run a Python function",
                          "use 'manyrun run study.py:day', or pass the function as model=");
  }
  file.source = std::move(source);
  file.offsets = std::move(offsets);
  if (NamesModelFile(file.spec)) MANYRUN_RETURN_IF_ERROR(ReadNamedModel(file));
  return file;
}

absl::Status SpecFile::Locate(const absl::Status& status) const {
  const bool is_about_spec = absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status);
  if (!is_about_spec || Diagnostics::Of(status)) return status;
  const FieldOffsets::value_type* innermost = nullptr;
  // A path sorts after those of the fields that hold it.
  for (const auto& field : offsets) {
    if (IsAboutField(status, field.first)) innermost = &field;
  }
  if (innermost == nullptr) return status;
  const auto& [path, place] = *innermost;
  std::string message(status.message());
  if (const size_t end = message.find(": "); !place.row.empty() && end != std::string::npos) {
    message.insert(end, "'").replace(0, path.size() + 1, place.row + ", column '");
  }
  return source.ErrorAt(place.offset, message);
}

bool HasSpecExtension(const std::string& path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

bool IsAboutField(const absl::Status& status, const std::string& path) {
  absl::string_view rest = status.message();
  return absl::ConsumePrefix(&rest, path) && rest.find_first_of(":.[") == 0;
}

}  // namespace manyrun::client

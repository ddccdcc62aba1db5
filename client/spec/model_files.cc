#include "client/spec/model_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "client/input/file_diagnostics.h"
#include "client/input/source.h"
#include "client/spec/imports.h"
#include "common/text/utf8.h"
#include "proto/modules.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

// Each is looked for among the files, though only those that are found count towards kMaxModules.
constexpr size_t kMaxImportedNames = size_t{10} * kMaxModules;

// Protobuf's strings must be UTF-8, and paths need not be.
std::string NameForDiagnostics(const std::string& path) {
  return ValidUtf8Bytes(path) == path.size() ? path : absl::CHexEscape(path);
}

class ModuleReader {
 public:
  ModuleReader(const Source& model, v1::ExperimentSpec& spec, std::vector<std::string>& files_read)
      : model_(model), spec_(spec), files_read_(files_read) {}

  absl::Status ReadAll() {
    sources_.push_back(model_);
    for (const v1::Module& given : spec_.modules()) {
      seen_.insert(given.name());
      sources_.push_back({FileNameOf(given), given.text()});
    }
    for (; !sources_.empty(); sources_.pop_front()) {
      for (const std::string_view name : FindImports(sources_.front().text)) {
        if (IsStandardModule(name) || !seen_.emplace(name).second) continue;
        MANYRUN_RETURN_IF_ERROR(Read(sources_.front(), name));
      }
    }
    return absl::OkStatus();
  }

 private:
  // `name` points into the importer's text.
  absl::Status Read(const Source& importer, std::string_view name) {
    const auto refuse = [&](const std::string& cause, const std::string& hint = "") {
      return importer.ErrorAt(name.data() - importer.text.data(), cause, hint);
    };
    if (seen_.size() > kMaxImportedNames) {
      return refuse(fmt::format("the model imports more than {} modules", kMaxModules));
    }
    std::vector<std::string> paths;
    for (const std::string_view extension : kModelExtensions) {
      const std::string path = model_.PathOf(std::string(name).append(extension));
      if (model_.files->Has(path)) paths.push_back(path);
    }
    if (paths.empty()) return absl::OkStatus();
    const std::string file_name = NameForDiagnostics(paths.front());
    if (paths.size() > 1) {
      return refuse(fmt::format("`{}` could be '{}' or '{}'", name, file_name,
                                NameForDiagnostics(paths.back())),
                    "rename or remove one of them");
    }
    if (!model_.files->StaysInFolder(paths.front())) {
      return refuse(fmt::format("'{}' is a link to a file outside the model's folder", file_name),
                    "only files in that folder are sent with the model, so copy it there");
    }
    if (spec_.modules_size() >= kMaxModules) {
      return refuse(fmt::format("the model imports more than {} modules", kMaxModules),
                    "join some of them");
    }
    absl::StatusOr<Source> source = Source::Read(paths.front(), *model_.files);
    if (!source.ok()) {
      return Diagnostics::Of(source.status())
                 ? source.status()
                 : refuse(NameForDiagnostics(std::string(source.status().message())));
    }
    bytes_ += source->text.size();
    if (bytes_ > kMaxRequestBytes) {
      return refuse(fmt::format("the modules are larger than {} MB", kMaxRequestBytes >> 20));
    }
    v1::Module& module = *spec_.add_modules();
    module.set_name(std::string(name));
    module.set_file_name(file_name);
    module.set_text(source->text);
    files_read_.push_back(paths.front());
    sources_.push_back(*std::move(source));
    return absl::OkStatus();
  }

  const Source& model_;
  v1::ExperimentSpec& spec_;
  std::vector<std::string>& files_read_;
  std::deque<Source> sources_;  // Those whose imports are still to be read.
  std::unordered_set<std::string> seen_;
  size_t bytes_ = 0;
};

}  // namespace

bool HasModelExtension(const std::string& path) {
  const std::string lower = absl::AsciiStrToLower(path);
  return std::ranges::any_of(kModelExtensions,
                             [&](std::string_view ending) { return lower.ends_with(ending); });
}

absl::Status ReadModel(const std::string& path, const FileSource& files, v1::ExperimentSpec& spec,
                       std::vector<std::string>& files_read) {
  MANYRUN_LET(model, Source::Read(path, files));
  files_read.push_back(path);
  if (absl::StripAsciiWhitespace(model.text).empty()) {
    return model.ErrorAt(std::nullopt, "the model is empty");
  }
  MANYRUN_RETURN_IF_ERROR(ModuleReader(model, spec, files_read).ReadAll());
  spec.set_model(std::move(model.text));
  if (spec.model_name().empty()) spec.set_model_name(NameForDiagnostics(path));
  return absl::OkStatus();
}

}  // namespace manyrun::client

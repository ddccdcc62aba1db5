#include "server/experiments/model_sources.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/bytecode/compile_limits.h"
#include "proto/modules.h"
#include "server/convert/diagnostics.h"

namespace manyrun::server {
namespace {

// Every call in a failure's chain repeats its file's name.
constexpr size_t kMaxFileNameBytes = 4096;

// Empty if nothing is.
std::string WhatIsWrongWithName(const std::string& name) {
  if (name.empty()) return "it is missing";
  if (name.size() > language::kMaxNameBytes) return "it is too long";
  if (!std::ranges::all_of(name, IsNameByte) || absl::ascii_isdigit(name.front())) {
    return "'" + name + "' cannot be imported; write it as `import` does, with no folder or ending";
  }
  return IsStandardModule(name) ? "'" + name + "' is a standard module; choose another name" : "";
}

}  // namespace

absl::Status CheckModules(const v1::ExperimentSpec& spec) {
  if (spec.modules().empty()) return absl::OkStatus();
  if (!spec.native().empty()) return absl::InvalidArgumentError("modules: a C++ model has none");
  if (spec.modules_size() > kMaxModules) {
    return absl::ResourceExhaustedError(absl::StrCat("modules: there are ", spec.modules_size(),
                                                     ", more than the limit of ", kMaxModules));
  }
  std::unordered_set<std::string_view> names;
  size_t bytes = spec.model().size();
  for (const v1::Module& module : spec.modules()) {
    const std::string path = absl::StrCat("modules[", names.size(), "]");
    std::string fault = WhatIsWrongWithName(module.name());
    if (fault.empty() && !names.insert(module.name()).second) {
      fault = "'" + module.name() + "' is given twice";
    }
    if (!fault.empty()) return absl::InvalidArgumentError(absl::StrCat(path, ".name: ", fault));
    if (module.file_name().size() > kMaxFileNameBytes) {
      return absl::InvalidArgumentError(path + ".file_name: it is too long");
    }
    bytes += module.text().size();
  }
  if (bytes <= language::kMaxSourceBytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("modules: the model and its modules have ",
                                                   bytes, " bytes, more than the limit of ",
                                                   language::kMaxSourceBytes >> 20, " MB"));
}

Compilation CompileSpec(const v1::ExperimentSpec& spec, CompileOptions options) {
  for (const v1::Module& module : spec.modules()) {
    options.modules.push_back({.name = module.name(), .text = module.text()});
  }
  Compilation compilation = Compile(spec.model(), options);
  if (compilation.program == nullptr) return compilation;

  // These go into the text of messages, from which a shared report could not remove a folder.
  auto program = std::make_shared<Program>(*compilation.program);
  for (int file = 1;; ++file) {
    const std::string path = ModuleFileName(spec, file);
    if (path.empty()) break;
    program->module_files.push_back(path.substr(path.rfind('/') + 1));
  }
  compilation.program = std::move(program);
  return compilation;
}

}  // namespace manyrun::server

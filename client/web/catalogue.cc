#include "client/web/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/format/json.h"
#include "client/spec/spec_file.h"
#include "client/spec/starter.h"
#include "client/spec/uploaded_files.h"
#include "client/web/embedded_files.h"

namespace manyrun::client {
namespace {

std::string OnOneLine(absl::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty()), " ");
}

// Takes "(self, a: float, b: list[int] = ...)" from the start of `rest`, and gives "(a, b=...)".
std::string TakeParameters(absl::string_view& rest) {
  std::vector<std::string> parameters(1);
  bool is_in_type = false;
  for (int depth = 0; !rest.empty() && (depth > 0 || rest.front() == '('); rest.remove_prefix(1)) {
    const char c = rest.front();
    const bool is_outermost = depth == 1;
    depth += absl::StrContains("([", c) - absl::StrContains(")]", c);
    if (is_outermost && absl::StrContains(":=,", c)) is_in_type = c == ':';
    if (is_outermost && c == ',') {
      parameters.emplace_back();
    } else if ((is_outermost ? depth > 0 : depth != 1 || c != '(') && !is_in_type &&
               !absl::ascii_isspace(c)) {
      parameters.back() += c;
    }
  }
  std::erase_if(parameters, [](const std::string& each) {
    return each.empty() || each == "self" || each == "/";
  });
  return "(" + absl::StrJoin(parameters, ", ") + ")";
}

// The first paragraph of the docstring that follows the current line, if one does.
std::string DocstringAfter(absl::string_view rest) {
  rest = absl::StripLeadingAsciiWhitespace(rest.substr(std::min(rest.find('\n'), rest.size())));
  if (!absl::ConsumePrefix(&rest, R"(""")")) return "";
  return OnOneLine(rest.substr(0, std::min(rest.find(R"(""")"), rest.find("\n\n"))));
}

// The comment with which a spec starts.
std::string QuestionOf(const std::string& spec) {
  std::vector<absl::string_view> lines;
  for (absl::string_view line : absl::StrSplit(spec, '\n')) {
    if (!absl::ConsumePrefix(&line, "# ")) break;
    lines.push_back(line);
  }
  return absl::StrJoin(lines, " ");
}

std::string ExamplesJson() {
  std::vector<std::string> examples;
  for (const auto& entry : ExampleFiles()) {
    const std::string path(entry.first);
    if (!HasSpecExtension(path)) continue;
    UploadedFiles files;
    for (const auto& [name, bytes] : ExampleFiles())
      files.Add(std::string(name), bytes).IgnoreError();
    const absl::StatusOr<SpecFile> file = SpecFile::Load(path, files);
    if (!file.ok()) continue;  // The tests run every example.
    std::set<std::string> paths;
    for (const std::string& each : file->files_read) paths.insert(JsonString(each));
    examples.push_back(fmt::format(
        R"({{"name": {}, "title": {}, "question": {}, "entry": {}, "files": [{}]}})",
        JsonString(path.substr(0, path.rfind('.'))), JsonString(file->spec.name()),
        JsonString(QuestionOf(file->source.text)), JsonString(path), absl::StrJoin(paths, ", ")));
  }
  return absl::StrJoin(examples, ", ");
}

std::string BuiltinsJson() {
  const auto append = [](std::string* json, const Builtin& builtin) {
    *json += fmt::format(R"({{"name": {}, "signature": {}, "help": {}}})", JsonString(builtin.name),
                         JsonString(builtin.signature), JsonString(builtin.help));
  };
  return absl::StrJoin(ReadBuiltins(ModelStubFiles().at("model.pyi")), ", ", append);
}

}  // namespace

std::vector<Builtin> ReadBuiltins(std::string_view stub) {
  std::vector<Builtin> builtins;
  std::string owner;
  absl::string_view previous;
  const absl::string_view text(stub.data(), stub.size());
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const bool is_property = std::exchange(previous, line) == "    @property";
    absl::string_view rest = text.substr(line.data() - text.data());
    const bool is_class = absl::ConsumePrefix(&rest, "class ");
    const bool is_method = absl::ConsumePrefix(&rest, "    def ");
    if (!is_class && !is_method && !absl::ConsumePrefix(&rest, "def ")) continue;
    const std::string word(rest.substr(0, rest.find_first_of("(:")));
    rest.remove_prefix(word.size());
    const std::string parameters = TakeParameters(rest);
    if (is_class) owner = word;
    const bool is_constructor = word == "__init__";
    const std::string name = is_constructor ? owner : is_method ? owner + "." + word : word;
    const auto known = std::ranges::find(builtins, name, &Builtin::name);
    if (known != builtins.end()) {
      if (is_constructor && known->signature == owner) known->signature += parameters;
    } else if (!name.starts_with('_') && !word.starts_with('_')) {
      builtins.push_back(
          {name, is_class || is_property ? word : word + parameters, DocstringAfter(rest)});
    }
  }
  return builtins;
}

const std::string& CatalogueJson() {
  static const std::string kJson =
      fmt::format(R"("examples": [{}], "starter": {{"model": {}, "spec": {}}}, "builtins": [{}])",
                  ExamplesJson(), JsonString(kStarterModel),
                  JsonString(fmt::format(kStarterSpec, "model.sim")), BuiltinsJson());
  return kJson;
}

}  // namespace manyrun::client

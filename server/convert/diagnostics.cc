#include "server/convert/diagnostics.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/language/library/library.h"
#include "proto/modules.h"
#include "server/base/valid_utf8.h"
#include "server/convert/diagnostic_text.h"

namespace manyrun::server {
namespace {

constexpr size_t kMaxSourceLineBytes = 4000;

struct ModuleFile {
  std::string name;
  std::string_view text;
};

std::optional<ModuleFile> FindModule(const v1::ExperimentSpec& spec, int file) {
  if (file < 1) return std::nullopt;
  if (file <= spec.modules_size()) {
    const v1::Module& module = spec.modules(file - 1);
    return ModuleFile{FileNameOf(module), module.text()};
  }
  const size_t part = file - 1 - spec.modules_size();
  if (part >= language::PartsFiles().size()) return std::nullopt;
  return ModuleFile{language::PartsFiles()[part].file_name(), language::PartsFiles()[part].text};
}

// A span in a file that the spec lacks must not pass for that line of the model.
bool IsInSpec(const SourceSpan& span, const v1::ExperimentSpec& spec) {
  return span.line > 0 && (span.file == 0 || FindModule(spec, span.file).has_value());
}

v1::SourceSpan SpanToProto(const SourceSpan& span, const v1::ExperimentSpec& spec) {
  v1::SourceSpan proto;
  if (!IsInSpec(span, spec)) return proto;
  proto.set_line(span.line);
  proto.set_column(span.column);
  proto.set_length(span.length);
  proto.set_file(ModuleFileName(spec, span.file));
  proto.set_module(span.file);
  return proto;
}

SourceSpan SpanFromProto(const v1::SourceSpan& span) {
  return {
      .line = span.line(), .column = span.column(), .length = span.length(), .file = span.module()};
}

// Sets what a Diagnostic and a RelatedPlace have in common.
template <typename Place, typename Proto>
void SetPlace(const Place& place, const v1::ExperimentSpec& spec, Proto& proto) {
  proto.set_message(ValidUtf8(place.message));
  if (!IsInSpec(place.span, spec)) return;
  *proto.mutable_span() = SpanToProto(place.span, spec);
  const std::string_view line = LineOf(TextOfFile(spec, place.span.file), place.span.line);
  if (line.size() <= kMaxSourceLineBytes) proto.set_source_line(ValidUtf8(line));
}

// A part fails because of how it was called, so the error belongs at that call.
Diagnostic OutsideParts(Diagnostic diagnostic, const v1::ExperimentSpec& spec) {
  std::vector<CallSite>& calls = diagnostic.calls;
  const auto caller = std::ranges::find_if(
      calls, [&](const CallSite& call) { return call.span.file <= spec.modules_size(); });
  if (caller == calls.begin() || caller == calls.end()) return diagnostic;
  diagnostic.span = caller->span;
  caller->omitted_calls = 0;
  calls.erase(calls.begin(), caller);
  return diagnostic;
}

}  // namespace

std::string ModuleFileName(const v1::ExperimentSpec& spec, int file) {
  const std::optional<ModuleFile> module = FindModule(spec, file);
  return module ? module->name : "";
}

std::string_view TextOfFile(const v1::ExperimentSpec& spec, int file) {
  const std::optional<ModuleFile> module = FindModule(spec, file);
  return module ? module->text : std::string_view(spec.model());
}

v1::Diagnostic DiagnosticToProto(const Diagnostic& original, const v1::ExperimentSpec& spec) {
  const Diagnostic diagnostic = OutsideParts(original, spec);
  v1::Diagnostic proto;
  SetPlace(diagnostic, spec, proto);
  proto.set_hint(ValidUtf8(diagnostic.hint));
  for (const CallSite& site : diagnostic.calls) {
    v1::CallSite& call = *proto.add_calls();
    call.set_function(ValidUtf8(site.function));
    *call.mutable_span() = SpanToProto(site.span, spec);
    call.set_omitted_calls(site.omitted_calls);
  }
  for (const RelatedPlace& place : diagnostic.related) SetPlace(place, spec, *proto.add_related());
  return proto;
}

Diagnostic DiagnosticFromProto(const v1::Diagnostic& proto) {
  Diagnostic diagnostic{
      .span = SpanFromProto(proto.span()), .message = proto.message(), .hint = proto.hint()};
  for (const v1::CallSite& call : proto.calls()) {
    diagnostic.calls.push_back({call.function(), SpanFromProto(call.span()), call.omitted_calls()});
  }
  for (const v1::RelatedPlace& place : proto.related()) {
    diagnostic.related.push_back({SpanFromProto(place.span()), place.message()});
  }
  return diagnostic;
}

}  // namespace manyrun::server

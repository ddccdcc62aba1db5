#include "client/terminal/error_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "client/input/file_diagnostics.h"
#include "client/text/display_text.h"
#include "client/text/number_format.h"

namespace manyrun::client {
namespace {

constexpr int kMaxMessageWidth = 1000;

std::string SafeMessage(std::string_view text) {
  return Abridge(Printable(text), kMaxMessageWidth);
}

// A tab is drawn as spaces here, so that no terminal can put the caret elsewhere.
std::string SafeSourceText(std::string_view text) {
  return Printable(absl::StrReplaceAll(std::string(text), {{"\t", "    "}}));
}

// The line, clipped around the span if it is long, and the underline below.
std::string Excerpt(const v1::SourceSpan& span, std::string_view line, Style style,
                    const Terminal& terminal) {
  if (line.empty()) return "";
  const std::string gutter = fmt::format("{:>5} | ", span.line());
  const int room = terminal.width - Width(gutter);

  const size_t start = OffsetOfCodePoint(line, span.column() - 1);
  const std::string_view rest = line.substr(start);
  std::string before = SafeSourceText(line.substr(0, start));
  std::string after = SafeSourceText(rest);
  const int room_before = room - std::min(Width(after) + 1, room / 2);
  if (Width(before) > room_before) before = fmt::format("…{}", Tail(before, room_before - 1));
  const int room_after = room - Width(before);
  if (Width(after) > room_after) after = fmt::format("{}…", Head(after, room_after - 1));

  std::string text = terminal.Paint(Style::kFaint, gutter) + before + after + "\n";
  if (span.column() <= 0) return text;
  const int length = Width(SafeSourceText(rest.substr(0, OffsetOfCodePoint(rest, span.length()))));
  const std::string underline = "^" + std::string(std::clamp(length, 1, room_after) - 1, '~');
  return text + terminal.Paint(Style::kFaint, Spaces(Width(gutter) - 2) + "| ") +
         Spaces(Width(before)) + terminal.Paint(style, underline) + "\n";
}

std::string ErrorLine(const std::string& location, std::string_view message,
                      const Terminal& terminal) {
  return fmt::format("{} {} {}\n", terminal.Paint(Style::kBold, Printable(location) + ":"),
                     terminal.Paint(Style::kError, "error:"),
                     terminal.Paint(Style::kBold, SafeMessage(message)));
}

std::string FormatDiagnostic(const v1::Diagnostic& diagnostic, const std::string& file,
                             const Terminal& terminal) {
  std::string text =
      ErrorLine(FormatLocation(file, diagnostic.span()), diagnostic.message(), terminal);
  text += Excerpt(diagnostic.span(), diagnostic.source_line(), Style::kError, terminal);
  for (const v1::RelatedPlace& place : diagnostic.related()) {
    text += fmt::format(
        "{} {} {}\n",
        terminal.Paint(Style::kBold, Printable(FormatLocation(file, place.span())) + ":"),
        terminal.Paint(Style::kWarning, "note:"), SafeMessage(place.message()));
    text += Excerpt(place.span(), place.source_line(), Style::kWarning, terminal);
  }
  if (!diagnostic.hint().empty()) {
    text +=
        terminal.Paragraph(SafeMessage(diagnostic.hint()), Style::kPlain, "  hint: ", Style::kGood);
  }
  return text;
}

std::string FormatCalls(const v1::Diagnostic& diagnostic, const std::string& file) {
  std::string text;
  const char* link = "in";
  for (const v1::CallSite& call : diagnostic.calls()) {
    if (call.omitted_calls() > 0) {
      text += fmt::format("  ... {} ...\n", Counted(call.omitted_calls(), "more call"));
    }
    const std::string function = call.function().empty() ? "the top level" : call.function() + "()";
    text += fmt::format("  {} {} at {}\n", link, Printable(function),
                        Printable(FormatLocation(file, call.span())));
    link = "called from";
  }
  return text;
}

}  // namespace

std::string FormatError(const absl::Status& status, const Terminal& terminal) {
  const std::optional<Diagnostics> diagnostics = Diagnostics::Of(status);
  if (!diagnostics) return ErrorLine("manyrun", std::string(status.message()), terminal);
  std::string text;
  for (const v1::Diagnostic& diagnostic : diagnostics->list.diagnostics()) {
    text += FormatDiagnostic(diagnostic, diagnostics->file, terminal);
  }
  return text;
}

std::string FormatFailure(const v1::Failure& failure, const std::string& model_name,
                          const std::string& replay, const Terminal& terminal) {
  if (!failure.has_replication()) {
    return ErrorLine("manyrun", failure.diagnostic().message(), terminal);
  }
  std::string text = FormatDiagnostic(failure.diagnostic(), model_name, terminal);
  text += FormatCalls(failure.diagnostic(), model_name);
  text += fmt::format("  at time {} in replication {} of scenario '{}'\n",
                      Significant(failure.time(), 10), failure.replication(),
                      SafeMessage(failure.scenario()));
  if (replay.empty()) return text;
  return text + "To replay it:\n  " + terminal.Paint(Style::kBold, replay) + "\n";
}

std::string FormatNote(const std::string& text, const Terminal& terminal) {
  return terminal.Paragraph(SafeMessage(text), Style::kPlain, "note: ", Style::kWarning);
}

std::string FormatNotes(const v1::Result& result, const Terminal& terminal) {
  std::string text;
  for (const v1::Note& note : result.notes()) text += FormatNote(note.text(), terminal);
  return text;
}

}  // namespace manyrun::client

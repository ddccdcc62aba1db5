#include "client/terminal/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "client/text/display_text.h"

namespace manyrun::client {
namespace {

constexpr int kMinWidth = 40;
constexpr int kMaxWidth = 1000;

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Higher and lower are not red and green, since either may be the good news.
const char* EscapeCode(Style style) {
  switch (style) {
    case Style::kPlain:
      return "0";
    case Style::kBold:
      return "1";
    case Style::kFaint:
      return "2";
    case Style::kError:
      return "1;31";
    case Style::kWarning:
      return "1;33";
    case Style::kGood:
      return "1;32";
    case Style::kHigher:
      return "35";
    case Style::kLower:
      return "36";
  }
  return "0";
}

}  // namespace

Terminal Terminal::Of(int descriptor) {
  Terminal terminal;
  terminal.interactive = isatty(descriptor) == 1 && Environment("TERM") != "dumb";
  terminal.color = terminal.interactive && Environment("NO_COLOR").empty();
  winsize size{};
  int columns = 0;
  if (absl::SimpleAtoi(Environment("COLUMNS"), &columns) && columns > 0) {
    terminal.width = columns;
  } else if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.width = size.ws_col;
  }
  terminal.width = std::clamp(terminal.width, kMinWidth, kMaxWidth);
  return terminal;
}

std::string Terminal::Paint(Style style, std::string_view text) const {
  if (!color || style == Style::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", EscapeCode(style), text);
}

std::string Terminal::Paragraph(std::string_view text, Style style, std::string_view label,
                                Style label_style) const {
  std::string paragraph;
  for (const std::string& line : Wrap(text, width - Width(label))) {
    paragraph += paragraph.empty() ? Paint(label_style, label) : Spaces(Width(label));
    paragraph += Paint(style, line) + "\n";
  }
  return paragraph;
}

}  // namespace manyrun::client

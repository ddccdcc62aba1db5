#ifndef MANYRUN_CLIENT_TERMINAL_TERMINAL_H_
#define MANYRUN_CLIENT_TERMINAL_TERMINAL_H_

#include <string>
#include <string_view>

namespace manyrun::client {

enum class Style { kPlain, kBold, kFaint, kError, kWarning, kGood, kHigher, kLower };

// The width and capabilities of an output stream.
struct Terminal {
  // Honours the environment variables COLUMNS, NO_COLOR and TERM.
  static Terminal Of(int descriptor);

  // Colours `text`, if colour is on. Here and in Paragraph, text must have been through Printable.
  std::string Paint(Style style, std::string_view text) const;
  // Wraps `text` to the width, in a hanging indent after `label`, and ends the last line.
  std::string Paragraph(std::string_view text, Style style = Style::kPlain,
                        std::string_view label = "", Style label_style = Style::kPlain) const;

  int width = 100;
  bool interactive = false;  // Whether a line can be redrawn, as for a progress bar.
  bool color = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_TERMINAL_H_

// Errors and notes, as people read them.

#ifndef MANYRUN_CLIENT_TERMINAL_ERROR_TEXT_H_
#define MANYRUN_CLIENT_TERMINAL_ERROR_TEXT_H_

#include <string>

#include "absl/status/status.h"
#include "client/terminal/terminal.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Formats an error. If it carries Diagnostics, each gets its source line and a caret.
std::string FormatError(const absl::Status& status, const Terminal& terminal);

// `replay` is the command that replays the failure, or empty.
std::string FormatFailure(const v1::Failure& failure, const std::string& model_name,
                          const std::string& replay, const Terminal& terminal);

std::string FormatNote(const std::string& text, const Terminal& terminal);
std::string FormatNotes(const v1::Result& result, const Terminal& terminal);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_ERROR_TEXT_H_

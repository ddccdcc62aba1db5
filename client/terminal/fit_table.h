#ifndef MANYRUN_CLIENT_TERMINAL_FIT_TABLE_H_
#define MANYRUN_CLIENT_TERMINAL_FIT_TABLE_H_

#include <string>

#include "client/terminal/terminal.h"
#include "manyrun/v1/fit.pb.h"

namespace manyrun::client {

// Each group's ranking or rates, its verdict and its notes; and then the code to paste.
std::string FormatFits(const v1::FitResult& result, bool shows_all, const Terminal& terminal);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_FIT_TABLE_H_

#ifndef MANYRUN_CLIENT_TERMINAL_PROFILE_TABLE_H_
#define MANYRUN_CLIENT_TERMINAL_PROFILE_TABLE_H_

#include <string>

#include "client/terminal/terminal.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// A heading, and a row for each of the lines that cost most, or for them all.
std::string FormatProfile(const v1::WorkProfile& profile, const std::string& model_name,
                          bool shows_all, const Terminal& terminal);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_PROFILE_TABLE_H_

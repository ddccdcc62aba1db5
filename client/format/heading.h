// The heading of a result, as the terminal table and the report both show it.

#ifndef MANYRUN_CLIENT_FORMAT_HEADING_H_
#define MANYRUN_CLIENT_FORMAT_HEADING_H_

#include <string>
#include <vector>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// The experiment's name, or else its model's, and whether the result is partial.
std::string Title(const v1::Result& result);

bool HasReplications(const v1::Result& result);
// "3 scenarios × 1,000 replications", "until 600", and so on. The result must have a scenario.
std::vector<std::string> HeadingFacts(const v1::Result& result);

// A sentence on how many replications control variates saved. Empty if they saved none.
std::string ControlSavingsText(const v1::Result& result);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_HEADING_H_

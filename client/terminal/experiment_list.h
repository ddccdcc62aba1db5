// A server's experiments and tokens, as people read them.

#ifndef MANYRUN_CLIENT_TERMINAL_EXPERIMENT_LIST_H_
#define MANYRUN_CLIENT_TERMINAL_EXPERIMENT_LIST_H_

#include <string>

#include "client/terminal/terminal.h"
#include "manyrun/v1/access.pb.h"
#include "manyrun/v1/service.pb.h"

namespace manyrun::client {

// A line for each experiment, with times in the local zone. Names are shortened to fit, but ids are
// not. Owners are shown if any experiment has one.
std::string FormatExperimentList(const v1::ListResponse& list, const Terminal& terminal);

// A line for each named token.
std::string FormatTokenList(const v1::ListTokensResponse& list, const Terminal& terminal);

// "3f9a0c1e77b2d410 is running, with 500 of 1,000 replications"
std::string DescribeExperiment(const v1::ExperimentInfo& info);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_TERMINAL_EXPERIMENT_LIST_H_

// What a summary of a result opens with, and which metrics it puts first.

#ifndef MANYRUN_CLIENT_FORMAT_HEADLINES_H_
#define MANYRUN_CLIENT_FORMAT_HEADLINES_H_

#include <string>
#include <vector>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// The experiment's name, or else its model's, and whether the result is partial.
std::string Title(const v1::Result& result);

bool HasReplications(const v1::Result& result);
// "3 scenarios × 1,000 replications", "until 600", and so on. The result must have a scenario.
std::vector<std::string> Facts(const v1::Result& result);

// Lowest first: those that the spec names (below 0), the model's own, its objects', processes'.
int Rank(const v1::MetricSummary& metric, const v1::ExperimentSpec& spec);
// Whether it is among the few figures of its object that people look at first.
bool IsHeadline(const v1::MetricSummary& metric, bool compares);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_HEADLINES_H_

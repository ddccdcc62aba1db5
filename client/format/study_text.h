// What the table and the report both say of a selection or a study.

#ifndef MANYRUN_CLIENT_FORMAT_STUDY_TEXT_H_
#define MANYRUN_CLIENT_FORMAT_STUDY_TEXT_H_

#include <string>
#include <vector>

#include "client/format/ranking.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// "best", "dropped after 40", "too close to call".
std::string StandingOf(const v1::Result& result, const RankedScenario& placing);

// The metrics that a selection's constraints name.
std::vector<std::string> ConstrainedMetrics(const v1::Result& result);

// What a search spent, and if it has not ended, its best point so far.
std::string DescribeSearch(const v1::Result& result);

// "42% ± 3%", or "–" without a share.
std::string ShareText(bool has_share, double share, double half_width);
// The variables that matter most to the first metric, as a sentence. There must be a row.
std::string DescribeSensitivity(const v1::Result& result);
// What the indices mean.
std::string ExplainSensitivity(const v1::Result& result);

// "3.8 to 15.4". The metric must have that interval.
std::string InputIntervalText(const v1::MetricSummary& metric);
// The sample that does most to widen it: "gaps (71%)". Empty if none can be seen to.
std::string MainSampleOf(const v1::Result& result, const v1::MetricSummary& metric);
inline constexpr char kInputIntervalMeaning[] =
    "The wider interval allows for the luck of the observed data, as well as the simulation's. "
    "More replications will hardly narrow it: collect more of the sample that is named.";

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_STUDY_TEXT_H_

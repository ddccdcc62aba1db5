// A result's estimates, rounded for people. Each must have a mean.

#ifndef MANYRUN_CLIENT_FORMAT_ESTIMATE_TEXT_H_
#define MANYRUN_CLIENT_FORMAT_ESTIMATE_TEXT_H_

#include <string>
#include <vector>

#include "client/text/number_format.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

IntervalText EstimateText(const v1::MetricSummary& metric);   // "33.2 ± 1.4", "0 (<0.03%)"
IntervalText EstimateText(const v1::Difference& difference);  // "+18.8 ± 2.2", "-0.4 ?"

// Whether the difference's interval excludes zero, and can be trusted.
bool IsSignificant(const v1::Difference& difference);

// Collects the footnotes that the estimates shown need, such as the meaning of "?".
class Legend {
 public:
  void Include(const v1::MetricSummary& metric);
  std::vector<std::string> Sentences() const;

 private:
  bool has_pooled_ = false;
  bool has_doubt_ = false;
  bool has_bound_ = false;
};

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_FORMAT_ESTIMATE_TEXT_H_

#ifndef MANYRUN_SERVER_FIT_FITTING_H_
#define MANYRUN_SERVER_FIT_FITTING_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "manyrun/v1/fit.pb.h"

namespace manyrun::server {

// It calls `may_go_on` often, and gives CANCELLED once that is false.
absl::StatusOr<v1::FitResult> AnswerFit(const v1::FitRequest& request,
                                        absl::FunctionRef<bool()> may_go_on);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_FIT_FITTING_H_

// Translates between the engine's values and the records that are stored or sent to workers.

#ifndef MANYRUN_SERVER_CONVERT_RECORDS_H_
#define MANYRUN_SERVER_CONVERT_RECORDS_H_

#include <optional>
#include <string>
#include <string_view>

#include "engine/experiment/run/loan.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/warmup/warmup_choice.h"
#include "manyrun/internal/records.pb.h"

namespace manyrun::server {

// The message's bytes, the same whatever order its maps are in.
std::string CanonicalBytes(const google::protobuf::MessageLite& message);

// The message's bytes, and then their XXH3-64 checksum, most significant byte first.
std::string Seal(const google::protobuf::MessageLite& message);
bool HasValidChecksum(std::string_view sealed);
// Returns false if the bytes are not what Seal made.
bool Unseal(std::string_view sealed, google::protobuf::MessageLite& message);

void BlockToRecord(const OutcomeBlock& block, internal::Block& record);
// Nothing if its columns do not make a table.
std::optional<OutcomeBlock> BlockFromRecord(const internal::Block& record);

internal::Warmup WarmupToRecord(const WarmupChoice& warmup);
WarmupChoice WarmupFromRecord(const internal::Warmup& record);

internal::Task LoanToTask(const Loan& loan);
Loan LoanFromTask(const internal::Task& task);

// Nothing if a block is malformed.
std::optional<Repayment> RepaymentFromRecord(const internal::TaskOutcomes& record);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_RECORDS_H_

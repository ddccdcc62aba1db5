// Converts between the engine's values and the records (proto/manyrun/internal) that are stored or
// exchanged with a cluster's workers.

#ifndef MANYRUN_SERVER_CONVERT_RECORDS_H_
#define MANYRUN_SERVER_CONVERT_RECORDS_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/experiment/run/loan.h"
#include "engine/experiment/run/outcome_block.h"
#include "engine/experiment/summary/result.h"
#include "engine/experiment/warmup/warmup_choice.h"
#include "engine/study/trial_result.h"
#include "manyrun/internal/records.pb.h"

namespace manyrun::server {

// Serialises deterministically, so that the order of map entries does not change the bytes.
std::string CanonicalBytes(const google::protobuf::MessageLite& message);

// A "sealed" message is its serialised bytes followed by their XXH3-64 checksum, most significant
// byte first.
std::string Seal(const google::protobuf::MessageLite& message);
bool HasValidChecksum(std::string_view sealed);
// Returns false if the checksum is wrong or the message does not parse.
bool Unseal(std::string_view sealed, google::protobuf::MessageLite& message);

void BlockToRecord(const OutcomeBlock& block, internal::Block& record);
// Returns nothing if the record is malformed, as when its columns differ in length.
std::optional<OutcomeBlock> BlockFromRecord(const internal::Block& record);

internal::Warmup WarmupToRecord(const WarmupChoice& warmup);
WarmupChoice WarmupFromRecord(const internal::Warmup& record);

internal::Journal JournalToRecord(std::span<const TrialResult> trials);
void AppendJournal(const internal::Journal& record, std::vector<TrialResult>& trials);

internal::Task LoanToTask(const Loan& loan);
Loan LoanFromTask(const internal::Task& task);

// Returns nothing if a block is malformed.
std::optional<Repayment> RepaymentFromRecord(const internal::TaskOutcomes& record);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CONVERT_RECORDS_H_

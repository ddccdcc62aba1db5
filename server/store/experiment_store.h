// The stored experiments of a data folder: their specs, outcomes and statistics. The schema is at
// the top of experiment_store.cc.
//
// An experiment's outcomes are one append-only sequence, and a "position" is an index into it. Its
// statistics are rewritten from time to time, and each version is an "edition". Each time that it
// reaches DONE, its spec and statistics become a "revision", which survives later extensions.

#ifndef MANYRUN_SERVER_STORE_EXPERIMENT_STORE_H_
#define MANYRUN_SERVER_STORE_EXPERIMENT_STORE_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/experiment/run/archive.h"
#include "engine/experiment/warmup/warmup_choice.h"
#include "engine/stats/spread.h"
#include "engine/study/trial_result.h"
#include "manyrun/v1/results.pb.h"
#include "server/store/database.h"

namespace manyrun::server {

// An experiment's row in the catalog: what is known of it without reading anything large.
struct CatalogEntry {
  static constexpr size_t kMaxErrorBytes = 1000;

  bool ended() const { return state != v1::Result::QUEUED; }

  int64_t number = 0;  // Increases with each submission, and is never reused.
  std::string id;
  std::string owner;        // Caller::name of whoever submitted it.
  std::string request_id;   // Unique only among its owner's.
  std::string spec_digest;  // Of the spec as submitted.
  std::string name;
  v1::Provenance build;  // Without the spec.
  int64_t submit_micros = 0;
  int64_t format = 0;  // The version of the store's schema when it was submitted.

  v1::Result::State state = v1::Result::QUEUED;  // Never RUNNING: a restart queues everything.
  std::string error;
  int64_t end_micros = 0;
  int64_t outcomes = 0;
  int64_t expected = 0;     // The total number of outcomes, as estimated when it was queued.
  int64_t crash_count = 0;  // Server crashes since its last outcome. See jobs/crash_loop.h.
  int64_t edition = 0;      // The current edition of its statistics. 0 while it has none.

  // How many times it has been DONE. Revisions are numbered from 1.
  int64_t revisions = 0;
  int64_t revision = 0;  // The one that this entry describes. 0 unless the state is DONE.
};

// Only the writes that a user asked for are synced to the disk, since outcomes can always be
// computed again. Methods give NOT_FOUND for an experiment that has been deleted. Thread-safe.
class ExperimentStore {
 public:
  // The spreads of this many replications take about as much space as the outcomes themselves. So
  // if no scenario can have more, the statistics are stored without spreads, and a reader derives
  // them from the outcomes: see results/derived_spreads.h.
  static constexpr int kFewReplications = Spread::kAlwaysKept;

  static absl::StatusOr<std::unique_ptr<ExperimentStore>> Open(
      const std::filesystem::path& path, Database::Upgrade upgrade = Database::kUpgradeSchema);

  absl::Status Copy(const Database::ByteSink& sink) const { return database_->Copy(sink); }
  // Makes a small write to the same disk succeed even if it is full. See Database::UsingReserve.
  absl::Status UsingReserve(const std::function<absl::Status()>& write) {
    return database_->UsingReserve(write);
  }
  // Reads everything, to check the file's structure and every checksum. Returns how many
  // experiments there are.
  absl::StatusOr<int64_t> Verify() const;

  // Stores a new experiment, and sets the entry's number and format.
  absl::Status Add(CatalogEntry& entry, const v1::ExperimentSpec& spec, const v1::Header& header);
  // Queues an ended experiment again, with a spec that may have a further goal. If it was DONE,
  // that revision keeps its spec and statistics.
  absl::Status Reopen(int64_t number, const v1::ExperimentSpec& spec, int64_t expected);
  absl::Status End(int64_t number, v1::Result::State state, const std::string& error);
  absl::Status SetCrashCount(int64_t number, int64_t count);
  // Atomically removes the experiments from the catalog, which is quick. EmptyTrash then deletes
  // their data in small transactions, so that it does not block other calls.
  absl::Status Remove(std::span<const CatalogEntry> entries);
  absl::Status EmptyTrash(const std::stop_token& stop);

  absl::StatusOr<CatalogEntry> Find(const std::string& id_prefix) const;
  absl::StatusOr<CatalogEntry> FindRevision(const std::string& id_prefix, int64_t revision) const;
  absl::StatusOr<std::optional<CatalogEntry>> FindRequest(const std::string& owner,
                                                          const std::string& request_id) const;
  // Newest first. Lists only those whose id, name or owner holds `search`, in any letter case.
  absl::StatusOr<std::vector<CatalogEntry>> List(int64_t below_number, int limit,
                                                 const std::string& search) const;
  // Oldest first.
  absl::StatusOr<std::vector<CatalogEntry>> ListUnfinished() const;

  // The spec of a revision, or the latest if `revision` is 0.
  absl::StatusOr<v1::ExperimentSpec> ReadSpec(int64_t number, int64_t revision = 0) const;
  // The latest spec, for resuming or extending. If it leaves the number of replications to a
  // default that has since changed, the old default is filled in.
  absl::StatusOr<v1::ExperimentSpec> ReadSpecToRun(const CatalogEntry& entry) const;
  absl::Status ReadHeader(int64_t number, v1::Header& header) const;
  absl::StatusOr<std::optional<WarmupChoice>> ReadWarmup(int64_t number) const;
  absl::Status WriteWarmup(int64_t number, const WarmupChoice& warmup);
  // The results of a study's trials. Each call of AppendJournal makes a document, 'journal N'.
  absl::StatusOr<std::vector<TrialResult>> ReadJournal(int64_t number) const;
  absl::Status AppendJournal(int64_t number, std::span<const TrialResult> trials);

  // Atomically appends outcomes. `position` is how many the experiment has so far.
  absl::Status Append(int64_t number, int64_t position, std::span<const OutcomeBlock> blocks);
  // Reads up to about a megabyte of blocks, starting with the one that holds the outcome at
  // `position`, which must be less than `entry.outcomes`. Moves `position` back to the start of
  // that block.
  absl::StatusOr<std::vector<OutcomeBlock>> ReadOutcomes(const CatalogEntry& entry,
                                                         int64_t& position) const;
  // At least the first kFewReplications outcomes of each scenario in [begin, end), in order.
  absl::StatusOr<std::vector<OutcomeBlock>> ReadFirstOutcomes(int64_t number, int begin,
                                                              int end) const;

  // The outcomes that the experiment had when `entry` was read. The store must outlive the archive.
  absl::StatusOr<std::unique_ptr<Archive>> OpenArchive(const CatalogEntry& entry) const;

  // Statistics are stored in parts, whose merge is the result. The parts are written as a new
  // edition, which readers see once it is published. Publishing deletes the previous edition,
  // unless it belongs to a revision.
  absl::Status WritePart(int64_t number, int64_t edition, int index, const v1::Result& part);
  absl::Status Publish(int64_t number, int64_t edition);
  // Returns nothing after the last part, and UNAVAILABLE if the edition has been replaced.
  absl::StatusOr<std::optional<v1::Result>> ReadPart(int64_t number, int64_t edition,
                                                     int index) const;

 private:
  explicit ExperimentStore(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  const std::unique_ptr<Database> database_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_EXPERIMENT_STORE_H_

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
#include "manyrun/v1/results.pb.h"
#include "server/store/database.h"

namespace manyrun::server {

// What is known of a stored experiment without reading anything large.
struct CatalogEntry {
  static constexpr size_t kMaxErrorBytes = 1000;

  bool ended() const { return state != v1::Result::QUEUED; }

  int64_t number = 0;  // In order of submission. Never used again.
  std::string id;
  std::string request_id;
  std::string spec_digest;  // Of the spec as submitted.
  std::string name;
  v1::Provenance build;  // Without the spec.
  int64_t submit_micros = 0;
  int64_t format = 0;  // That of the store when it was submitted.

  v1::Result::State state = v1::Result::QUEUED;  // Never RUNNING: a restart queues everything.
  std::string error;
  int64_t end_micros = 0;
  int64_t outcomes = 0;
  int64_t expected = 0;     // Outcomes in all, as estimated when it was queued.
  int64_t crash_count = 0;  // Deaths of the server since its last outcome: crash_loop.h.
  int64_t edition = 0;      // Of its statistics. 0 while it has none.

  // A revision is the experiment as it was one of the times that it was DONE. They count from 1.
  int64_t revisions = 0;
  int64_t revision = 0;  // The one that this entry describes. 0 unless the state is DONE.
};

// The experiments in a data folder. Outcomes can always be computed again, so only what a caller
// asks for is synced to the disk. An experiment that is gone gives NOT_FOUND. Thread-safe.
class ExperimentStore {
 public:
  // The spread of so few takes about as much room as their outcomes. If no scenario can have more,
  // the statistics have no spreads, and a reader who wants them works them out.
  static constexpr int kFewReplications = Spread::kAlwaysKept;

  static absl::StatusOr<std::unique_ptr<ExperimentStore>> Open(
      const std::filesystem::path& path, Database::Upgrade upgrade = Database::kUpgradeSchema);

  absl::Status Copy(const Database::ByteSink& sink) const { return database_->Copy(sink); }
  // For a small write to the same disk, which must work even if that is full.
  absl::Status UsingReserve(const std::function<absl::Status()>& write) {
    return database_->UsingReserve(write);
  }
  // Reads everything, to check the file's structure and every checksum. Returns how many
  // experiments there are.
  absl::StatusOr<int64_t> Verify() const;

  // Sets the entry's number.
  absl::Status Add(CatalogEntry& entry, const v1::ExperimentSpec& spec, const v1::Header& header);
  // Queues an ended experiment again, with a spec that may stop later. If it was DONE, that
  // revision keeps its spec and statistics.
  absl::Status Reopen(int64_t number, const v1::ExperimentSpec& spec, int64_t expected);
  absl::Status End(int64_t number, v1::Result::State state, const std::string& error);
  absl::Status SetCrashCount(int64_t number, int64_t starts);
  // All or none. Is quick: EmptyTrash gives the space back, a little at a time.
  absl::Status Remove(std::span<const CatalogEntry> entries);
  absl::Status EmptyTrash(const std::stop_token& stop);

  absl::StatusOr<CatalogEntry> Find(const std::string& id_prefix) const;
  absl::StatusOr<CatalogEntry> FindRevision(const std::string& id_prefix, int64_t revision) const;
  absl::StatusOr<std::optional<CatalogEntry>> FindRequest(const std::string& request_id) const;
  // Newest first.
  absl::StatusOr<std::vector<CatalogEntry>> List(int64_t below_number, int most) const;
  // Oldest first.
  absl::StatusOr<std::vector<CatalogEntry>> ListUnended() const;

  // That of a revision, or with 0 the latest.
  absl::StatusOr<v1::ExperimentSpec> ReadSpec(int64_t number, int64_t revision = 0) const;
  // The latest spec, with the count that it began with if today's default would be another.
  absl::StatusOr<v1::ExperimentSpec> ReadSpecToRun(const CatalogEntry& entry) const;
  absl::Status ReadHeader(int64_t number, v1::Header& header) const;
  absl::StatusOr<std::optional<WarmupChoice>> ReadWarmup(int64_t number) const;
  absl::Status WriteWarmup(int64_t number, const WarmupChoice& warmup);

  // All or none. `position` is how many outcomes the experiment has so far.
  absl::Status Append(int64_t number, int64_t position, std::span<const OutcomeBlock> blocks);
  // Up to about a megabyte of blocks, from the one that holds the outcome at `position`, which must
  // be one of the entry's. Moves `position` back to the start of that block.
  absl::StatusOr<std::vector<OutcomeBlock>> ReadOutcomes(const CatalogEntry& entry,
                                                         int64_t& position) const;
  // The first kFewReplications, or more, of each scenario from `begin` up to `end`, in order.
  absl::StatusOr<std::vector<OutcomeBlock>> ReadFirstOutcomes(int64_t number, int begin,
                                                              int end) const;

  // The outcomes that the experiment had when `entry` was read. The store must outlive the archive.
  absl::StatusOr<std::unique_ptr<Archive>> OpenArchive(const CatalogEntry& entry) const;

  // Statistics are the merge of some parts. They are written as a new edition, which readers see
  // once it is published. That removes the one before, unless it is a revision's.
  absl::Status WritePart(int64_t number, int64_t edition, int index, const v1::Result& part);
  absl::Status Publish(int64_t number, int64_t edition);
  // Null after the last. UNAVAILABLE once the edition is replaced.
  absl::StatusOr<std::optional<v1::Result>> ReadPart(int64_t number, int64_t edition,
                                                     int index) const;

 private:
  explicit ExperimentStore(std::unique_ptr<Database> database) : database_(std::move(database)) {}

  const std::unique_ptr<Database> database_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_EXPERIMENT_STORE_H_

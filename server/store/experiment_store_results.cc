// The part of ExperimentStore that holds outcomes and statistics.

#include <algorithm>
#include <limits>
#include <map>

#include "proto/status_macros.h"
#include "server/convert/records.h"
#include "server/store/experiment_store.h"
#include "server/store/packing.h"
#include "server/store/sql.h"

namespace manyrun::server {
namespace {

// Bounds both a watcher's memory and how long it holds the database's mutex.
constexpr int64_t kBytesPerRead = int64_t{256} << 10;

absl::Status DamagedOutcomes(const Database& database) {
  return database.Damaged("some of this experiment's outcomes");
}

// Stops, ignoring the remaining blocks, once it has unpacked `max_bytes`.
absl::StatusOr<std::vector<OutcomeBlock>> UnsealBlocks(
    const Database& database, const std::vector<std::string>& sealed,
    int64_t max_bytes = std::numeric_limits<int64_t>::max()) {
  std::vector<OutcomeBlock> blocks;
  internal::Block record;
  for (size_t i = 0; i < sealed.size() && max_bytes > 0; ++i) {
    std::optional<OutcomeBlock> block;
    if (Unseal(sealed[i], record) && Unpack(record)) block = BlockFromRecord(record);
    if (!block) return DamagedOutcomes(database);
    max_bytes -= sizeof(double) * (block->metrics.size() + block->series.size());
    blocks.push_back(*std::move(block));
  }
  return blocks;
}

// `condition` has a placeholder for each of `values`.
template <typename... Values>
absl::StatusOr<std::vector<OutcomeBlock>> SelectBlocks(Database& database, int64_t number,
                                                       const std::string& condition,
                                                       const Values&... values) {
  std::vector<std::string> sealed;
  MANYRUN_RETURN_IF_ERROR(database.Read([&](SQLite::Database& connection) {
    Query query(connection,
                "SELECT data FROM blocks WHERE experiment = ? AND " + condition +
                    " ORDER BY scenario, first_replication",
                number, values...);
    while (query.executeStep()) sealed.push_back(query.Bytes(0));
    return absl::OkStatus();
  }));
  return UnsealBlocks(database, sealed);
}

class StoredArchive final : public Archive {
 public:
  StoredArchive(Database& database, int64_t number, std::map<int, int64_t> sizes)
      : database_(database), number_(number), sizes_(std::move(sizes)) {}

  int64_t size(int scenario) const override {
    const auto found = sizes_.find(scenario);
    return found == sizes_.end() ? 0 : found->second;
  }

  absl::StatusOr<std::vector<OutcomeBlock>> Read(int scenario, int64_t begin,
                                                 int64_t end) const override {
    return SelectBlocks(database_, number_,
                        "scenario = ? AND first_replication >= ? AND first_replication < ?",
                        scenario, begin, end);
  }

 private:
  Database& database_;
  const int64_t number_;
  const std::map<int, int64_t> sizes_;
};

}  // namespace

absl::Status ExperimentStore::Append(int64_t number, int64_t position,
                                     std::span<const OutcomeBlock> blocks) {
  std::vector<std::string> sealed;
  int64_t bytes = 0;
  internal::Block record;
  for (const OutcomeBlock& block : blocks) {
    BlockToRecord(block, record);
    Pack(record);
    bytes += sealed.emplace_back(Seal(record)).size();
  }
  MANYRUN_RETURN_IF_ERROR(database_->CheckDiskSpace(bytes));
  return database_->Write(Database::kUnsynced, [&](SQLite::Database& connection) {
    Query insert(connection, "INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)");
    for (size_t i = 0; i < blocks.size(); ++i) {
      const OutcomeBlock& block = blocks[i];
      insert
          .Rebind(number, position, block.scenario, block.first_replication, block.size(),
                  Blob{sealed[i]})
          .exec();
      position += block.size();
    }
    return UpdateEntry(connection, number, "outcomes = ?, fruitless_starts = 0", position);
  });
}

absl::StatusOr<std::vector<OutcomeBlock>> ExperimentStore::ReadOutcomes(const CatalogEntry& entry,
                                                                        int64_t& position) const {
  const int64_t wanted = position;
  std::vector<std::string> sealed;
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    MANYRUN_RETURN_IF_ERROR(CheckExists(connection, entry.number));
    Query query(connection,
                "SELECT position, size, data FROM blocks WHERE experiment = ?1 AND position >= "
                "(SELECT max(position) FROM blocks WHERE experiment = ?1 AND position <= ?2) "
                "AND position < ?3 ORDER BY position",
                entry.number, wanted, entry.outcomes);
    int64_t end = 0;
    for (int64_t bytes = 0; bytes < kBytesPerRead && query.executeStep();) {
      if (sealed.empty()) end = position = query.Number(0);
      if (query.Number(0) != end) break;
      end += query.Number(1);
      bytes += sealed.emplace_back(query.Bytes(2)).size();
    }
    return end > wanted ? absl::OkStatus() : DamagedOutcomes(*database_);
  }));
  return UnsealBlocks(*database_, sealed, /*max_bytes=*/4 * kBytesPerRead);
}

absl::StatusOr<std::vector<OutcomeBlock>> ExperimentStore::ReadFirstOutcomes(int64_t number,
                                                                             int begin,
                                                                             int end) const {
  auto blocks =
      SelectBlocks(*database_, number, "scenario >= ? AND scenario < ? AND first_replication < ?",
                   begin, end, kFewReplications);
  MANYRUN_RETURN_IF_ERROR(database_->Read(
      [&](SQLite::Database& connection) { return CheckExists(connection, number); }));
  return blocks;
}

absl::StatusOr<std::unique_ptr<Archive>> ExperimentStore::OpenArchive(
    const CatalogEntry& entry) const {
  std::map<int, int64_t> sizes;
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    MANYRUN_RETURN_IF_ERROR(CheckExists(connection, entry.number));
    // The first query is answered from an index. The second subtracts the blocks that were stored
    // after `entry` was read, and reads only those.
    Query all(connection,
              "SELECT scenario, sum(size) FROM blocks WHERE experiment = ? GROUP BY scenario",
              entry.number);
    while (all.executeStep()) sizes[all.Number(0)] = all.Number(1);
    Query later(connection,
                "SELECT scenario, size FROM blocks WHERE experiment = ? AND position >= ?",
                entry.number, entry.outcomes);
    while (later.executeStep()) sizes[later.Number(0)] -= later.Number(1);
    return absl::OkStatus();
  }));
  int64_t missing = entry.outcomes;
  for (const auto& [scenario, size] : sizes) missing -= size;
  if (missing != 0) return DamagedOutcomes(*database_);
  return std::make_unique<StoredArchive>(*database_, entry.number, std::move(sizes));
}

absl::Status ExperimentStore::WritePart(int64_t number, int64_t edition, int index,
                                        const v1::Result& part) {
  const std::string sealed = Seal(part);
  MANYRUN_RETURN_IF_ERROR(database_->CheckDiskSpace(sealed.size()));
  return database_->Write(Database::kUnsynced, [&](SQLite::Database& connection) {
    // An interrupted attempt at this edition may have left later parts behind.
    Query(connection, "DELETE FROM statistics WHERE experiment = ? AND edition = ? AND part >= ?",
          number, edition, index)
        .exec();
    Query(connection, "INSERT INTO statistics VALUES (?, ?, ?, ?)", number, edition, index,
          Blob{sealed})
        .exec();
    return CheckExists(connection, number);
  });
}

absl::Status ExperimentStore::Publish(int64_t number, int64_t edition) {
  return database_->Write(Database::kUnsynced, [&](SQLite::Database& connection) {
    Query(connection,
          "DELETE FROM statistics WHERE experiment = ?1 AND edition != ?2 AND "
          "edition NOT IN (SELECT edition FROM revisions WHERE experiment = ?1)",
          number, edition)
        .exec();
    return UpdateEntry(connection, number, "edition = ?", edition);
  });
}

absl::StatusOr<std::optional<v1::Result>> ExperimentStore::ReadPart(int64_t number, int64_t edition,
                                                                    int index) const {
  std::optional<std::string> sealed;
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    Query is_kept(connection,
                  "SELECT edition = ?2 OR "
                  "?2 IN (SELECT edition FROM revisions WHERE experiment = ?1) "
                  "FROM experiments WHERE number = ?1",
                  number, edition);
    if (!is_kept.executeStep()) return Deleted();
    if (is_kept.Number(0) == 0) {
      return absl::UnavailableError("the result changed while it was being read; ask again");
    }
    Query query(connection,
                "SELECT data FROM statistics WHERE experiment = ? AND edition = ? AND part = ?",
                number, edition, index);
    if (query.executeStep()) sealed = query.Bytes(0);
    return absl::OkStatus();
  }));
  if (!sealed && index > 0) return std::nullopt;
  if (v1::Result part; sealed && Unseal(*sealed, part)) return part;
  return database_->Damaged("this experiment's result");
}

}  // namespace manyrun::server

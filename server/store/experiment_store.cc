// The store's schema, its catalog of experiments, and their specs and headers. Outcomes and
// statistics are in experiment_store_results.cc.

#include "server/store/experiment_store.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "proto/infinities.h"
#include "proto/status_macros.h"
#include "server/base/case_folding.h"
#include "server/base/valid_utf8.h"
#include "server/convert/records.h"
#include "server/store/sql.h"

namespace manyrun::server {
namespace {

// The schema's migrations. Never edit a released one: add another, with a new fixture in the tests.
// Every `data` column holds a sealed message (convert/records.h). The column `fruitless_starts` is
// CatalogEntry::crash_count.
constexpr std::array kMigrations = {R"(
  CREATE TABLE experiments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    request_id TEXT NOT NULL,
    spec_digest TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    plugin_hash TEXT NOT NULL,
    submit_micros INTEGER NOT NULL,
    state INTEGER NOT NULL,  -- manyrun.v1.Result.State
    error TEXT NOT NULL DEFAULT '',
    end_micros INTEGER NOT NULL DEFAULT 0,
    outcomes INTEGER NOT NULL DEFAULT 0,
    expected INTEGER NOT NULL,
    fruitless_starts INTEGER NOT NULL DEFAULT 0,
    edition INTEGER NOT NULL DEFAULT 0);
  CREATE INDEX experiments_by_request ON experiments (request_id);

  CREATE TABLE documents (
    experiment INTEGER NOT NULL,
    kind TEXT NOT NULL,  -- spec, header or warmup
    data BLOB NOT NULL,
    PRIMARY KEY (experiment, kind));

  CREATE TABLE statistics (
    experiment INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    part INTEGER NOT NULL,
    data BLOB NOT NULL,  -- manyrun.v1.Result
    PRIMARY KEY (experiment, edition, part));

  CREATE TABLE blocks (
    experiment INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- how many of the experiment's outcomes come before it
    scenario INTEGER NOT NULL,
    first_replication INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL,  -- manyrun.internal.Block
    PRIMARY KEY (experiment, position));
  CREATE INDEX blocks_by_replication ON blocks (experiment, scenario, first_replication, size);

  -- Deleted experiments that may still have rows in the tables above.
  CREATE TABLE trash (experiment INTEGER PRIMARY KEY);
)",
                                    R"(
  -- That of the store when the experiment was submitted.
  ALTER TABLE experiments ADD COLUMN format INTEGER NOT NULL DEFAULT 1;

  -- Each time that an experiment was DONE and then extended. Its spec is the document 'spec N'.
  CREATE TABLE revisions (
    experiment INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    end_micros INTEGER NOT NULL,
    outcomes INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    PRIMARY KEY (experiment, revision));
  ALTER TABLE experiments ADD COLUMN past_revisions INTEGER NOT NULL DEFAULT 0;

  -- Freeing a large row then writes little, and so can be done on a full disk.
  PRAGMA auto_vacuum = INCREMENTAL;
)",
                                    R"(
  -- The name of the token that submitted it. Empty for the server's own token.
  ALTER TABLE experiments ADD COLUMN owner TEXT NOT NULL DEFAULT '';
)"};

CatalogEntry EntryOf(Query& row) {
  const auto number = [&](const char* column) { return row.getColumn(column).getInt64(); };
  const auto text = [&](const char* column) {
    return ValidUtf8(row.getColumn(column).getString());
  };
  CatalogEntry entry{.number = number("number"),
                     .id = text("id"),
                     .owner = text("owner"),
                     .request_id = text("request_id"),
                     .spec_digest = text("spec_digest"),
                     .name = text("name"),
                     .submit_micros = number("submit_micros"),
                     .format = number("format"),
                     .state = static_cast<v1::Result::State>(number("state")),
                     .error = text("error"),
                     .end_micros = number("end_micros"),
                     .outcomes = number("outcomes"),
                     .expected = number("expected"),
                     .crash_count = number("fruitless_starts"),
                     .edition = number("edition"),
                     .revisions = number("past_revisions")};
  if (entry.state == v1::Result::DONE) entry.revision = ++entry.revisions;
  entry.build.set_version(text("version"));
  entry.build.set_fingerprint(number("fingerprint"));
  entry.build.set_plugin_hash(text("plugin_hash"));
  return entry;
}

template <typename... Values>
absl::StatusOr<std::vector<CatalogEntry>> SelectEntries(Database& database,
                                                        const std::string& condition,
                                                        const Values&... values) {
  std::vector<CatalogEntry> entries;
  MANYRUN_RETURN_IF_ERROR(database.Read([&](SQLite::Database& connection) {
    Query query(connection, "SELECT * FROM experiments WHERE " + condition, values...);
    while (query.executeStep()) entries.push_back(EntryOf(query));
    return absl::OkStatus();
  }));
  return entries;
}

void WriteDocument(SQLite::Database& connection, int64_t number, const std::string& kind,
                   const std::string& sealed) {
  Query(connection, "REPLACE INTO documents VALUES (?, ?, ?)", number, kind, Blob{sealed}).exec();
}

// Returns false if the experiment has no document of that kind.
absl::StatusOr<bool> FindDocument(Database& database, int64_t number, const std::string& kind,
                                  google::protobuf::MessageLite& message) {
  std::optional<std::string> sealed;
  MANYRUN_RETURN_IF_ERROR(database.Read([&](SQLite::Database& connection) {
    Query query(connection, "SELECT data FROM documents WHERE experiment = ? AND kind = ?", number,
                kind);
    if (query.executeStep()) sealed = query.Bytes(0);
    return CheckExists(connection, number);
  }));
  if (sealed && !Unseal(*sealed, message)) return database.Damaged("this experiment's " + kind);
  return sealed.has_value();
}

absl::Status ReadDocument(Database& database, int64_t number, const std::string& kind,
                          google::protobuf::MessageLite& message) {
  MANYRUN_LET(is_found, FindDocument(database, number, kind, message));
  return is_found ? absl::OkStatus() : database.Damaged("this experiment has no " + kind);
}

std::string KindOfSpec(int64_t revision) { return absl::StrCat("spec ", revision); }

std::string KindOfJournal(int64_t page) { return absl::StrCat("journal ", page); }

// If the experiment is DONE, saves its spec and statistics as a revision.
void KeepRevision(SQLite::Database& connection, int64_t number) {
  Query entry(connection,
              "UPDATE experiments SET past_revisions = past_revisions + 1 "
              "WHERE number = ? AND state = ?",
              number, v1::Result::DONE);
  if (entry.exec() == 0) return;
  Query(connection,
        "INSERT INTO revisions SELECT number, past_revisions, end_micros, outcomes, edition "
        "FROM experiments WHERE number = ?",
        number)
      .exec();
  Query revision(connection, "SELECT past_revisions FROM experiments WHERE number = ?", number);
  revision.executeStep();
  Query(connection, "UPDATE documents SET kind = ? WHERE experiment = ? AND kind = 'spec'",
        KindOfSpec(revision.Number(0)), number)
      .exec();
}

// Deletes a few rows of what is in the trash. Returns false once it is empty.
bool DeleteSomeTrash(SQLite::Database& connection) {
  for (const char* table : {"statistics", "blocks", "documents", "revisions"}) {
    Query deletion(
        connection,
        absl::StrCat("DELETE FROM ", table, " WHERE rowid IN (SELECT rowid FROM ", table,
                     " WHERE experiment = (SELECT max(experiment) FROM trash) LIMIT 64)"));
    if (deletion.exec() > 0) return true;
  }
  return connection.exec(
             "DELETE FROM trash WHERE experiment = (SELECT max(experiment) FROM trash)") > 0;
}

// Truncates the file by a few free pages. Returns false once it has none.
bool DropSomeFreePages(SQLite::Database& connection) {
  const int64_t pages = connection.execAndGet("PRAGMA page_count").getInt64();
  connection.exec("PRAGMA incremental_vacuum(32)");
  return connection.execAndGet("PRAGMA page_count").getInt64() < pages;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ExperimentStore>> ExperimentStore::Open(
    const std::filesystem::path& path, Database::Upgrade upgrade) {
  MANYRUN_LET(database, Database::Open(path, kMigrations, upgrade));
  return std::unique_ptr<ExperimentStore>(new ExperimentStore(std::move(database)));
}

absl::StatusOr<int64_t> ExperimentStore::Verify() const {
  int64_t experiments = 0;
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    if (connection.execAndGet("PRAGMA integrity_check(1)").getString() != "ok") {
      return database_->Damaged("its pages do not fit together");
    }
    for (const char* table : {"documents", "statistics", "blocks"}) {
      Query rows(connection, absl::StrCat("SELECT id, data FROM ", table,
                                          " JOIN experiments ON number = experiment"));
      while (rows.executeStep()) {
        if (HasValidChecksum(rows.Bytes(1))) continue;
        return database_->Damaged("part of the experiment " + ValidUtf8(rows.Bytes(0)));
      }
    }
    experiments = connection.execAndGet("SELECT count(*) FROM experiments").getInt64();
    return absl::OkStatus();
  }));
  return experiments;
}

absl::Status ExperimentStore::Add(CatalogEntry& entry, const v1::ExperimentSpec& spec,
                                  const v1::Header& header) {
  const std::string sealed_spec = Seal(spec);
  const std::string sealed_header = Seal(header);
  MANYRUN_RETURN_IF_ERROR(database_->CheckDiskSpace(sealed_spec.size() + sealed_header.size()));
  return database_->Write(Database::kSynced, [&](SQLite::Database& connection) {
    Query(
        connection,
        "INSERT INTO experiments (id, request_id, spec_digest, name, version, fingerprint, "
        "plugin_hash, submit_micros, state, expected, format, owner) VALUES (?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?, ?)",
        entry.id, entry.request_id, entry.spec_digest, entry.name, entry.build.version(),
        entry.build.fingerprint(), entry.build.plugin_hash(), entry.submit_micros, entry.state,
        entry.expected, entry.format = kMigrations.size(), entry.owner)
        .exec();
    entry.number = connection.getLastInsertRowid();
    WriteDocument(connection, entry.number, "spec", sealed_spec);
    WriteDocument(connection, entry.number, "header", sealed_header);
    return absl::OkStatus();
  });
}

absl::Status ExperimentStore::Reopen(int64_t number, const v1::ExperimentSpec& spec,
                                     int64_t expected) {
  const std::string sealed = Seal(spec);
  MANYRUN_RETURN_IF_ERROR(database_->CheckDiskSpace(sealed.size()));
  return database_->Write(Database::kSynced, [&](SQLite::Database& connection) {
    KeepRevision(connection, number);
    WriteDocument(connection, number, "spec", sealed);
    return UpdateEntry(connection, number,
                       "state = ?, error = '', end_micros = 0, fruitless_starts = 0, expected = ?",
                       v1::Result::QUEUED, expected);
  });
}

absl::Status ExperimentStore::End(int64_t number, v1::Result::State state,
                                  const std::string& error) {
  const auto durability = state == v1::Result::DONE ? Database::kUnsynced : Database::kSynced;
  return database_->WriteUsingReserve(durability, [&](SQLite::Database& connection) {
    return UpdateEntry(connection, number, "state = ?, error = ?, end_micros = ?", state,
                       Abridge(error, CatalogEntry::kMaxErrorBytes),
                       absl::ToUnixMicros(absl::Now()));
  });
}

absl::Status ExperimentStore::SetCrashCount(int64_t number, int64_t count) {
  return database_->WriteUsingReserve(Database::kUnsynced, [&](SQLite::Database& connection) {
    return UpdateEntry(connection, number, "fruitless_starts = ?", count);
  });
}

absl::Status ExperimentStore::Remove(std::span<const CatalogEntry> entries) {
  return database_->WriteUsingReserve(Database::kSynced, [&](SQLite::Database& connection) {
    for (const CatalogEntry& entry : entries) {
      if (Query(connection, "DELETE FROM experiments WHERE number = ?", entry.number).exec() == 0) {
        return Deleted();
      }
      Query(connection, "INSERT INTO trash VALUES (?)", entry.number).exec();
    }
    return absl::OkStatus();
  });
}

absl::Status ExperimentStore::EmptyTrash(const std::stop_token& stop) {
  for (bool more = true; more && !stop.stop_requested();) {
    const auto start = std::chrono::steady_clock::now();
    MANYRUN_RETURN_IF_ERROR(
        database_->WriteUsingReserve(Database::kUnsynced, [&](SQLite::Database& connection) {
          more = DeleteSomeTrash(connection) || DropSomeFreePages(connection);
          return absl::OkStatus();
        }));
    // The database's mutex is not fair, so other threads need a pause in which to take it.
    std::this_thread::sleep_for((std::chrono::steady_clock::now() - start) / 4);
  }
  return database_->TruncateLog();  // The file shrinks only at a checkpoint.
}

absl::StatusOr<CatalogEntry> ExperimentStore::Find(const std::string& id_prefix) const {
  if (id_prefix.empty()) return absl::InvalidArgumentError("id: it is missing");
  const std::string prefix = absl::AsciiStrToLower(id_prefix);
  MANYRUN_LET(entries, SelectEntries(*database_, "id >= ? AND id < ? ORDER BY id LIMIT 2", prefix,
                                     prefix + "g"));
  if (entries.empty()) {
    return absl::NotFoundError(absl::StrCat("no experiment has the id '", id_prefix, "'"));
  }
  if (entries.size() == 1) return std::move(entries[0]);
  return absl::InvalidArgumentError(absl::StrCat("id: '", id_prefix, "' is ambiguous: both ",
                                                 entries[0].id, " and ", entries[1].id,
                                                 " start so"));
}

absl::StatusOr<CatalogEntry> ExperimentStore::FindRevision(const std::string& id_prefix,
                                                           int64_t revision) const {
  MANYRUN_LET(entry, Find(id_prefix));
  if (revision > entry.revisions) {
    return absl::NotFoundError(absl::StrCat("the experiment has no revision ", revision, ": ",
                                            entry.revisions == 0
                                                ? "it has never been done"
                                                : absl::StrCat("its last is ", entry.revisions)));
  }
  if (revision == entry.revision) return std::move(entry);
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    Query row(connection,
              "SELECT end_micros, outcomes, edition FROM revisions "
              "WHERE experiment = ? AND revision = ?",
              entry.number, revision);
    if (!row.executeStep()) return Deleted();
    entry.end_micros = row.Number(0);
    entry.outcomes = entry.expected = row.Number(1);
    entry.edition = row.Number(2);
    return absl::OkStatus();
  }));
  entry.state = v1::Result::DONE;
  entry.error.clear();
  entry.revision = revision;
  return std::move(entry);
}

absl::StatusOr<std::optional<CatalogEntry>> ExperimentStore::FindRequest(
    const std::string& owner, const std::string& request_id) const {
  if (request_id.empty()) return std::nullopt;
  MANYRUN_LET(entries,
              SelectEntries(*database_, "request_id = ? AND owner = ?", request_id, owner));
  if (entries.empty()) return std::nullopt;
  return std::move(entries[0]);
}

// SQL's LIKE would give some characters a meaning, and knows the letter case of ASCII only.
absl::StatusOr<std::vector<CatalogEntry>> ExperimentStore::List(int64_t below_number, int limit,
                                                                const std::string& search) const {
  const std::string wanted = FoldCase(search);
  std::vector<CatalogEntry> entries;
  MANYRUN_RETURN_IF_ERROR(database_->Read([&](SQLite::Database& connection) {
    Query row(connection, "SELECT * FROM experiments WHERE number < ? ORDER BY number DESC",
              below_number);
    const auto matches = [&](const char* column) {
      return absl::StrContains(FoldCase(row.getColumn(column).getString()), wanted);
    };
    while (std::ssize(entries) < limit && row.executeStep()) {
      if (matches("id") || matches("name") || matches("owner")) entries.push_back(EntryOf(row));
    }
    return absl::OkStatus();
  }));
  return entries;
}

absl::StatusOr<std::vector<CatalogEntry>> ExperimentStore::ListUnfinished() const {
  return SelectEntries(*database_, "state = ? ORDER BY number", v1::Result::QUEUED);
}

absl::StatusOr<v1::ExperimentSpec> ExperimentStore::ReadSpecToRun(const CatalogEntry& entry) const {
  constexpr int kDefaultCountOfFormat1 = 30;
  MANYRUN_LET(spec, ReadSpec(entry.number));
  if (entry.format == 1 && !spec.has_replications() && !spec.has_precision() &&
      !spec.has_select()) {
    spec.set_replications(kDefaultCountOfFormat1);
  }
  return std::move(spec);
}

absl::StatusOr<v1::ExperimentSpec> ExperimentStore::ReadSpec(int64_t number,
                                                             int64_t revision) const {
  v1::ExperimentSpec spec;
  MANYRUN_LET(is_past, revision > 0 ? FindDocument(*database_, number, KindOfSpec(revision), spec)
                                    : absl::StatusOr<bool>(false));
  if (!is_past) MANYRUN_RETURN_IF_ERROR(ReadDocument(*database_, number, "spec", spec));
  SpellOutInfinities(spec);  // Version 0.1.0 stored them as numbers.
  return spec;
}

absl::Status ExperimentStore::ReadHeader(int64_t number, v1::Header& header) const {
  return ReadDocument(*database_, number, "header", header);
}

absl::StatusOr<std::optional<WarmupChoice>> ExperimentStore::ReadWarmup(int64_t number) const {
  internal::Warmup record;
  MANYRUN_LET(is_found, FindDocument(*database_, number, "warmup", record));
  if (!is_found) return std::nullopt;
  return WarmupFromRecord(record);
}

absl::Status ExperimentStore::WriteWarmup(int64_t number, const WarmupChoice& warmup) {
  return database_->Write(Database::kUnsynced, [&](SQLite::Database& connection) {
    WriteDocument(connection, number, "warmup", Seal(WarmupToRecord(warmup)));
    return CheckExists(connection, number);
  });
}

absl::StatusOr<std::vector<TrialResult>> ExperimentStore::ReadJournal(int64_t number) const {
  std::vector<TrialResult> trials;
  for (int64_t page = 0;; ++page) {
    internal::Journal record;
    MANYRUN_LET(is_found, FindDocument(*database_, number, KindOfJournal(page), record));
    if (!is_found) return trials;
    server::AppendJournal(record, trials);
  }
}

absl::Status ExperimentStore::AppendJournal(int64_t number, std::span<const TrialResult> trials) {
  const std::string sealed = Seal(JournalToRecord(trials));
  MANYRUN_RETURN_IF_ERROR(database_->CheckDiskSpace(sealed.size()));
  return database_->Write(Database::kUnsynced, [&](SQLite::Database& connection) {
    Query pages(connection,
                "SELECT count(*) FROM documents WHERE experiment = ? AND kind GLOB 'journal *'",
                number);
    pages.executeStep();
    WriteDocument(connection, number, KindOfJournal(pages.Number(0)), sealed);
    return UpdateEntry(connection, number, "fruitless_starts = ?", 0);
  });
}

}  // namespace manyrun::server

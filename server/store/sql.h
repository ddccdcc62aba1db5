// SQL helpers for the two source files of ExperimentStore.

#ifndef MANYRUN_SERVER_STORE_SQL_H_
#define MANYRUN_SERVER_STORE_SQL_H_

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace manyrun::server {

// Binds a string as a BLOB, without copying it. The bytes must outlive the statement's execution.
struct Blob {
  const std::string& bytes;
};

// A prepared statement, with `values` bound to its placeholders.
class Query : public SQLite::Statement {
 public:
  template <typename... Values>
  Query(SQLite::Database& connection, const std::string& sql, const Values&... values)
      : Statement(connection, sql) {
    Rebind(values...);
  }

  template <typename... Values>
  Query& Rebind(const Values&... values) {
    reset();
    [[maybe_unused]] int index = 0;
    (Bind(++index, values), ...);
    return *this;
  }

  int64_t Number(int column) { return getColumn(column).getInt64(); }
  std::string Bytes(int column) { return getColumn(column).getString(); }

 private:
  void Bind(int index, int64_t number) { bind(index, number); }
  void Bind(int index, const std::string& text) { bind(index, text); }
  void Bind(int index, Blob blob) { bindNoCopy(index, blob.bytes.data(), blob.bytes.size()); }
};

inline absl::Status Deleted() { return absl::NotFoundError("the experiment was deleted"); }

inline absl::Status CheckExists(SQLite::Database& connection, int64_t number) {
  return Query(connection, "SELECT 1 FROM experiments WHERE number = ?", number).executeStep()
             ? absl::OkStatus()
             : Deleted();
}

// Updates one row of `experiments`. `assignments` has a placeholder for each of `values`.
template <typename... Values>
absl::Status UpdateEntry(SQLite::Database& connection, int64_t number,
                         const std::string& assignments, const Values&... values) {
  Query update(connection, "UPDATE experiments SET " + assignments + " WHERE number = ?", values...,
               number);
  return update.exec() == 1 ? absl::OkStatus() : Deleted();
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_STORE_SQL_H_

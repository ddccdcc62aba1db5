// Backs up and restores a data folder that no server is using.

#ifndef MANYRUN_SERVER_BACKUP_H_
#define MANYRUN_SERVER_BACKUP_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"

namespace manyrun {

// Gives `sink` the bytes that the call Backup would. An older store is not upgraded.
absl::Status BackUpStore(const std::string& folder,
                         const std::function<absl::Status(const std::string&)>& sink);

struct RestoredStore {
  int64_t experiments = 0;
  std::string replaced;  // Where the store that the folder had is now. Empty if it had none.
};

// Makes `backup` the folder's store, once all of it has been checked, and deletes nothing. It is
// what Backup gave, or else a data folder or its store.db.
absl::StatusOr<RestoredStore> RestoreStore(const std::string& backup, const std::string& folder);

}  // namespace manyrun

#endif  // MANYRUN_SERVER_BACKUP_H_

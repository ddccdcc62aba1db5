// Backs up and restores a data folder that no server is using.

#ifndef MANYRUN_SERVER_BACKUP_H_
#define MANYRUN_SERVER_BACKUP_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"

namespace manyrun {

// Gives `sink` the same bytes as the Backup RPC would. A store with an older schema is not
// upgraded.
absl::Status BackUpStore(const std::string& folder,
                         const std::function<absl::Status(const std::string&)>& sink);

struct RestoredStore {
  int64_t experiments = 0;
  std::string replaced;  // The folder that the old store was moved to. Empty if there was none.
};

// Verifies all of `backup`, and then makes it the folder's store. The old store is moved aside,
// never deleted. `backup` is a file from the Backup RPC, a data folder, or a data folder's
// store.db.
absl::StatusOr<RestoredStore> RestoreStore(const std::string& backup, const std::string& folder);

}  // namespace manyrun

#endif  // MANYRUN_SERVER_BACKUP_H_

// Macros that propagate an absl::Status, for both the server and the clients.

#ifndef MANYRUN_PROTO_STATUS_MACROS_H_
#define MANYRUN_PROTO_STATUS_MACROS_H_

#include "absl/status/status.h"

#define MANYRUN_RETURN_IF_ERROR(expression)                             \
  do {                                                                  \
    if (absl::Status macro_status = (expression); !macro_status.ok()) { \
      return macro_status;                                              \
    }                                                                   \
  } while (false)

// Declares `name` as the value of an absl::StatusOr, or returns its error.
#define MANYRUN_LET(name, expression)             \
  auto name##_or = (expression);                  \
  if (!name##_or.ok()) return name##_or.status(); \
  auto& name = *name##_or

#endif  // MANYRUN_PROTO_STATUS_MACROS_H_

// Looks for what independent draws would lack: a trend, or neighbours that are alike.

#ifndef MANYRUN_ENGINE_FIT_ROW_ORDER_H_
#define MANYRUN_ENGINE_FIT_ROW_ORDER_H_

#include <span>
#include <vector>

#include "engine/fit/findings.h"

namespace manyrun::fit {

void NoteRowOrder(std::span<const double> values, std::vector<Note>& notes);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_ROW_ORDER_H_

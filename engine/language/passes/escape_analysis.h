// Finds the records and tuples that need not be built, because nothing could tell them from their
// fields held in separate variables.
//
// Such a cell is only ever read or written field by field, asked for its shape or whether it is
// None, or passed on: along an edge, to a function, or to a new process. Passing it on will copy
// its fields. That is always safe for a cell that nothing changes. One that is changed may be
// passed on in two ways. It may be moved, which means that the giver never uses it again. Or it may
// be lent to a call that only reads it and does not keep it.
//
// All the values that may hold the same cell form a web, which is replaced as a whole or not at
// all. Its cells must have one shape and size.

#ifndef MANYRUN_ENGINE_LANGUAGE_PASSES_ESCAPE_ANALYSIS_H_
#define MANYRUN_ENGINE_LANGUAGE_PASSES_ESCAPE_ANALYSIS_H_

#include <cstdint>
#include <vector>

#include "engine/language/ir/module.h"

namespace manyrun::ir {

struct CellLayout {
  int32_t fields = 0;
  int32_t shape = 0;

  bool operator==(const CellLayout&) const = default;
};

// By function and then by value: the layout of the cell that it holds. One that must stay has no
// fields.
using CellLayouts = std::vector<std::vector<CellLayout>>;

CellLayouts FindReplaceableCells(const Module& module);

}  // namespace manyrun::ir

#endif  // MANYRUN_ENGINE_LANGUAGE_PASSES_ESCAPE_ANALYSIS_H_

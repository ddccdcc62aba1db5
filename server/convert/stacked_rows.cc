#include "server/convert/stacked_rows.h"

#include <cmath>
#include <cstddef>
#include <utility>

#include "engine/bytecode/datum.h"

namespace manyrun::server {
namespace {

// Rows whose file lacks the column are blank.
void AppendColumn(const DataColumn& part, size_t first_row, size_t end_row, DataColumn& whole) {
  if (part.cells.empty() && whole.cells.empty()) return;
  whole.cells.resize(first_row, NAN);
  const auto first_text = static_cast<double>(whole.texts.size());
  for (const double cell : part.cells) {
    whole.cells.push_back(part.texts.empty() ? cell : cell + first_text);
  }
  whole.cells.resize(end_row, NAN);
  whole.texts.insert(whole.texts.end(), part.texts.begin(), part.texts.end());
}

}  // namespace

ParameterValue StackRows(std::span<const ParameterValue> parts) {
  Datum whole = {.kind = Datum::kRows};
  for (const ParameterValue& value : parts) {
    const Datum& part = *AsDatum(value, Datum::kRows);
    whole.text += (whole.text.empty() ? "" : " + ") + part.text;
    whole.columns.resize(part.columns.size());
    for (size_t i = 0; i < part.columns.size(); ++i) {
      AppendColumn(part.columns[i], whole.row_count, whole.row_count + part.row_count,
                   whole.columns[i]);
    }
    whole.row_count += part.row_count;
  }
  return Share(std::move(whole));
}

}  // namespace manyrun::server

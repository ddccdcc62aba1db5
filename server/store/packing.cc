#include "server/store/packing.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>

namespace manyrun::server {
namespace {

using Doubles = google::protobuf::RepeatedField<double>;
using internal::Packing;

// Unlike ==, this distinguishes 0 from -0, and is true for identical NaNs.
bool HaveSameBits(double a, double b) {
  return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
}

bool IsCount(double x) {
  return x >= 0 && x <= std::numeric_limits<uint32_t>::max() &&
         HaveSameBits(static_cast<uint32_t>(x), x);
}

void PackColumns(size_t rows, Doubles& values, Packing& packing) {
  double* kept = values.mutable_data();
  for (std::span<const double> rest(kept, values.size()); !rest.empty();
       rest = rest.subspan(rows)) {
    const std::span<const double> column = rest.first(rows);
    if (std::ranges::all_of(column, [&](double x) { return HaveSameBits(x, column[0]); })) {
      packing.mutable_forms()->push_back(Packing::CONSTANT);
      *kept++ = column[0];
    } else if (std::ranges::all_of(column, IsCount)) {
      packing.mutable_forms()->push_back(Packing::COUNTS);
      packing.mutable_counts()->Add(column.begin(), column.end());
    } else {
      packing.mutable_forms()->push_back(Packing::PLAIN);
      if (kept != column.data()) std::ranges::copy(column, kept);
      kept += rows;
    }
  }
  values.Truncate(kept - values.data());
}

bool UnpackColumns(size_t rows, const Packing& packing, Doubles& values) {
  Doubles packed;
  packed.Swap(&values);
  std::span<const double> doubles(packed.data(), packed.size());
  std::span<const uint32_t> counts(packing.counts().data(), packing.counts_size());
  const auto take = [&](auto& source) {
    values.Add(source.begin(), source.begin() + rows);
    source = source.subspan(rows);
  };
  values.Reserve(rows * packing.forms().size());
  for (const char form : packing.forms()) {
    if (form == Packing::CONSTANT && !doubles.empty()) {
      values.Resize(values.size() + rows, doubles.front());
      doubles = doubles.subspan(1);
    } else if (form == Packing::COUNTS && counts.size() >= rows) {
      take(counts);
    } else if (form == Packing::PLAIN && doubles.size() >= rows) {
      take(doubles);
    } else {
      return false;
    }
  }
  values.Add(doubles.begin(), doubles.end());
  return counts.empty();
}

}  // namespace

void Pack(internal::Block& block) {
  const size_t rows = block.stop_reasons().size();
  PackColumns(rows, *block.mutable_end_times(), *block.mutable_end_times_packing());
  PackColumns(rows, *block.mutable_metrics(), *block.mutable_metrics_packing());
  PackColumns(rows, *block.mutable_series(), *block.mutable_series_packing());
  if (block.controls().empty()) return;
  PackColumns(rows, *block.mutable_controls(), *block.mutable_controls_packing());
}

bool Unpack(internal::Block& block) {
  const size_t rows = block.stop_reasons().size();
  return UnpackColumns(rows, block.end_times_packing(), *block.mutable_end_times()) &&
         UnpackColumns(rows, block.metrics_packing(), *block.mutable_metrics()) &&
         UnpackColumns(rows, block.series_packing(), *block.mutable_series()) &&
         UnpackColumns(rows, block.controls_packing(), *block.mutable_controls());
}

}  // namespace manyrun::server

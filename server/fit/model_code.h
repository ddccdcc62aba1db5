// Writes what was fitted as text to paste into a model.

#ifndef MANYRUN_SERVER_FIT_MODEL_CODE_H_
#define MANYRUN_SERVER_FIT_MODEL_CODE_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace manyrun::server {

struct GroupCode {
  std::string name;
  size_t count = 0;
  std::string expression;
  std::vector<double> empirical_values;  // If there are any, the expression draws from them.
};

// A function that draws a value. `by` is the heading of the groups' names, or is empty.
std::string DrawingCode(const std::string& heading, const std::string& by,
                        std::span<const GroupCode> groups);

// A rate, or with `by` a dict of them.
std::string RateCode(const std::string& by, std::span<const GroupCode> groups);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_FIT_MODEL_CODE_H_

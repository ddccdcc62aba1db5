#ifndef MANYRUN_CLIENT_REPORT_REPORT_H_
#define MANYRUN_CLIENT_REPORT_REPORT_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "manyrun/v1/fit.pb.h"
#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Gives `write`, in pieces, one HTML page that needs no other file and no network. The result may
// be in any state. The same result always gives the same page. The table at the top has the
// metrics that `patterns`, as --metrics takes them, ask for.
void WriteReport(const v1::Result& result, const std::function<void(std::string_view)>& write,
                 std::span<const std::string> patterns = {});
void WriteReport(const v1::FitResult& result, const std::function<void(std::string_view)>& write);

// One line of JSON: all that the page's `showReport` needs.
std::string ReportData(const v1::Result& result);
std::string ReportData(const v1::FitResult& result);

// Writes `page` with `json` in place of its first @DATA@, which must be in a script element.
void WritePage(std::string_view page, std::string_view json,
               const std::function<void(std::string_view)>& write);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPORT_REPORT_H_

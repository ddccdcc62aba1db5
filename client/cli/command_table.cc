#include "client/cli/command_table.h"

namespace manyrun::client {
namespace {

constexpr char kLocalGroup[] = "Commands";
constexpr char kSharedGroup[] = "Sharing a server";
constexpr char kProgramGroup[] = "For other programs";

constexpr Operand kFileOperand{"FILE", "A model (.sim, .py) or a spec (.yaml, .yml, .json)",
                               &Options::file, "clinic.sim --until 600"};
constexpr Operand kDataOperand{"FILE", "A CSV file or a workbook (.xlsx)", &Options::file,
                               "tickets.csv --column minutes"};
constexpr Operand kIdOperand{"ID", "As 'manyrun list' shows it; its start will do", &Options::id,
                             "3f9a"};
constexpr Operand kIdsOperand{"ID", "One or more, each with at least its first 8 digits",
                              &Options::ids, "3f9a61c0"};
constexpr Operand kNewBackupOperand{"FILE", "Where to write the backup", &Options::file,
                                    "monday.db"};
constexpr Operand kOldBackupOperand{
    "FILE", "What 'manyrun backup' wrote, or a copy of a data folder", &Options::file, "monday.db"};
constexpr Operand kActionOperand{"ACTION", "add, list or revoke", &Options::file, "list"};
constexpr Operand kNameOperand{"NAME", "For NAME.sim and NAME.yaml (default: model)",
                               &Options::file, nullptr};
constexpr Operand kWorkOperand{"FILE|FOLDER", "What to open (default: this folder)", &Options::file,
                               nullptr};
constexpr Operand kResultOperand{"FILE", "What --format json printed, or - for standard input",
                                 &Options::file, "result.json --output report.html"};

}  // namespace

std::span<const Command> Commands() {
  // clang-format off
  static const Command kCommands[] = {
      {kLocalGroup, "init", "Write a model and a spec to start from", &kNameOperand,
       {}, InitCommand, R"(
  manyrun init shop && manyrun run shop.yaml)"},

      {kLocalGroup, "ui", "Edit, run and replay models in a browser", &kWorkOperand,
       {UiFlags, LocalFlags, ServerFlags}, UiCommand, R"(
  manyrun ui
  manyrun ui clinic.yaml --no-browser --port 8080)"},

      {kLocalGroup, "run", "Run an experiment and print its results", &kFileOperand,
       {OverrideFlags, ResultFlags, LocalFlags, ServerFlags}, RunCommand, R"(
  manyrun run clinic.sim --until 600 -n 100 --set doctors=6
  manyrun run clinic.sim --until 600 --sweep doctors=4:7 --metrics 'doctor.*'
  manyrun run clinic.yaml --minimize stay.mean --tolerance 0.5
  manyrun run clinic.yaml --series 30 --report clinic.html
  manyrun run clinic.yaml --format json > result.json)"},

      {kLocalGroup, "check", "Find errors, and list parameters and metrics", &kFileOperand,
       {OverrideFlags, CheckFlags, LocalFlags, ServerFlags}, CheckCommand, R"(
  manyrun check clinic.sim
  manyrun check clinic.yaml --sweep doctors=4:7)"},

      {kLocalGroup, "trace", "Replay one replication, event by event", &kFileOperand,
       {TraceFlags, OverrideFlags, LocalFlags, ServerFlags}, TraceCommand, R"(
  manyrun trace clinic.sim --until 600 --from 100 --to 120
  manyrun trace clinic.yaml --scenario busier --replication 3 --process patient#17
  manyrun trace clinic.yaml --format chrome > trace.json
  manyrun trace clinic.yaml --format html > replay.html)"},

      {kLocalGroup, "log", "Print a CSV row for each request, process or entry", &kFileOperand,
       {LogFlags, OverrideFlags, LocalFlags, ServerFlags}, LogCommand, R"(
  manyrun log clinic.yaml > requests.csv
  manyrun log clinic.yaml processes --scenario busier --replication 0:29
  manyrun log --id 3f9a visits)"},

      {kLocalGroup, "profile", "Show which lines of a model do most of its work", &kFileOperand,
       {ProfileFlags, OverrideFlags, LocalFlags, ServerFlags}, ProfileCommand, R"(
  manyrun profile clinic.sim --until 600
  manyrun profile clinic.yaml --scenario busier --replication 0:9 --all)"},

      {kLocalGroup, "fit", "Find distributions and rates of arrival from data", &kDataOperand,
       {FitFlags, DataFileFlags, FitOutputFlags, ServerFlags}, FitCommand, R"(
  manyrun fit tickets.csv --column minutes --by type
  manyrun fit tickets.csv --start began --end ended --unit minutes
  manyrun fit tickets.csv --arrivals created --every 1h --period 1d)"},

      {kSharedGroup, "serve", "Run and store experiments for clients", nullptr,
       {ServeFlags, LocalFlags, AccessFlags, LimitFlags}, ServeCommand, R"(
  manyrun serve
  manyrun serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem)"},

      {kSharedGroup, "submit", "Start an experiment, and print its id", &kFileOperand,
       {OverrideFlags, SubmitFlags, ServerFlags}, SubmitCommand, R"(
  manyrun submit clinic.yaml -n 1000000
  manyrun submit --id 3f9a --seed 2
  id=$(manyrun submit clinic.yaml --server big:50051 --tls-ca ca.pem))"},

      {kSharedGroup, "watch", "Wait for an experiment, and print its results", &kIdOperand,
       {ResultFlags, ServerFlags}, WatchCommand, R"(
  manyrun watch 3f9a --runs runs.csv)"},

      {kSharedGroup, "results", "Print an experiment's results so far", &kIdOperand,
       {RevisionFlags, ResultFlags, ServerFlags}, ResultsCommand, R"(
  manyrun results 3f9a --report clinic.html
  manyrun results 3f9a --revision 1 --runs runs.csv)"},

      {kSharedGroup, "list", "List the stored experiments, newest first", nullptr,
       {ListFlags, ServerFlags}, ListCommand, R"(
  manyrun list --limit 10
  manyrun list --search clinic)"},

      {kSharedGroup, "cancel", "Stop an experiment, keeping what is finished", &kIdOperand,
       {ServerFlags}, CancelCommand, R"(
  manyrun cancel 3f9a)"},

      {kSharedGroup, "extend", "Add replications to an experiment", &kIdOperand,
       {GoalFlags, ServerFlags}, ExtendCommand, R"(
  manyrun extend 3f9a -n 5000 && manyrun watch 3f9a
  manyrun extend 3f9a --precision stay.mean=0.1%)"},

      {kSharedGroup, "delete", "Remove experiments for good", &kIdsOperand,
       {ServerFlags}, DeleteCommand, R"(
  manyrun delete 3f9a61c0 b7d2044e)"},

      {kSharedGroup, "token", "Add, list or revoke a server's named tokens", &kActionOperand,
       {TokenFlags, ServerFlags}, TokenCommand, R"(
  manyrun token add alice --role run
  manyrun token list
  manyrun token revoke alice --server big:50051)"},

      {kSharedGroup, "backup", "Save every stored experiment in one file", &kNewBackupOperand,
       {ServerFlags}, BackupCommand, R"(
  manyrun backup monday.db
  manyrun backup /dev/stdout --server big:50051 | gzip > monday.db.gz)"},

      {kSharedGroup, "restore", "Put a backup in a stopped server's folder", &kOldBackupOperand,
       {RestoreFlags}, RestoreCommand, R"(
  manyrun restore monday.db --data /srv/manyrun)"},

      {kProgramGroup, "spec", "Print a spec as it is sent, with its files read", &kFileOperand,
       {OverrideFlags, SpecOutputFlags}, SpecCommand, R"(
  manyrun spec clinic.yaml -n 100)"},

      {kProgramGroup, "report", "Make the page of --report from a saved result", &kResultOperand,
       {ReportFlags}, ReportCommand, R"(
  manyrun report result.json --output clinic.html)"},

      {kProgramGroup, "health", "Succeed if a server is serving", nullptr,
       {ServerFlags}, HealthCommand, R"(
  manyrun health --server localhost:50051)"},
  };
  // clang-format on
  return kCommands;
}

}  // namespace manyrun::client

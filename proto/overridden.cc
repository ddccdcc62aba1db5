#include "proto/overridden.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace manyrun {
namespace {

constexpr size_t kMostSettingsListed = 5;
constexpr int kMostParametersListed = 100;

std::string ShortestText(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string DescribeOldSetting(const v1::Overridden& setting) {
  if (setting.sweep()) return "the spec's sweep of it";
  if (setting.sample()) return "the spec's sample of it";
  return (setting.has_value() ? ShortestText(setting.value()) : "the value") + " in scenario '" +
         setting.scenario() + "'";
}

std::optional<double> NewNumber(const v1::ExperimentSpec& spec, const std::string& name) {
  const auto value = spec.parameters().find(name);
  if (value == spec.parameters().end() || !value->second.has_number_value()) return std::nullopt;
  return value->second.number_value();
}

// Omits the scenarios that already had the new value, which would distract from those that changed.
// If all had it, they are kept: the override has made the other scenarios the same as these.
void DropUnchanged(std::optional<double> number, std::vector<const v1::Overridden*>& settings) {
  const auto is_unchanged = [&](const v1::Overridden* setting) {
    return setting->has_value() && setting->value() == number;
  };
  if (!std::ranges::all_of(settings, is_unchanged)) std::erase_if(settings, is_unchanged);
}

std::string DescribeNewSetting(const v1::ExperimentSpec& spec, const std::string& name) {
  if (spec.sweep().contains(name)) return "sweeps " + name;
  if (spec.sample().ranges().contains(name)) return "samples " + name;
  const std::optional<double> number = NewNumber(spec, name);
  return "sets " + name + (number ? " to " + ShortestText(*number) : "");
}

std::string ListOldSettings(const std::vector<const v1::Overridden*>& settings) {
  const size_t listed = std::min(settings.size(), kMostSettingsListed);
  std::string text;
  for (size_t i = 0; i < listed; ++i) {
    if (i > 0) text += i + 1 == settings.size() ? " and " : ", ";
    text += DescribeOldSetting(*settings[i]);
  }
  if (listed < settings.size()) {
    text += " and " + std::to_string(settings.size() - listed) + " more";
  }
  return text;
}

}  // namespace

void AddOverriddenNote(const v1::ExperimentSpec& spec, v1::Result& result) {
  if (spec.overridden().empty()) return;
  v1::Note& note = *result.add_notes();
  note.set_kind("overridden");

  std::map<std::string, std::vector<const v1::Overridden*>> by_parameter;
  for (const v1::Overridden& setting : spec.overridden()) {
    by_parameter[setting.parameter()].push_back(&setting);
  }

  std::string text;
  std::set<std::string_view> scenarios;
  for (auto& [name, settings] : by_parameter) {
    if (note.subjects_size() == kMostParametersListed) break;
    DropUnchanged(NewNumber(spec, name), settings);
    for (const v1::Overridden* setting : settings) {
      const std::string& scenario = setting->scenario();
      if (!scenario.empty() && scenarios.insert(scenario).second) note.add_scenarios(scenario);
    }
    note.add_subjects(name);
    text += text.empty() ? "An override " : " Another ";
    text += DescribeNewSetting(spec, name) + ", in place of " + ListOldSettings(settings) + ".";
  }
  if (!scenarios.empty()) text += " Scenarios keep their names, which may no longer describe them.";
  note.set_text(std::move(text));
}

}  // namespace manyrun

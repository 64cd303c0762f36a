#include "renderings.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

namespace patchset::commands::impact {
namespace {

std::vector<Diagnostic> messages_of(const Rendering& rendering, Severity severity) {
  std::vector<Diagnostic> messages;
  for (Diagnostic each : rendering.diagnostics.all()) {
    if (each.severity != severity) continue;
    each.where.excerpt.clear();
    if (rendering.needs_trust) {
      each.hint += each.hint.empty() ? "" : "; or, ";
      each.hint += "if you trust all the checkouts, end the command with `-- --enable-alpha-plugins`";
    }
    messages.push_back(std::move(each));
  }
  return messages;
}

}  // namespace

Verdict verdict_of_failure(std::string path, Status status, const Rendering& failed) {
  return {.path = std::move(path), .status = status, .messages = messages_of(failed, Severity::Error)};
}

bool lacks_source(const Rendering& failed) {
  constexpr std::array kCodes = {Code::Offline, Code::FetchFailed, Code::Cache, Code::Usage};
  return std::ranges::any_of(failed.diagnostics.all(), [&](const Diagnostic& each) {
    return each.severity == Severity::Error && std::ranges::count(kCodes, each.code) > 0;
  });
}

void drop_random_effects(const Rendering& before, const Rendering& again, std::vector<Effect>& effects) {
  if (again.diagnostics.failed()) return;
  const auto key_of = [](const Effect& each) { return std::tuple(to_string(each.resource), each.field, each.op); };
  std::set<std::tuple<std::string, std::string, yaml::Change::Op>> random;
  yaml::Arena values;
  for (const Effect& each : effects_between(before, again, values)) random.insert(key_of(each));
  std::erase_if(effects, [&](const Effect& each) { return !each.author && random.contains(key_of(each)); });
}

std::vector<Diagnostic> new_warnings(const Diagnostics& before, const Rendering& after) {
  const auto key_of = [](const Diagnostic& each) { return to_string(each.resource) + "\n" + each.message; };
  std::set<std::string> known;
  for (const Diagnostic& each : before.all()) known.insert(key_of(each));
  std::vector<Diagnostic> warnings = messages_of(after, Severity::Warning);
  std::erase_if(warnings, [&](const Diagnostic& each) { return !known.insert(key_of(each)).second; });
  return warnings;
}

void apply_strict(Verdict& verdict) {
  for (Diagnostic& each : verdict.messages) {
    if (each.advisory) continue;
    each.severity = Severity::Error;
    verdict.status = Status::Breaks;
  }
}

}  // namespace patchset::commands::impact

#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>
#include <utility>

#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/report/messages.hpp"
#include "patchset/commands/report/values.hpp"

namespace patchset::commands::check {
namespace {

struct StatusWords {
  const char* name;
  const char* in_summary;
  os::Colour colour;
};

/// These are in the order of Status.
constexpr std::array<StatusWords, 4> kStatusWords = {{{"ok", "ok", os::Colour::Green},
                                                      {"findings", "with findings", os::Colour::Yellow},
                                                      {"broken", "broken", os::Colour::Red},
                                                      {"not-checked", "not checked", os::Colour::Red}}};

const StatusWords& words_for(Status status) { return kStatusWords[static_cast<std::size_t>(status)]; }

}  // namespace

void judge_targets(std::span<Outcome> outcomes, const fleet::Deployments& deployments) {
  std::set<std::string> whole_builds;
  std::set<std::pair<const kustomize::Directory*, std::string>> selecting;
  for (const Outcome& outcome : outcomes) {
    if (outcome.status == Status::Ok || outcome.status == Status::Findings) whole_builds.insert(outcome.directory);
    for (const inspect::Target& target : outcome.targets) {
      if (!target.miss) selecting.emplace(target.lister, target.entry);
    }
  }
  // Where Flux or Argo CD adds a Component, the build that is deployed is not the one that was made here.
  std::set<std::string> in_other_builds;
  for (const fleet::Deployer& deployer : deployments.deployers()) {
    for (const std::string& component : deployer.components) {
      in_other_builds.insert(deployer.directory);
      in_other_builds.merge(deployments.graph().reach_of(component));
    }
  }
  std::map<const kustomize::Directory*, bool> known;
  const auto are_all_users_known = [&](const kustomize::Directory* component) {
    const auto is_known = [&](const kustomize::Directory* user) {
      return !deployments.all_deployed().contains(user->path) || whole_builds.contains(user->path);
    };
    const auto [place, is_new] = known.try_emplace(component);
    if (is_new) place->second = std::ranges::all_of(deployments.graph().users_of(component->path), is_known);
    return place->second;
  };
  for (Outcome& outcome : outcomes) {
    for (const inspect::Target& target : outcome.targets) {
      if (!target.miss || selecting.contains({target.lister, target.entry})) continue;
      if (in_other_builds.contains(target.lister->path)) continue;
      if (target.lister->is_component() && !are_all_users_known(target.lister)) continue;
      outcome.findings.add(*target.miss);
      if (outcome.status == Status::Ok) outcome.status = Status::Findings;
    }
  }
}

std::vector<Diagnostic> distinct_findings(std::span<const Outcome> outcomes) {
  std::vector<const Diagnostics*> each_own;
  for (const Outcome& outcome : outcomes) each_own.push_back(&outcome.findings);
  Diagnostics distinct;
  add_messages_of_many(each_own, true, distinct);
  std::vector<Diagnostic> findings;
  // One line of a patch may write the same slip into elements of many names.
  std::set<std::tuple<Severity, std::string, std::string>> slips;
  for (const Diagnostic& each : distinct.all()) {
    if (each.code != Code::Validation || each.where.line == 0 ||
        slips.emplace(each.severity, to_string(each.where), each.gist.empty() ? each.message : each.gist).second)
      findings.push_back(each);
  }
  std::ranges::stable_sort(findings, {},
                           [](const Diagnostic& each) { return std::tie(each.where.file, each.where.line); });
  return findings;
}

std::string check_text(std::span<const Outcome> outcomes, std::size_t findings, bool in_full,
                       const os::Palette& paint) {
  std::string text;
  for (const Outcome& outcome : outcomes) {
    if (outcome.status == Status::Ok && !in_full) continue;
    const StatusWords& words = words_for(outcome.status);
    text += fmt::format("{} {}\n", paint(words.colour, fmt::format("{:<11}", words.name)), printable(outcome.path));
  }
  text += fmt::format("{} in {}", number_of(findings, "finding"), number_of(outcomes.size(), "kustomization"));
  const char* separator = ": ";
  for (const Status status : {Status::Ok, Status::Findings, Status::Broken, Status::NotChecked}) {
    if (const auto count = std::ranges::count(outcomes, status, &Outcome::status); count > 0)
      text += fmt::format("{}{} {}", std::exchange(separator, ", "), count, words_for(status).in_summary);
  }
  return text + "\n";
}

std::string check_json(std::span<const Outcome> outcomes, std::span<const Diagnostic> findings) {
  using Json = nlohmann::ordered_json;
  Json report = {{"kustomizations", Json::array()}, {"findings", Json::array()}};
  for (const Outcome& outcome : outcomes) {
    Json& entry =
        report["kustomizations"].emplace_back(Json{{"path", outcome.path}, {"status", words_for(outcome.status).name}});
    if (outcome.status == Status::NotChecked) entry["reason"] = outcome.obstacles.first_error().message;
  }
  for (const Diagnostic& finding : findings) report["findings"].push_back(message_as_json(finding));
  return json_text(report);
}

}  // namespace patchset::commands::check

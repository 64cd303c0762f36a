// Builds every deployed kustomization, and reports what is wrong in its patches.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/report/messages.hpp"
#include "patchset/project/fleet/changed_builds.hpp"
#include "patchset/project/fleet/exclusions.hpp"
#include "report.hpp"

namespace patchset::commands {
namespace check {
namespace {

struct CheckFlags {
  std::vector<std::string> directories{};
  std::string since{};
  std::string output = "text";
};

std::vector<std::string> choose_builds(const fleet::Deployments& deployments, std::span<const std::string> directories,
                                       const std::string& since, const job::Job& job, kustomize::Store& store,
                                       Diagnostics& diagnostics) {
  std::set<std::string> chosen = deployments.deployed();
  if (chosen.empty()) {
    throw Error(Code::Usage, {}, "no kustomization that is deployed lies there",
                "name a directory that has one; a Component is checked in the kustomizations that use it");
  }
  fleet::Exclusions exclusions(job.input.excludes, directories);
  std::erase_if(chosen, [&](const std::string& path) { return exclusions.cover(path); });
  exclusions.note_unused("kustomization", diagnostics);
  if (!since.empty()) {
    const std::set<std::string> changed = fleet::deployed_and_changed(deployments, since, store, job.root);
    std::erase_if(chosen, [&](const std::string& path) { return !changed.contains(path); });
  }
  return {chosen.begin(), chosen.end()};
}

void add_obstacles(std::span<const Outcome> outcomes, bool in_full, Diagnostics& diagnostics) {
  Diagnostics obstacles;
  for (const Outcome& outcome : outcomes) {
    for (Diagnostic each : outcome.obstacles.all()) {
      if (each.severity != Severity::Error) continue;
      each.message.insert(0, "not checked: ");
      obstacles.add(std::move(each));
    }
  }
  const Diagnostics* const all = &obstacles;
  add_messages_of_many({&all, 1}, in_full, diagnostics);
}

void note_added_components(const fleet::Deployments& deployments, std::span<const std::string> chosen,
                           Diagnostics& diagnostics) {
  for (const fleet::Deployer& each : deployments.deployers()) {
    if (each.components.empty() || !std::ranges::binary_search(chosen, each.directory)) continue;
    diagnostics.info(Code::LeftOut, each.where, "this is checked without the Components that are added here",
                     "to have their patches checked, list them in its kustomization");
  }
}

void run_check(const Request& request, Response& response, const CheckFlags& flags) {
  const job::Job& job = request.arguments.job;
  const std::vector<std::string>& directories = flags.directories;
  response.files_in_use.paths = directories;
  const kustomize::BuildSettings settings = settings_for_checkouts(request.arguments, "check");
  // Without kustomize, every build would be broken.
  static_cast<void>(kustomize::build_command());
  // No core is idle, so Go's garbage collector would take a quarter of kustomize's time.
  setenv("GOGC", "400", 0);
  kustomize::Store store;
  const fleet::Deployments deployments(directories, store);
  const std::vector<std::string> chosen =
      choose_builds(deployments, directories, flags.since, job, store, response.diagnostics);

  Checker checker(deployments, settings, store, request.sources);
  std::vector<Outcome> outcomes(chosen.size());
  os::work_through(chosen.size(), "checking kustomizations", os::show_progress,
                   [&](std::size_t i) { outcomes[i] = checker.check(chosen[i]); });
  judge_targets(outcomes, deployments);

  const std::vector<Diagnostic> findings = distinct_findings(outcomes);
  for (const Diagnostic& finding : findings) response.diagnostics.add(finding);
  note_added_components(deployments, chosen, response.diagnostics);
  add_obstacles(outcomes, job.verbose, response.diagnostics);
  response.differs = !findings.empty();
  response.output = flags.output == "json" ? check_json(outcomes, findings)
                                           : check_text(outcomes, findings.size(), job.verbose, request.palette);
}

}  // namespace

}  // namespace check

Command check_command() {
  const auto flags = std::make_shared<check::CheckFlags>();
  return {.name = "check",
          .help = "Find what is wrong in the patches of every deployed kustomization",
          .flags = {checkouts_flag(flags->directories),
                    {.names = "--since",
                     .target = &flags->since,
                     .help = "Only the builds that read a file which differs from this commit",
                     .value_name = "REF",
                     .hint_if_empty = "name a commit, such as origin/main"},
                    text_or_json_flag(flags->output)},
          .operand = Operand::Arguments,
          .takes_excludes = true,
          .runs_kustomize = true,
          .run = with_flags(flags, check::run_check)};
}

}  // namespace patchset::commands

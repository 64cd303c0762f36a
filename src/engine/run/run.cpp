#include "patchset/engine/run/run.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "opt_ins.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/engine/apply/entries.hpp"
#include "patchset/engine/modes/modes.hpp"
#include "patchset/engine/plan/roles.hpp"
#include "pattern_checks.hpp"
#include "placement.hpp"

namespace patchset::engine {
namespace {

std::vector<krm::Resource> identify_items(const krm::Input& input, const Plan& plan, Diagnostics& diagnostics) {
  const std::vector<krm::Role> roles = assign_roles(input, FileIndex(input), plan);
  const krm::Scopes scopes = plan.scopes();
  std::vector<krm::Resource> resources(roles.size());
  constexpr std::size_t kBatchSize = 2048;
  std::vector<Diagnostics> faults((roles.size() + kBatchSize - 1) / kBatchSize);
  os::in_parallel(faults.size(), [&](std::size_t batch) {
    for (std::size_t i = batch * kBatchSize; i < std::min(roles.size(), (batch + 1) * kBatchSize); ++i) {
      krm::Resource& resource = resources[i];
      const yaml::Node& item = input.items()[i];
      resource = {.original = item, .root = item, .id = krm::Identity::of(item), .role = roles[i]};
      if (krm::is_tooling(resource.role)) continue;
      resource.name = scopes.name_of(resource.id);
      faults[batch].attempt([&] { resource.history = krm::read_history(item, scopes); });
    }
  });
  for (const Diagnostics& each : faults) {
    for (const Diagnostic& fault : each.all()) diagnostics.add(fault);
  }
  return resources;
}

Result start_result(std::shared_ptr<const Plan> plan, std::shared_ptr<const krm::Input> input) {
  Result result{.plan = std::move(plan), .input = std::move(input)};
  result.diagnostics = result.plan->diagnostics;
  result.resources = identify_items(*result.input, *result.plan, result.diagnostics);
  return result;
}

/// Gives the clashes, which are not yet among the result's diagnostics.
std::vector<Clash> run_into(Result& result, const RunSettings& settings) {
  Workspace workspace(result, settings);
  Matcher matcher(workspace);
  Modes modes(workspace, matcher);
  check_patterns(*result.plan, result.resources, settings, result.diagnostics);
  if (result.diagnostics.failed()) return {};

  OptIns opt_ins(workspace, modes, result.opt_ins);
  opt_ins.apply();
  for (const PlannedEntry& planned : result.plan->entries) {
    if (planned.entry->mode) {
      modes.run_entry(*planned.entry, planned.patches);
    } else {
      apply_entry(planned, workspace, matcher);
    }
  }
  modes.settle();
  check_patterns_on_created(*result.plan, std::span(result.resources).subspan(workspace.item_count()), settings,
                            result.diagnostics);
  workspace.validate();
  opt_ins.finish();
  modes.finish();
  place_created(result, workspace);
  return std::move(workspace.clashes);
}

/// What an earlier run created differs from its `create` if other entries have patched it. So the run is tried again
/// with the new resources in the place of those in their way, and a clash is no error if that gives what was there.
void report_clashes(const std::vector<Clash>& clashes, Result& result, const RunSettings& settings) {
  Result trial = start_result(result.plan, result.input);
  for (const Clash& clash : clashes) {
    krm::Resource& resource = trial.resources[clash.position];
    resource.original = resource.root = clash.wanted;
  }
  static_cast<void>(run_into(
      trial, {.edits_files = settings.edits_files, .kustomization_namespace = settings.kustomization_namespace}));
  for (const Clash& clash : clashes) {
    const krm::Resource& tried = trial.resources[clash.position];
    const yaml::Node remade = krm::hide_bookkeeping(trial.arena, tried.root);
    const yaml::Node as_read = krm::hide_bookkeeping(trial.arena, result.resources[clash.position].original);
    const bool is_ours = yaml::equal(remade, clash.found) || yaml::equal(remade, as_read);
    if (!is_ours || !yaml::equal(tried.original, clash.wanted)) result.diagnostics.add(clash.error);
  }
}

}  // namespace

Result apply_plan(std::shared_ptr<const Plan> plan, std::shared_ptr<const krm::Input> input, RunSettings settings) {
  Result result = start_result(std::move(plan), std::move(input));
  // `kustomize fn run` and kpt write the reply back into the files that they read.
  settings.edits_files = settings.edits_files || result.input->has_sent_files();
  if (const std::vector<Clash> clashes = run_into(result, settings); !clashes.empty())
    report_clashes(clashes, result, settings);
  return result;
}

}  // namespace patchset::engine

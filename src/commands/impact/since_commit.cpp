#include "since_commit.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "edit_verdict.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/project/fleet/changed_builds.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/fleet/exclusions.hpp"

namespace patchset::commands::impact {
namespace {

namespace fs = std::filesystem;
using PathSet = std::set<std::string>;

/// Holds what is deployed from the work trees, or from their earlier copy.
class DeployedFleet {
 public:
  DeployedFleet(std::span<const std::string> directories, kustomize::BuildSettings settings,
                const os::Progress& progress)
      : settings_(std::move(settings)),
        checkouts_(fleet::find_consumers(directories, settings_.job, progress, unheard_,
                                         fleet::KustomizationSearch::InWholeCheckouts)),
        deployments_(directories, *checkouts_.store) {
    for (Deployable& each : find_deployables(directories, checkouts_, settings_.job)) {
      if (each.unlisted.empty() && !deployments_.all_deployed().contains(each.directory)) continue;
      const std::string place = each.unlisted.empty() ? each.directory : fleet::place_of_name(each.path).string();
      by_place_.emplace(place, std::move(each));
    }
  }

  [[nodiscard]] const fleet::Deployments& deployments() const { return deployments_; }

  /// A place is the real path of a kustomization's directory, or of a PatchSet that no kustomization lists.
  [[nodiscard]] ConsumerVersion at(const std::string& place) const {
    const auto found = by_place_.find(place);
    return {found != by_place_.end() ? &found->second : nullptr, &checkouts_, &settings_};
  }

  /// Gives the places of the consumers that read one of the paths.
  [[nodiscard]] PathSet readers_of(const PathSet& paths) const {
    const PathSet builds = fleet::builds_reading(paths, checkouts_.graph, *checkouts_.store, settings_.job.root);
    PathSet places;
    for (const auto& [place, each] : by_place_) {
      const bool is_read = each.unlisted.empty() ? builds.contains(place) && deployments_.deployed().contains(place)
                                                 : builds.contains(each.directory) || unlisted_reads(each, paths);
      if (is_read) places.insert(place);
    }
    return places;
  }

  /// Gives the places of the kustomizations in the directories that a deployer names.
  [[nodiscard]] PathSet named_places() const {
    PathSet places;
    for (const fleet::Deployer& each : deployments_.deployers()) {
      if (deployments_.deployed().contains(each.directory)) places.insert(each.directory);
    }
    return places;
  }

  /// Gives the places to which a deployer adds a Component that reads one of the paths, each with that deployer.
  [[nodiscard]] std::map<std::string, Location> changed_by_deployers(const PathSet& paths) const {
    const auto adds_one = [](const fleet::Deployer& each) { return !each.components.empty(); };
    if (std::ranges::none_of(deployments_.deployers(), adds_one)) return {};
    const PathSet builds = fleet::builds_reading(paths, deployments_.graph(), *checkouts_.store, settings_.job.root);
    std::map<std::string, Location> places;
    for (const fleet::Deployer& each : deployments_.deployers()) {
      const auto is_changed = [&](const std::string& component) {
        return builds.contains(component) && (deployments_.covers(each.directory) || deployments_.covers(component));
      };
      if (std::ranges::any_of(each.components, is_changed)) places.emplace(each.directory, each.where);
    }
    return places;
  }

  /// Gives the paths that a copy must hold itself, even if git ignores them.
  [[nodiscard]] PathSet needed_paths() const {
    PathSet paths;
    for (const std::string& each : checkouts_.directories) paths.insert(each + "/.git");
    for (const auto& [place, each] : by_place_) {
      if (!each.tree) continue;
      for (const kustomize::BuildInput& input : kustomize::inputs_of(*each.tree)) {
        const bool is_kustomization = !kustomize::kustomization_file_in(input.path).empty();
        if (!input.is_remote() && !is_kustomization) paths.insert(input.path);
      }
    }
    return paths;
  }

 private:
  static bool unlisted_reads(const Deployable& deployable, const PathSet& paths) {
    const fs::path file = fleet::place_of_name(deployable.unlisted);
    const ListedPatchSet& listed = deployable.patch_sets.back();
    return fleet::holds_change(paths, deployable.directory.empty() ? file.parent_path() : file) ||
           fleet::patch_set_reads(paths, listed.patch_set.written, listed.root);
  }

  kustomize::BuildSettings settings_;
  Diagnostics unheard_;  ///< A build itself reports a file that it needs and that the search could not read.
  fleet::Checkouts checkouts_;
  fleet::Deployments deployments_;
  std::map<std::string, Deployable> by_place_;
};

DeployedFleet earlier_fleet(std::span<const std::string> directories, kustomize::BuildSettings settings,
                            const fleet::EarlierCopy& copy, const os::Progress& progress) {
  std::vector<std::string> earlier;
  for (const std::string& directory : directories) {
    // A directory that is new may still have had users in the checkout.
    const fs::path path = copy.inside(job::real_path(directory));
    std::error_code fault;
    if (fs::weakly_canonical(path, fault) == path &&
        (fs::is_directory(path, fault) || fs::create_directories(path, fault)))
      earlier.push_back(path);
  }
  if (!settings.job.root.empty()) settings.job.root = copy.inside(fs::absolute(settings.job.root));
  return {earlier, std::move(settings), progress};
}

/// Gives the places of all that read a changed file on either side, and of all that a deployer has begun or ceased to
/// deploy.
PathSet places_to_compare(const DeployedFleet& before, const DeployedFleet& after, const PathSet& changed,
                          const fleet::EarlierCopy& copy) {
  PathSet changed_in_copy;
  for (const std::string& path : changed) changed_in_copy.insert(copy.inside(path));
  PathSet places = after.readers_of(changed);
  for (const std::string& place : before.readers_of(changed_in_copy)) places.insert(copy.outside(place));
  for (const std::string& place : after.named_places()) {
    if (before.at(copy.inside(place)).deployable == nullptr) places.insert(place);
  }
  for (const std::string& place : before.named_places()) {
    if (after.at(copy.outside(place)).deployable == nullptr) places.insert(copy.outside(place));
  }
  return places;
}

/// Nothing builds such a directory, so its files are their own rendering.
void note_plain_directories(const fleet::Deployments& deployments, const PathSet& changed, Diagnostics& diagnostics) {
  PathSet noted;
  for (const fleet::Deployer& deployer : deployments.deployers()) {
    const auto is_taken = [&](const std::string& path) {
      return source::is_manifest_name(path) && deployer.takes(path);
    };
    if (!deployer.is_plain || !deployments.covers(deployer.directory) || std::ranges::none_of(changed, is_taken) ||
        !noted.insert(deployer.directory).second)
      continue;
    diagnostics.info(Code::LeftOut, {.file = deployments.as_given(deployer.directory)},
                     "this directory is deployed without a kustomization, so `git diff` shows what changes in it");
  }
}

}  // namespace

Impact assess_edits(std::span<const std::string> directories, const std::string& ref,
                    const kustomize::BuildSettings& settings, source::Sources& sources, const os::Progress& progress,
                    Diagnostics& diagnostics) {
  std::vector<fleet::ChangedFiles> checkouts;
  PathSet changed;
  for (const std::string& top : fleet::tops_around(directories)) {
    const PathSet& paths = checkouts.emplace_back(top, ref).paths();
    changed.insert(paths.begin(), paths.end());
  }
  Impact impact{.base = ref};
  if (changed.empty()) return impact;

  const DeployedFleet after(directories, settings, progress);
  const fleet::EarlierCopy copy(checkouts, after.needed_paths(), progress);
  const DeployedFleet before = earlier_fleet(directories, settings, copy, progress);
  const PathSet reading_work_tree = before.readers_of(changed);
  fleet::Exclusions exclusions(settings.job.input.excludes, directories);
  std::vector<EditedConsumer> consumers;
  const std::map<std::string, Location> by_deployers = after.changed_by_deployers(changed);
  PathSet places = places_to_compare(before, after, changed, copy);
  for (const auto& [place, deployer] : by_deployers) places.insert(place);
  for (const std::string& place : places) {
    EditedConsumer consumer{after.deployments().as_given(place), before.at(copy.inside(place)), after.at(place)};
    if (exclusions.cover(place)) {
      ++impact.excluded;
    } else if (reading_work_tree.contains(copy.inside(place))) {
      impact.verdicts.push_back(verdict_of_doubt(
          consumer.path, {Severity::Error,
                          Code::LeftOut,
                          {.file = consumer.path},
                          "it reaches a changed file by an absolute path, which leads to the same file at any commit",
                          "make that path or symlink relative"}));
    } else if (const auto deployer = by_deployers.find(place); deployer != by_deployers.end()) {
      impact.verdicts.push_back(verdict_of_doubt(
          consumer.path,
          {Severity::Error, Code::LeftOut, deployer->second,
           "a Component that is added here has changed, and is not part of the kustomization's own build",
           "list it in the kustomization, or pass that over with --exclude"}));
    } else if (consumer.before.deployable != nullptr || consumer.after.deployable != nullptr) {
      consumers.push_back(std::move(consumer));
    }
  }

  const auto has_tree = [](const EditedConsumer& each) {
    return each.after.deployable != nullptr && each.after.deployable->tree;
  };
  if (std::ranges::any_of(consumers, has_tree)) std::ignore = kustomize::build_command();
  const std::size_t first = impact.verdicts.size();
  impact.verdicts.resize(first + consumers.size());
  os::work_through(consumers.size(), "comparing consumers", progress, [&](std::size_t position) {
    impact.verdicts[first + position] = judge_edit(consumers[position], copy, sources);
  });
  std::ranges::stable_sort(impact.verdicts, {}, &Verdict::path);
  note_plain_directories(after.deployments(), changed, diagnostics);
  report_not_compared(impact.verdicts, diagnostics);
  return impact;
}

}  // namespace patchset::commands::impact

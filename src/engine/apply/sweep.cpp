#include "sweep.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/yaml/deferred.hpp"
#include "patchset/engine/apply/transform.hpp"

namespace patchset::engine {
namespace {

/// Holds what the patches of a sweep make of one resource.
struct Passage {
  std::size_t position = 0;
  std::vector<const Patch*> applied{};  ///< These found it, whether they changed it or not.
  RoutineEdits edits{};
  bool is_quiet = true;
};

/// One thread works out the passages of a few resources, and changes nothing in the workspace.
class SweepBatch {
 public:
  /// Gives false if a resource fails or needs more than routine edits, either of which may bear on the others.
  bool work_out(const Workspace& workspace, std::span<const std::size_t> positions, std::span<const Patch> patches) {
    for (const std::size_t position : positions) {
      const yaml::Glance glance;
      krm::Resource resource = workspace.resources[position];
      Passage passage{.position = position, .is_quiet = !resource.is_created};
      yaml::Node visible = krm::hide_bookkeeping(arena, resource.root);
      for (const Patch& patch : patches) {
        if (!pass(workspace, patch, resource, visible, passage)) return false;
      }
      passage.edits.tree.root = resource.root;
      if (!passage.is_quiet || !passage.applied.empty()) passages.push_back(std::move(passage));
    }
    const yaml::Arena built = arena.take_collections();
    yaml::CommonParts common(built, arena);
    for (Passage& each : passages) each.edits.tree = workspace.pack(each.position, each.edits.tree.root, built, common);
    return arena.expanded().nodes == 0 && arena.expanded().bytes == 0;
  }

  std::vector<Passage> passages;  ///< A resource that no patch is concerned with has none.
  yaml::Arena arena;

 private:
  bool pass(const Workspace& workspace, const Patch& patch, krm::Resource& resource, yaml::Node& visible,
            Passage& passage) {
    if (!match::picks(patch.selector, resource)) return true;
    if (patch.barrier(resource) != nullptr) return !resource.is_created;
    const patch::Patched result = transform_in(arena, workspace, resource, visible, patch);
    if (!result.findings.empty()) passage.is_quiet = false;
    // A place among the bookkeeping counts as a match, although the patch does not see it.
    const bool has_place =
        result.places > 0 || (!yaml::shared(visible, resource.root) && patch.has_place_in(resource.root));
    if (has_place) passage.applied.push_back(&patch);
    if (was_skipped(result) || yaml::shared(visible, result.root)) return true;

    const Patch* const only = &patch;
    const Edit edit{visible, result.root, {&only, 1}, "", patch.document};
    if (!workspace.is_routine(passage.position, edit)) return false;
    const std::vector<yaml::Change> changes = workspace.changes_of(edit);
    if (changes.empty()) return true;
    passage.edits.note(changes, patch);
    resource.root = krm::restore_bookkeeping(arena, result.root, resource.root);
    visible = krm::hide_bookkeeping(arena, resource.root);
    return true;
  }
};

class Sweep {
 public:
  Sweep(Workspace& workspace, std::span<const Patch> patches) : workspace_(workspace), patches_(patches) {}

  /// Gives false if it has left all of these resources as they were.
  bool take(std::span<const std::size_t> positions) {
    constexpr std::size_t kBatchSize = 128;
    std::vector<SweepBatch> batches((positions.size() + kBatchSize - 1) / kBatchSize);
    std::atomic<bool> has_failed = false;
    os::in_parallel(batches.size(), [&](std::size_t i) {
      if (has_failed) return;
      const std::span<const std::size_t> from = positions.subspan(i * kBatchSize);
      bool is_ready = false;
      Diagnostics().attempt(
          [&] { is_ready = batches[i].work_out(workspace_, from.first(std::min(kBatchSize, from.size())), patches_); });
      if (!is_ready) has_failed = true;
    });
    if (has_failed) return false;
    for (SweepBatch& batch : batches) {
      workspace_.arena.absorb(std::move(batch.arena));
      for (Passage& passage : std::exchange(batch.passages, {})) settle(passage);
    }
    return true;
  }

  Swept finish(std::span<const std::size_t> untaken) && {
    rest_.insert(rest_.end(), untaken.begin(), untaken.end());
    return {std::move(rest_), has_reached_};
  }

 private:
  void settle(Passage& passage) {
    // A patch's paths are checked for typos on the first resource of each kind, which may give a message.
    const krm::Identity& id = workspace_.resources[passage.position].id;
    std::set<const Patch*>& met = kinds_met_[{id.api_version, id.kind}];
    for (const Patch* patch : passage.applied) {
      if (met.insert(patch).second) passage.is_quiet = false;
    }
    if (!passage.is_quiet) return rest_.push_back(passage.position);
    has_reached_ = true;
    workspace_.commit(passage.position, std::move(passage.edits));
  }

  Workspace& workspace_;
  std::span<const Patch> patches_;
  std::map<std::pair<std::string_view, std::string_view>, std::set<const Patch*>> kinds_met_;
  std::vector<std::size_t> rest_;
  bool has_reached_ = false;
};

std::vector<std::size_t> selected_by_any(Matcher& matcher, std::span<const Patch> patches, const Scope& scope,
                                         std::size_t most) {
  std::vector<std::size_t> all;
  for (const Patch& patch : patches) {
    if (all.size() == most) break;
    std::vector<std::size_t> both;
    std::ranges::set_union(all, matcher.select(patch.selector, scope), std::back_inserter(both));
    all = std::move(both);
  }
  return all;
}

}  // namespace

bool can_sweep(const Patch& patch) {
  // Each resource is checked for whether the fields of a `deny` can be found in it.
  const auto denies_fields = [](const match::Bounds* bounds) {
    return std::ranges::any_of(bounds->deny, [](const match::BoundPattern& each) { return each.fields.has_value(); });
  };
  const bool reads_start_of_entry = patch.has_siblings && patch.body.values == patch::Values::AreRead;
  return !patch.creates && !patch.expects_a_match() && !patch.may_rename() && !reads_start_of_entry &&
         std::ranges::none_of(patch.bounds, denies_fields);
}

Swept sweep(Workspace& workspace, Matcher& matcher, std::span<const Patch> patches, const Scope& scope) {
  const std::size_t in_scope = scope ? scope->size() : workspace.resources.size();
  if (workspace.settings.keeps_reports || workspace.has_reached_limit() || in_scope < kFewestShared) return {scope};
  std::vector<std::size_t> selected = selected_by_any(matcher, patches, scope, in_scope);
  if (selected.size() < kFewestShared) return {std::move(selected)};

  // A failure at one resource may keep the patches of a use from all others, so those are taken whole or not at all.
  // Any other patch goes in steps, since two versions of each tree are held during a step.
  constexpr std::size_t kStep = 4096;
  const std::size_t step = patches.front().via != nullptr ? selected.size() : kStep;
  Sweep run(workspace, patches);
  std::span<const std::size_t> untaken = selected;
  while (!untaken.empty()) {
    const std::size_t count = std::min(step, untaken.size());
    if (!run.take(untaken.first(count))) break;
    untaken = untaken.subspan(count);
  }
  return std::move(run).finish(untaken);
}

}  // namespace patchset::engine

#include "patchset/engine/apply/entries.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <span>
#include <utility>

#include "patchset/engine/apply/create.hpp"
#include "patchset/engine/apply/transform.hpp"
#include "sweep.hpp"

namespace patchset::engine {
namespace {

void apply_own_patches(const PlannedEntry& planned, Workspace& workspace, Matcher& matcher) {
  const std::string label = planned.entry->title();
  for (const Patch& patch : planned.patches) {
    workspace.diagnostics.attempt([&] {
      const Swept swept = can_sweep(patch) ? sweep(workspace, matcher, {&patch, 1}, {}) : Swept();
      const std::vector<std::size_t> found =
          patch.creates_once() ? std::vector<std::size_t>() : matcher.find(patch, swept.rest);
      if (found.empty() && !swept.has_reached && !patch.creates_once()) matcher.report_no_match(patch);
      if (patch.creates) {
        create_resources(workspace, found, patch, label);
      } else {
        apply_patch(workspace, found, patch, label);
      }
    });
  }
}

/// Remembers the scope of each use, as it was when the first of that use's patches had its turn.
class UseScopes {
 public:
  explicit UseScopes(Matcher& matcher) : matcher_(matcher) {}

  const Scope& of(const Use* use) {
    if (use == nullptr) return everything_;
    if (use->target == nullptr) return of(use->outer);
    if (const auto known = scopes_.find(use); known != scopes_.end()) return known->second;
    return scopes_[use] = matcher_.select(*use->target, of(use->outer));
  }

  /// Lets the rest of a use, and of those around it, see what it has created.
  void extend(const Use* innermost, const std::vector<std::size_t>& created) {
    for (const Use* use = innermost; use != nullptr; use = use->outer) {
      const auto known = scopes_.find(use);
      if (known == scopes_.end()) continue;
      std::vector<std::size_t> both;
      std::ranges::set_union(known->second.value_or(created), created, std::back_inserter(both));
      known->second = std::move(both);
    }
  }

 private:
  Matcher& matcher_;
  const Scope everything_;
  std::map<const Use*, Scope> scopes_;
};

/// Gives the patches from `first` on that can be swept together, which come through one use and so share its scope.
std::span<const Patch> sweepable_from(const Patch& first, std::span<const Patch> patches) {
  const Patch* const end = patches.data() + patches.size();
  return {&first,
          std::find_if(&first, end, [&](const Patch& each) { return each.via != first.via || !can_sweep(each); })};
}

void apply_use(const PlannedEntry& planned, Workspace& workspace, Matcher& matcher) {
  UseScopes scopes(matcher);
  bool accounted_for = false;
  std::span<const Patch> together;  // The latest sweep was for these patches.
  Swept swept;
  for (const Patch& patch : planned.patches) {
    try {
      const Scope& scope = scopes.of(patch.via);
      const std::string label = patch.via->label();
      if (patch.creates_once()) {
        if (scope && scope->empty()) continue;
        scopes.extend(patch.via, create_resources(workspace, {}, patch, label));
        accounted_for = true;
        continue;
      }
      if (together.empty() || &patch > &together.back()) {
        together = sweepable_from(patch, planned.patches);
        if (!together.empty()) swept = sweep(workspace, matcher, together, scope);
        accounted_for = accounted_for || swept.has_reached;
      }
      const std::vector<std::size_t> found = matcher.find(patch, together.empty() ? scope : swept.rest);
      const bool must_match = !scope && patch.expects_a_match();
      if (found.empty() && must_match) matcher.report_no_match(patch);
      accounted_for = accounted_for || !found.empty() || must_match;
      if (patch.creates) {
        scopes.extend(patch.via, create_resources(workspace, found, patch, label));
      } else {
        apply_patch(workspace, found, patch, label);
      }
    } catch (const Error& error) {
      workspace.diagnostics.add(with_chain(error.diagnostic(), patch));
      accounted_for = true;
    }
  }
  if (!accounted_for) matcher.report_unreached(*planned.entry);
}

}  // namespace

void apply_entry(const PlannedEntry& planned, Workspace& workspace, Matcher& matcher) {
  if (planned.uses.empty()) return apply_own_patches(planned, workspace, matcher);
  apply_use(planned, workspace, matcher);
}

}  // namespace patchset::engine

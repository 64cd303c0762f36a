#include "patchset/engine/modes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "patchset/krm/annotations.hpp"
#include "patchset/patch/diff.hpp"
#include "patchset/patch/directives.hpp"
#include "patchset/record/address.hpp"
#include "patchset/record/digest.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

std::string hold_of(const match::Selector& selector, const krm::Resource& resource) {
  return record::digest(selector.describe() + "\n" + selector.facts(resource));
}

/// A move, or a removal by index, would take something else if it ran on its own result.
bool runs_only_once(const patch::Operation& operation) {
  using Op = patch::Operation::Op;
  const std::vector<std::string>& path = operation.path.segments;
  const bool by_index = !path.empty() && path.back().find_first_not_of("-0123456789") == std::string::npos;
  return operation.op == Op::Move || (operation.op == Op::Remove && by_index);
}

/// `patch` without the operations that an earlier version has spent. All of that kind are added to `now_spent`.
Patch without_spent(Patch patch, std::vector<std::string>& spent, std::vector<std::string>& now_spent) {
  std::erase_if(patch.operations, [&](const patch::Operation& operation) {
    if (!runs_only_once(operation)) return false;
    const auto earlier = std::ranges::find(spent, now_spent.emplace_back(record::digest_of(operation.written)));
    if (earlier == spent.end()) return false;
    spent.erase(earlier);
    return true;
  });
  return patch;
}

}  // namespace

std::string version_of(std::span<const Patch* const> patches) {
  std::string parts;
  yaml::Arena scratch;
  for (const Patch* patch : patches) {
    const Node options = patch->entry->written["options"];
    parts += record::digest_of(patch->is_json() ? patch->document : krm::hide_bookkeeping(scratch, patch->document));
    if (options.size > 0 && options.is_map()) parts += record::digest_of(options);
  }
  return record::digest(parts);
}

Modes::Modes(const config::PatchSet& patch_set, Applier& applier) : name_(patch_set.name), applier_(applier) {
  const bool has_modes =
      std::ranges::any_of(all_entries(patch_set), [](const config::Entry* entry) { return entry->mode.has_value(); });
  for (std::size_t i = 0; i < applier.resources.size(); ++i) {
    const Node annotation = krm::annotations(applier.resources[i].root)[krm::kApplied];
    if (!annotation.is_set() || applier.resources[i].role == krm::Role::Tooling) continue;
    try {
      held_[i].record = record::decode(annotation);
    } catch (const Error& error) {
      if (has_modes) applier.report(i, error.diagnostic());
    }
  }
}

record::Applied* Modes::applied(std::size_t position, const std::string& key) {
  const auto held = held_.find(position);
  if (held == held_.end()) return nullptr;
  auto& entries = held->second.record[name_];
  const auto found = entries.find(key);
  return found != entries.end() ? &found->second : nullptr;
}

std::vector<std::size_t> Modes::claim(const std::string& key) {
  claimed_.insert(key);
  std::vector<std::size_t> holders;
  for (const auto& [position, held] : held_) {
    if (applied(position, key) != nullptr && !applier_.resources[position].deleted()) holders.push_back(position);
  }
  return holders;
}

bool Modes::still_bound(std::size_t position, const record::Applied& earlier, const Patch& patch) {
  const krm::Resource& resource = applier_.resources[position];
  if (patch.barrier(resource) != nullptr) return false;
  if (!earlier.holds.empty() &&
      std::ranges::find(earlier.holds, hold_of(patch.selector, resource)) != earlier.holds.end())
    return true;
  return patch.selector.form == match::Selector::Form::Target &&
         patch.selector.matches(applier_.view(record::revert(resource.root, earlier.marks, applier_.arena).root));
}

void Modes::run_entry(const config::Entry& entry, const std::vector<Patch>& patches) {
  std::vector<const Patch*> all;
  std::vector<const Patch*> unmatched;
  std::map<std::size_t, std::vector<const Patch*>> bound;
  for (const Patch& patch : patches) {
    all.push_back(&patch);
    applier_.diagnostics.attempt([&] {
      const std::vector<std::size_t> found = applier_.find(patch);
      for (const std::size_t position : found) bound[position].push_back(&patch);
      if (found.empty() && !patch::says_delete(patch.body)) unmatched.push_back(&patch);
    });
  }
  const std::string name(entry.name);
  const Remembered remembered{name, name, entry.mode.value_or(config::Mode::ApplyOnce), version_of(all), entry.written};

  // A resource that holds the record but is no longer found counts as the match of a patch that found nothing.
  std::size_t strays = 0;
  for (const std::size_t position : claim(name)) {
    const record::Applied& earlier = *applied(position, name);
    std::vector<const Patch*>& own = bound[position];
    if (!own.empty() && earlier.holds.empty()) continue;
    const std::vector<const Patch*> found = std::exchange(own, {});
    std::ranges::copy_if(all, std::back_inserter(own), [&](const Patch* patch) {
      return std::ranges::find(found, patch) != found.end() || still_bound(position, earlier, *patch);
    });
    strays += own.empty() ? 1 : 0;
    for (const Patch* patch : own) std::erase(unmatched, patch);
  }
  if (strays == 0) std::ranges::for_each(unmatched, [&](const Patch* patch) { applier_.report_no_match(*patch); });

  for (const auto& [position, own] : bound) {
    reconcile(position, remembered, own);
    if (remembered.mode != config::Mode::ApplyAlways || applied(position, name) == nullptr) continue;
    for (const Patch* patch : own) held_[position].bound_by[name].push_back(&patch->selector);
  }
}

void Modes::reconcile(std::size_t position, const Remembered& entry, std::span<const Patch* const> patches) {
  const record::Applied* earlier = applied(position, entry.key);
  const bool once = entry.mode == config::Mode::ApplyOnce;
  if (earlier == nullptr || (!once && (patches.empty() || earlier->version != entry.version))) {
    return applier_.attempt(position, [&] { reapply(position, entry, patches); });
  }
  if (patches.empty()) return;
  const bool changed = earlier->version != entry.version;
  applier_.skip(position, patches[0]->document, entry.label,
                changed ? "an earlier version was applied (ApplyOnce)" : "this version is already applied");
  if (!changed) return;
  applier_.report(
      position, {Severity::Info, patches[0]->document.where(),
                 fmt::format("{} has changed since it was applied, and ApplyOnce does not apply it again", entry.label),
                 "use ApplyAlways to follow changes"});
}

bool Modes::respects_hand_edit(std::size_t position, const Remembered& entry, std::span<const Patch* const> patches,
                               const record::Reverted& reverted) {
  for (const Patch* patch : patches) {
    for (const patch::Pointer& pointer : patch->options.unless_set.value_or(std::vector<patch::Pointer>())) {
      const auto edited_there = [&](const record::Spot& spot) { return pointer.overlaps(spot.path); };
      const auto extended_there = [&](const record::Spot& spot) {
        return edited_there(spot) && spot.path.size() >= pointer.segments.size();
      };
      if (!pointer.resolve(applier_.resources[position].root).is_set()) continue;
      if (std::ranges::none_of(reverted.edited, edited_there) &&
          std::ranges::none_of(reverted.extended, extended_there))
        continue;
      const std::string why = fmt::format("{} was edited by hand (unlessSet)", pointer.written.text());
      applier_.skip(position, patch->document, entry.label, why);
      applier_.report(position, {Severity::Info, patch->document.where(),
                                 fmt::format("{} leaves it alone, since {}", entry.label, why),
                                 fmt::format("remove {} to take the shared value again", pointer.written.text())});
      return true;
    }
  }
  return false;
}

void Modes::warn_of_overwritten_edits(std::size_t position, const Remembered& entry, const record::Reverted& reverted,
                                      const Node& before, const Node& after) {
  record::Locator locator;
  for (const record::Spot& spot : reverted.edited) {
    const Node now = locator.resolve(after, spot.addresses);
    if (!now.exists() || yaml::equal(now, locator.resolve(before, spot.addresses))) continue;
    applier_.report(position, {Severity::Warning, (now.source != nullptr ? now : entry.written).where(),
                               fmt::format("{} was edited by hand, and the new version of {} overwrites it",
                                           yaml::to_string(spot.path), entry.label),
                               "to keep such edits, use the option unlessSet or `overwrite: false`"});
  }
}

void Modes::reapply(std::size_t position, const Remembered& entry, std::span<const Patch* const> patches) {
  yaml::Arena& arena = applier_.arena;
  const record::Applied* known = applied(position, entry.key);
  record::Applied earlier = known != nullptr ? *known : record::Applied();
  const Node before = krm::hide_bookkeeping(arena, applier_.resources[position].root);
  const record::Reverted reverted = record::revert(before, earlier.marks, arena);
  if (respects_hand_edit(position, entry, patches, reverted)) return;

  record::Applied now{.version = entry.version};
  std::vector<const Patch*> used;
  Node after = reverted.root;
  for (const Patch* patch : patches) {
    if (!after.exists()) break;
    if (const patch::Pointer* set = Applier::reason_to_skip(after, *patch)) {
      applier_.skip(position, patch->document, entry.label, fmt::format("{} is set (unlessSet)", set->written.text()));
      continue;
    }
    after = applier_.transform(position, after, without_spent(*patch, earlier.spent, now.spent));
    used.push_back(patch);
  }
  if (used.empty() && known == nullptr) return;

  if (after.exists()) {
    const std::vector<patch::ListRule> rules = list_rules(used);
    now.marks = record::mark_changes(
        after, patch::diff(reverted.root, after, {applier_.catalog(), rules}, patch::Detail::EveryLeaf));
    std::vector<record::Spot> abandoned;
    after = record::settle(after, reverted.overwritten, now.marks, abandoned, arena);
    if (krm::annotations(after).size == 0 && krm::annotations(before).size > 0)
      after = krm::set_annotations(arena, after, {});
    warn_of_overwritten_edits(position, entry, reverted, before, after);
    for (const record::Spot& spot : abandoned) {
      applier_.report(position,
                      {Severity::Warning, entry.written.where(),
                       fmt::format("{} no longer sets {}, which it had overwritten; that value stays", entry.label,
                                   yaml::to_string(spot.path)),
                       "records hold no values, so restore the earlier one from version control if it is wanted"});
    }
  }
  applier_.commit(position, before, after, used, entry.label, used.empty() ? entry.written : used[0]->document);

  Held& held = held_[position];
  held.changed = true;
  for (const auto& [set, entries] : held.record) {
    for (const auto& [key, other] : entries) record::share_containers(now.marks, other.marks);
  }
  if (used.empty()) {
    held.record[name_].erase(entry.key);
  } else {
    held.record[name_][entry.key] = std::move(now);
  }
}

void Modes::update_holds(std::size_t position, Held& held) {
  if (held.bound_by.empty()) return;
  const krm::Resource next_time = applier_.view(applier_.resources[position].root);
  for (const auto& [key, selectors] : held.bound_by) {
    std::vector<std::string> holds;
    for (const match::Selector* selector : selectors) {
      if (!selector->matches(next_time)) holds.push_back(hold_of(*selector, next_time));
    }
    std::vector<std::string>& recorded = held.record[name_][key].holds;
    held.changed = held.changed || holds != recorded;
    recorded = std::move(holds);
  }
}

void Modes::finish() {
  for (auto& [position, held] : held_) {
    krm::Resource& resource = applier_.resources[position];
    if (resource.deleted()) continue;
    for (const auto& [key, unused] : held.record[name_]) {
      if (claimed_.contains(key)) continue;
      applier_.report(
          position,
          {Severity::Warning, krm::annotations(resource.original)[krm::kApplied].where(),
           fmt::format("it has a record of {}, which is gone from the PatchSet {} or has no mode; its values stay", key,
                       name_),
           "to take them out, run the entry once as ApplyAlways with nothing bound to it; to keep them, remove its "
           "record"});
    }
    update_holds(position, held);
    if (held.changed)
      resource.root = krm::set_annotation(applier_.arena, resource.root, krm::kApplied, record::encode(held.record));
  }
}

}  // namespace patchset::engine

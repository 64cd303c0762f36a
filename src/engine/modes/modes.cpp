#include "patchset/engine/modes/modes.hpp"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <variant>

#include "ledger.hpp"
#include "mode_messages.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/engine/plan/own_annotations.hpp"
#include "patchset/engine/plan/use.hpp"
#include "patchset/engine/record/address.hpp"

namespace patchset::engine {
namespace {

template <typename Range, typename Value>
bool is_among(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != range.end();
}

/// Gives the keys of the ledger's entries that will have a turn, in that order: fragments that the resource has left,
/// those that it opts in to, then the entries of `patches`, whose positions are given.
std::vector<std::string> keys_in_order(const Ledger& ledger, const yaml::Node& resource, const Plan& plan,
                                       const std::map<std::string_view, std::size_t>& entry_positions) {
  constexpr std::string_view kUsePrefix = "use:";
  std::map<std::string_view, std::size_t> opt_in_positions;
  for (const OptIn& opt_in : read_opt_ins(resource)) {
    if (opt_in.is_for(plan.patch_set.name)) opt_in_positions.try_emplace(opt_in.name, opt_in_positions.size() + 1);
  }
  std::multimap<std::size_t, std::string> ordered;
  for (const auto& [key, applied] : ledger.entries()) {
    if (const auto entry = entry_positions.find(key); entry != entry_positions.end()) {
      ordered.emplace(opt_in_positions.size() + 1 + entry->second, key);
    } else if (key.starts_with(kUsePrefix)) {
      const std::string_view name = std::string_view(key).substr(kUsePrefix.size());
      const Fragment* fragment = plan.fragments.find(name);
      const auto opt_in = opt_in_positions.find(name);
      if (fragment != nullptr && fragment->entry->mode)
        ordered.emplace(opt_in != opt_in_positions.end() ? opt_in->second : 0, key);
    }
  }
  std::vector<std::string> keys;
  for (auto& [position, key] : ordered) keys.push_back(std::move(key));
  return keys;
}

}  // namespace

Modes::Modes(Workspace& workspace, Matcher& matcher) : workspace_(workspace), matcher_(matcher) {
  read_records();
  if (!workspace.diagnostics.failed()) rewind();
}

Modes::~Modes() = default;

void Modes::read_records() {
  const bool has_modes = std::ranges::any_of(workspace_.plan.patch_set.all_entries(),
                                             [](const config::Entry* entry) { return entry->mode.has_value(); });
  for (const std::size_t i : workspace_.annotated) {
    const yaml::Node annotation = krm::annotations(workspace_.resources[i].root)[krm::kApplied];
    if (!annotation.is_set()) continue;
    try {
      const Ledger& ledger =
          *ledgers_.emplace(i, std::make_unique<Ledger>(workspace_, i, record::decode(annotation))).first->second;
      for (const auto& [key, applied] : ledger.entries()) holders_[key].push_back(i);
    } catch (const Error& error) {
      if (has_modes) workspace_.report(i, error.diagnostic());
    }
  }
}

void Modes::rewind() {
  std::map<std::string_view, std::size_t> entry_positions;
  for (const PlannedEntry& planned : workspace_.plan.entries) {
    if (planned.entry->mode) entry_positions.try_emplace(planned.entry->name, entry_positions.size());
  }
  for (auto& each : ledgers_) {
    const std::size_t position = each.first;
    const std::vector<std::string> keys =
        keys_in_order(*each.second, workspace_.resources[position].root, workspace_.plan, entry_positions);
    if (!keys.empty() && !workspace_.is_sealed(position))
      workspace_.edit_briefly(position, [&] { each.second->rewind(keys); });
  }
}

bool Modes::has_record(std::size_t position, const std::string& key) const {
  const auto ledger = ledgers_.find(position);
  return ledger != ledgers_.end() && ledger->second->entries().contains(key);
}

std::vector<std::size_t> Modes::claim(const std::string& key) {
  claimed_.insert(key);
  std::vector<std::size_t> holders = holders_[key];
  std::erase_if(holders, [&](std::size_t position) { return workspace_.resources[position].deleted(); });
  return holders;
}

const std::vector<std::string>& Modes::selections(std::size_t position, const std::string& key) const {
  return ledgers_.at(position)->entries().at(key).selections;
}

krm::Resource Modes::as_found(std::size_t position) const {
  return krm::Resource::of(workspace_.resources[position].original, workspace_.scopes);
}

void Modes::run_entry(const config::Entry& entry, const std::vector<Patch>& patches) {
  std::vector<const Patch*> all;
  all.reserve(patches.size());
  for (const Patch& patch : patches) all.push_back(&patch);
  const std::string name(entry.name);
  const ModeEntry mode_entry{name, name, entry.mode.value_or(config::Mode::ApplyOnce), version_of(all), entry.written};
  if (std::holds_alternative<config::FragmentUse>(entry.source)) return run_use(entry, mode_entry, all);
  run_patches(mode_entry, all);
}

void Modes::run_patches(const ModeEntry& entry, std::span<const Patch* const> patches) {
  Bindings bindings;
  std::vector<const Patch*> searched;
  for (const Patch* patch : patches) {
    workspace_.diagnostics.attempt([&] {
      for (const std::size_t position : matcher_.find(*patch)) bindings[position].push_back(patch);
      searched.push_back(patch);
    });
  }
  bind_holders(entry, patches, bindings);

  std::set<const Patch*> matched;
  for (const auto& [position, bound] : bindings) matched.insert(bound.begin(), bound.end());
  for (const Patch* patch : searched) {
    if (!matched.contains(patch) && !patch::says_delete(patch->body.written)) report_unmatched(entry, *patch, bindings);
  }
  for (const auto& [position, bound] : bindings) {
    // Which of the entry's documents a resource is bound to is part of its version.
    ModeEntry for_this = entry;
    for_this.has_other_patches = bound.size() != patches.size();
    if (for_this.has_other_patches) for_this.version = record::digest(entry.version + version_of(bound));
    take_turn(position, for_this, bound);
  }
}

/// Adds those that hold the entry's record: with the patches that only patches made them stop matching, if any.
void Modes::bind_holders(const ModeEntry& entry, std::span<const Patch* const> patches, Bindings& bindings) {
  for (const std::size_t position : claim(entry.key)) {
    std::vector<const Patch*>& bound = bindings[position];
    const std::vector<std::string>& recorded = selections(position, entry.key);
    if (recorded.empty()) continue;
    const krm::Resource resource = as_found(position);
    const std::vector<const Patch*> found = std::exchange(bound, {});
    std::ranges::copy_if(patches, std::back_inserter(bound), [&](const Patch* patch) {
      return is_among(found, patch) || (patch->barrier(workspace_.resources[position]) == nullptr &&
                                        is_among(recorded, selection_of(*patch, resource)));
    });
  }
}

/// A resource that holds the record but is no longer found counts as the match of a patch that found nothing.
void Modes::report_unmatched(const ModeEntry& entry, const Patch& patch, const Bindings& bindings) {
  const auto holder = std::ranges::find_if(bindings, [&](const auto& binding) {
    const std::string_view kind = workspace_.resources[binding.first].id.kind;
    return binding.second.empty() && (!patch.names_one_resource() || patch.selector.identity.kind.matches(kind));
  });
  if (holder == bindings.end()) {
    matcher_.report_no_match(patch);
  } else if (patch.names_one_resource() && entry.mode == config::Mode::ApplyAlways &&
             patch.options.on_no_match != patch::OnNoMatch::Ignore) {
    workspace_.report(holder->first, misnamed_warning(entry, patch));
  }
}

/// Gives the resources that a `use` entry reaches or has a record on, and for each whether it is still in its scope.
std::map<std::size_t, bool> Modes::concerned_by(const config::Entry& entry, const std::string& key,
                                                std::span<const Patch* const> patches) {
  std::map<std::size_t, bool> is_in_scope;
  for (const std::size_t position : matcher_.scope_of(entry)) {
    UseScope use_scope;
    const auto reaches = [&](const Patch* patch) { return use_scope.includes(*patch, workspace_.resources[position]); };
    if (has_record(position, key) || std::ranges::any_of(patches, reaches)) is_in_scope[position] = true;
  }
  for (const std::size_t position : claim(key)) {
    const std::vector<std::string>& recorded = selections(position, key);
    const bool left_through_patches = entry.target && !recorded.empty() &&
                                      is_among(recorded, record::selection_digest(*entry.target, as_found(position)));
    is_in_scope.try_emplace(position, left_through_patches);
  }
  return is_in_scope;
}

void Modes::run_use(const config::Entry& entry, const ModeEntry& mode_entry, std::span<const Patch* const> patches) {
  const std::map<std::size_t, bool> concerned = concerned_by(entry, mode_entry.key, patches);
  if (concerned.empty()) return matcher_.report_unreached(entry);

  const bool is_followed = mode_entry.mode == config::Mode::ApplyAlways || claim(mode_entry.key).empty();
  std::set<const Patch*> matched;
  for (const auto& [position, is_in_scope] : concerned) {
    const std::vector<const Patch*> selected =
        take_turn(position, mode_entry, patches.first(is_in_scope ? patches.size() : 0));
    matched.insert(selected.begin(), selected.end());
    if (entry.target && ledgers_.contains(position)) ledgers_.at(position)->note_scope(mode_entry.key, *entry.target);
  }
  for (const Patch* patch : patches) {
    const bool is_missed = !matched.contains(patch) && !patch::says_delete(patch->body.written);
    if (is_missed && is_followed && sees_everything(*patch) && patch->expects_a_match())
      matcher_.report_no_match(*patch);
  }
}

std::vector<const Patch*> Modes::take_turn(std::size_t position, const ModeEntry& entry,
                                           std::span<const Patch* const> patches) {
  std::unique_ptr<Ledger>& known = ledgers_[position];
  if (!known) known = std::make_unique<Ledger>(workspace_, position, record::Record());
  Ledger& ledger = *known;
  std::vector<const Patch*> selected(patches.begin(), patches.end());
  const auto earlier = ledger.entries().find(entry.key);
  if (workspace_.is_sealed(position) && patches.empty()) return selected;
  if (workspace_.is_sealed(position) && earlier != ledger.entries().end()) {
    if (entry.mode == config::Mode::ApplyOnce) return selected;
    if (!EntryVersion(entry, patches, earlier->second.version).is_outdated()) {
      if (EntryVersion::hides_values(earlier->second.version))
        workspace_.report(position, kept_secret_warning(entry, "its encrypted data"));
      return selected;
    }
  }
  workspace_.edit_briefly(position, [&] { selected = ledger.take_turn(entry, patches); });
  return selected;
}

void Modes::settle() {
  if (workspace_.diagnostics.failed()) return;
  for (auto& each : ledgers_) workspace_.edit_briefly(each.first, [&] { each.second->settle(); });
}

void Modes::finish() {
  for (auto& [position, ledger] : ledgers_) {
    const krm::Resource& resource = workspace_.resources[position];
    if (resource.deleted()) continue;
    const yaml::Node annotation = krm::annotations(resource.original)[krm::kApplied];
    for (const auto& [key, applied] : ledger->entries()) {
      if (!claimed_.contains(key))
        workspace_.report(position, orphan_warning(annotation, key, workspace_.plan.patch_set.name));
    }
    ledger->write();
  }
}

}  // namespace patchset::engine

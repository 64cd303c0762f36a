#include "patchset/engine/apply/transform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/path_checks.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/engine/apply/guards.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

Node as_annotation(const Node& key, const Node& value, const Patch& patch, yaml::Arena& arena) {
  if (value.is_collection()) {
    throw Error(Code::CannotApply, value.where(),
                fmt::format("the annotation {} must be text, not {}", key.text(), describe(value.kind)),
                "quote it, or write `|` above its lines");
  }
  // kustomize keeps a merge patch's spelling, but sends a JSON patch's values through JSON.
  const bool respelt = patch.body.is_json() && !value.is_string();
  if (!respelt) return yaml::as_string(value);
  return yaml::make_string(arena, yaml::canonical(value), value).with(value.flags & yaml::kDerived);
}

/// Annotations that a patch wrote become strings, and a map that it left empty goes.
Node tidy_annotations(const Node& after, const Node& before, const Patch& patch, yaml::Arena& arena) {
  const Node now = krm::annotations(after);
  const Node old = krm::annotations(before);
  const bool mentions_them = patch.options.at.empty() && krm::annotations(patch.body.written).exists();
  if (!now.exists() || (yaml::shared(now, old) && !mentions_them)) return after;
  if (now.is_set() && !now.is_map()) {
    throw Error(Code::CannotApply, now.where(),
                fmt::format("metadata.annotations must be a map, not {}", describe(now.kind)),
                "write it as key: value");
  }
  const yaml::KeyIndex old_keys(old.entries());
  const auto is_untouched = [&](const Node& key, const Node& value) {
    const std::size_t place = old_keys.find(key);
    return place != yaml::KeyIndex::kNone && same_origin(old.entries()[place].value, value) &&
           shared(old.entries()[place].value, value);
  };
  std::vector<yaml::MapEntry> entries;
  entries.reserve(now.size);
  for (const auto& [key, value] : now.entries()) {
    if (krm::is_bookkeeping(key.text())) continue;
    entries.push_back({key, is_untouched(key, value) ? value : as_annotation(key, value, patch, arena)});
  }
  return krm::set_annotations(arena, after, yaml::with_entries(arena, now, entries));
}

std::string why_skipped(const patch::Skip& skip) {
  const std::string place = skip.place.empty() ? "" : " in " + yaml::to_string(skip.place);
  return fmt::format("{} is set{} (unlessSet)", skip.guard->text(), place);
}

void check_for_typos(Workspace& workspace, const Patch& patch, const Node& visible) {
  try {
    workspace.typos.check(patch, visible);
  } catch (const Error& error) {
    throw Error(with_chain(error.diagnostic(), patch));
  }
}

/// Holds what a patch makes of one resource, before it is committed.
struct Outcome {
  Node entry_start{};
  Node visible{};
  patch::Patched result{};
  std::optional<std::vector<yaml::Change>> changes{};
};

void commit_outcome(Workspace& workspace, std::size_t position, const Patch& patch, std::string_view label,
                    Outcome& outcome) {
  report_warnings_and_skips(workspace, position, patch, label, outcome.result);
  if (was_skipped(outcome.result)) return;
  const Patch* const only = &patch;
  try {
    workspace.commit(position, {outcome.visible,
                                outcome.result.root,
                                {&only, 1},
                                label,
                                patch.document,
                                outcome.changes ? &*outcome.changes : nullptr});
  } catch (const Error& error) {
    throw Error(with_chain(error.diagnostic(), patch));
  }
}

/// One thread works out the outcomes for the resources of a batch.
struct Batch {
  std::span<const std::size_t> positions;
  std::vector<Outcome> outcomes{};
  yaml::Arena arena{};
  bool is_ready = false;
};

/// A batch with an error is not ready, and neither is one that counts towards the run's limit on expansion. Those are
/// applied again one by one, which reports the error in its turn.
void prepare(Batch& batch, const Workspace& workspace, const Patch& patch) {
  const Patch* const only = &patch;
  batch.is_ready = Diagnostics().attempt([&] {
    for (std::size_t i = 0; i < batch.positions.size(); ++i) {
      auto& [entry_start, visible, result, changes] = batch.outcomes[i];
      const krm::Resource& resource = workspace.resources[batch.positions[i]];
      visible = krm::hide_bookkeeping(batch.arena, resource.root);
      result = transform_in(batch.arena, workspace, resource, visible, patch, nullptr,
                            krm::hide_bookkeeping(batch.arena, entry_start));
      if (!was_skipped(result)) changes = workspace.changes_of({visible, result.root, {&only, 1}, "", patch.document});
    }
  }) && batch.arena.expanded().nodes == 0 &&
                   batch.arena.expanded().bytes == 0;
}

/// Works out the outcomes on all cores, and commits them in order. Gives how many of the resources it has dealt with.
std::size_t apply_in_batches(Workspace& workspace, std::span<const std::size_t> positions, const Patch& patch,
                             std::string_view label) {
  constexpr std::size_t kBatchSize = 64;
  std::vector<Batch> batches;
  for (std::size_t first = 0; first < positions.size(); first += kBatchSize) {
    Batch& batch =
        batches.emplace_back(Batch{positions.subspan(first, std::min(kBatchSize, positions.size() - first))});
    batch.outcomes.reserve(batch.positions.size());
    for (const std::size_t position : batch.positions)
      batch.outcomes.push_back({workspace.start_of_entry(position, patch)});
  }
  os::in_parallel(batches.size(), [&](std::size_t i) { prepare(batches[i], workspace, patch); });

  std::size_t done = 0;
  for (Batch& batch : batches) {
    if (!batch.is_ready) break;
    workspace.edit_briefly(batch.positions, std::move(batch.arena), [&] {
      for (Outcome& outcome : batch.outcomes) {
        const std::size_t position = positions[done++];
        workspace.attempt(position, [&] {
          check_for_typos(workspace, patch, outcome.visible);
          commit_outcome(workspace, position, patch, label, outcome);
        });
      }
    });
  }
  return done;
}

}  // namespace

patch::Patched transform_in(yaml::Arena& arena, const Workspace& workspace, const krm::Resource& resource,
                            const Node& visible, const Patch& patch, const yaml::NodeSet* yielding,
                            const Node& before_entry, path::Footprint* footprint) {
  patch::Patched result;
  const auto mask_copies = [&](Diagnostic& diagnostic) {
    for (const Node& version : {visible, result.root}) secret::mask_marked(diagnostic, version, visible);
  };
  try {
    result = patch::apply(visible, patch.body, patch.options,
                          {workspace.scopes.catalog, arena, yielding, patch.has_mode, before_entry, footprint});
    if (std::optional<Diagnostic> missed = patch::find_missed_pod(patch.body, patch.options, visible))
      result.findings.push_back(std::move(*missed));
    std::ranges::for_each(result.findings, mask_copies);
    if (was_skipped(result)) return result;
    result.root = tidy_annotations(result.root, visible, patch, arena);
    check_fields_in_bounds(resource, visible, result.root, patch, workspace.scopes);
    return result;
  } catch (const Error& error) {
    Diagnostic fault = error.diagnostic();
    mask_copies(fault);
    throw Error(with_chain(std::move(fault), patch));
  }
}

patch::Patched transform(Workspace& workspace, std::size_t position, const Node& visible, const Patch& patch,
                         const yaml::NodeSet* yielding, const Node& before_entry) {
  check_for_typos(workspace, patch, visible);
  return transform_in(workspace.arena, workspace, workspace.resources[position], visible, patch, yielding,
                      before_entry);
}

std::vector<std::size_t> without_place(const Workspace& workspace, std::span<const std::size_t> positions,
                                       const Patch& patch) {
  if (patch.options.at.empty()) return {};
  std::vector<std::size_t> placeless = os::positions_where(
      positions.size(), [&](std::size_t i) { return !patch.has_place_in(workspace.resources[positions[i]].root); });
  for (std::size_t& each : placeless) each = positions[each];
  return placeless;
}

void report_missed_pod(Workspace& workspace, std::size_t position, const Patch& patch) {
  const krm::Resource& resource = workspace.resources[position];
  std::optional<Diagnostic> missed = patch::find_missed_pod(patch.body, patch.options, resource.root);
  if (missed && patch.barrier(resource) == nullptr) workspace.report(position, with_chain(std::move(*missed), patch));
}

void report_warnings_and_skips(Workspace& workspace, std::size_t position, const Patch& patch, std::string_view label,
                               const patch::Patched& result) {
  for (const Diagnostic& finding : result.findings) workspace.report(position, with_chain(finding, patch));
  if (!workspace.settings.keeps_reports) return;
  for (const patch::Skip& skip : result.skips) workspace.note_skip(position, patch, label, why_skipped(skip));
}

void apply_patch(Workspace& workspace, std::size_t position, const Patch& patch, std::string_view label) {
  if (workspace.has_reached_limit()) return;
  Outcome outcome{workspace.start_of_entry(position, patch)};
  workspace.edit_briefly(position, [&] {
    outcome.visible = workspace.visible(position);
    check_for_typos(workspace, patch, outcome.visible);
    outcome.result = transform_in(workspace.arena, workspace, workspace.resources[position], outcome.visible, patch,
                                  nullptr, krm::hide_bookkeeping(workspace.arena, outcome.entry_start),
                                  workspace.begin_turn(position, patch));
    commit_outcome(workspace, position, patch, label, outcome);
    workspace.end_turn();
  });
}

void apply_patch(Workspace& workspace, std::span<const std::size_t> positions, const Patch& patch,
                 std::string_view label) {
  constexpr std::size_t kMostAtOnce = 512;
  while (positions.size() >= kFewestShared && !workspace.settings.keeps_reports && !workspace.has_reached_limit()) {
    const std::size_t count = std::min(positions.size(), kMostAtOnce);
    const std::size_t done = apply_in_batches(workspace, positions.first(count), patch, label);
    positions = positions.subspan(done);
    if (done < count) break;
  }
  for (const std::size_t position : positions) apply_patch(workspace, position, patch, label);
}

}  // namespace patchset::engine

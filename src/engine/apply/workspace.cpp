#include "patchset/engine/apply/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "leave.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/krm/sops.hpp"
#include "patchset/core/patch/changes.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/apply/guards.hpp"
#include "patchset/engine/plan/roles.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

bool is_in_metadata(const yaml::Change& change) { return !change.path.empty() && change.path[0].key == "metadata"; }

std::vector<std::size_t> find_annotated(std::span<const krm::Resource> resources) {
  return os::positions_where(resources.size(), [&](std::size_t i) {
    return !krm::is_tooling(resources[i].role) && krm::annotations(resources[i].root).exists();
  });
}

}  // namespace

void RoutineEdits::note(std::span<const yaml::Change> changes, const Patch& author) {
  authors.push_back(&author);
  history.add(changes);
  changes_metadata = changes_metadata || std::ranges::any_of(changes, is_in_metadata);
}

Workspace::Workspace(Result& result, RunSettings run_settings)
    : plan(*result.plan),
      settings(std::move(run_settings)),
      scopes(plan.scopes()),
      resources(result.resources),
      annotated(find_annotated(resources)),
      arena(result.arena),
      diagnostics(result.diagnostics),
      index(resources),
      typos(plan.catalog, diagnostics),
      result_(result),
      encryption_(*result.input) {
  result.settings = settings;
}

path::Footprint* Workspace::begin_turn(std::size_t position, const Patch& patch) {
  if (!settings.keeps_turns) return nullptr;
  return &result_.turns.emplace_back(Turn{position, &patch, visible(position), resources[position]}).footprint;
}

void Workspace::end_turn() {
  if (settings.keeps_turns) result_.turns.back().after = resources[result_.turns.back().position];
}

Node Workspace::visible(std::size_t position) { return krm::hide_bookkeeping(arena, resources[position].root); }

Node Workspace::keep_visible(std::size_t position) {
  if (result_.trees.find(position) != nullptr) result_.trees[position].keep_forever();
  return visible(position);
}

void Workspace::replace_unreported(std::size_t position, const Node& before, const Node& after) {
  Node& root = resources[position].root;
  root = krm::restore_bookkeeping(arena, after, root);
  if (!yaml::shared(before["metadata"], after["metadata"])) index.note_metadata(position, before);
}

void Workspace::report(std::size_t position, Diagnostic diagnostic) {
  diagnostic.resource = resources[position].id.ref();
  diagnostics.add(std::move(diagnostic));
}

void Workspace::note_skip(std::size_t position, const Patch& patch, std::string_view label, std::string why) {
  if (!settings.keeps_reports) return;
  result_.reports[position].applications.push_back(
      {.entry = std::string(label), .patch = patch.document, .skipped = std::move(why), .patches = {&patch}});
}

/// Runs `step` with `scratch` in the place of the arena, and keeps only what the resources then need of its trees.
void Workspace::edit_in(yaml::Arena& scratch, std::span<const std::size_t> positions,
                        const std::function<void()>& step) {
  std::swap(arena, scratch);
  step();
  std::swap(arena, scratch);
  const yaml::Arena built = scratch.take_collections();
  for (const std::size_t position : positions) {
    Node& root = resources[position].root;
    if (built.owns(root.data)) root = result_.trees[position].adopt(root, built);
  }
}

void Workspace::edit_briefly(std::size_t position, const std::function<void()>& step) {
  if (settings.keeps_reports) return attempt(position, step);
  edit_in(result_.scratch_text, {&position, 1}, [&] { attempt(position, std::cref(step)); });
}

void Workspace::edit_briefly(std::span<const std::size_t> positions, yaml::Arena scratch,
                             const std::function<void()>& step) {
  edit_in(scratch, positions, step);
  arena.absorb(std::move(scratch));
}

Node Workspace::start_of_entry(std::size_t position, const Patch& patch) {
  if (!patch.has_siblings || patch.body.values != patch::Values::AreRead) return {};
  EntryStart& start = entry_starts_[position];
  if (start.first == nullptr || !start.first->shares_entry_with(patch)) {
    result_.trees[position].keep_forever();
    start = {&patch, resources[position].root};
  }
  return start.root;
}

bool Workspace::refuse_sealed(std::size_t position, const Edit& edit) {
  const bool leaves_record = std::ranges::any_of(edit.patches, &Patch::has_mode);
  if (!is_sealed(position) || (!leaves_record && yaml::equal(edit.before, edit.after))) return false;
  Diagnostic refusal = sealed_file(resources[position], edit.label).diagnostic();
  const auto is_asked_for = [](const Patch* each) { return each->names_one_resource() || comes_from_opt_in(*each); };
  if (std::ranges::any_of(edit.patches, is_asked_for)) throw Error(refusal);
  refusal.severity = Severity::Warning;
  report(position, std::move(refusal));
  if (!edit.patches.empty()) note_skip(position, *edit.patches.front(), edit.label, "its file is encrypted with SOPS");
  return true;
}

void Workspace::check_new_identity(std::size_t position, const Edit& edit) const {
  const krm::Resource renamed = krm::Resource::of(edit.after, scopes);
  if (!renamed.id.complete()) {
    throw Error(Code::IdentityConflict, edit.origin.where(),
                fmt::format("the patch leaves the resource without {}", renamed.id.kind.empty() ? "a kind" : "a name"),
                "to remove a resource, use a merge patch with $patch: delete");
  }
  const auto has_own_name = [](const Node& root) { return root["metadata"]["name"].is_set(); };
  for (const std::size_t other : index.named(renamed.id.group(), renamed.name)) {
    const krm::Resource& holder = resources[other];
    if (other == position || krm::is_tooling(holder.role)) continue;
    if (!has_own_name(holder.root) || !has_own_name(edit.after)) continue;
    if (holder.name != renamed.name || holder.id.api_version != renamed.id.api_version) continue;
    throw Error(Code::IdentityConflict, edit.origin.where(),
                fmt::format("the patch turns it into {}, which already exists", to_string(renamed.id.ref())),
                "choose another name, or delete the other resource in an earlier patch");
  }
  check_stays_in_bounds(renamed, edit);
}

/// kustomize does this for every patch that could rename, so that references and later patches still find the resource.
void Workspace::remember_name(krm::Resource& resource) {
  if (resource.history.empty() || resource.history.back() != resource.name) resource.history.push_back(resource.name);
  if (krm::is_from_build(resource.root)) resource.root = krm::append_history(arena, resource.root, resource.id);
}

std::vector<yaml::Change> Workspace::changes_of(const Edit& edit) const {
  if (edit.after.exists() && yaml::shared(edit.before, edit.after)) return {};
  std::vector<yaml::Change> changes =
      patch::diff(edit.before, edit.after, {scopes.catalog, options_of(edit.patches), edit.before});
  std::vector<patch::AppliedPatch> applied;
  applied.reserve(edit.patches.size());
  for (const Patch* each : edit.patches) applied.push_back({&each->body, &each->options});
  patch::attribute(changes, applied, edit.before, edit.origin);
  return changes;
}

void Workspace::keep_report(std::size_t position, const Edit& edit, std::vector<yaml::Change> changes) {
  Report& report = result_.reports[position];
  report.applications.push_back({.entry = std::string(edit.label),
                                 .patch = edit.origin,
                                 .first = report.changes.size(),
                                 .count = changes.size(),
                                 .patches = {edit.patches.begin(), edit.patches.end()}});
  std::ranges::move(changes, std::back_inserter(report.changes));
}

bool Workspace::commit(std::size_t position, const Edit& edit) {
  if (refuse_sealed(position, edit)) return false;
  krm::Resource& resource = resources[position];
  const bool deletes = !edit.after.exists();
  const krm::Identity id = deletes ? resource.id : krm::Identity::of(edit.after);
  const bool renames = id != resource.id;
  if (renames) check_new_identity(position, edit);
  check_stays_one_resource(edit);
  if (!deletes) check_stays_allowed(*this, position, edit, renames);
  std::vector<yaml::Change> changes = edit.changes != nullptr ? std::move(*edit.changes) : changes_of(edit);
  check_stays_encrypted(encryption_.metadata_of(position), changes);

  if (!changes.empty()) {
    resource.root = deletes ? Node() : krm::restore_bookkeeping(arena, edit.after, resource.root);
    validation_.note(position, edit.patches).add(changes);
  }
  if (!deletes && (renames || std::ranges::any_of(edit.patches, &Patch::may_rename))) remember_name(resource);
  if (renames) {
    resource.id = id;
    resource.name = scopes.name_of(id);
    index.note_identity(position);
  }
  if (std::ranges::any_of(changes, is_in_metadata)) index.note_metadata(position, edit.before);
  if (settings.keeps_reports) keep_report(position, edit, std::move(changes));
  return true;
}

bool Workspace::is_routine(std::size_t position, const Edit& edit) const {
  if (is_sealed(position) || encryption_.metadata_of(position).exists() || !edit.after.exists()) return false;
  check_stays_one_resource(edit);
  return krm::Identity::of(edit.after) == resources[position].id &&
         std::ranges::none_of(edit.patches, &Patch::may_rename);
}

yaml::PackedTree::Packed Workspace::pack(std::size_t position, const Node& root, const yaml::Arena& scratch,
                                         yaml::CommonParts& common) const {
  const yaml::PackedTree* tree = result_.trees.find(position);
  return tree != nullptr ? tree->pack(root, scratch, &common) : yaml::PackedTree().pack(root, scratch, &common);
}

void Workspace::commit(std::size_t position, RoutineEdits edits) {
  if (edits.authors.empty()) return;
  const Node before = std::exchange(resources[position].root, edits.tree.root);
  if (edits.changes_metadata) index.note_metadata(position, before);
  static_cast<void>(result_.trees[position].adopt(std::move(edits.tree)));
  validation_.note(position, edits.authors).append(std::move(edits.history));
}

std::size_t Workspace::add(krm::Resource resource, std::optional<std::size_t> target, const Patch& patch,
                           std::string_view label) {
  const std::size_t position = resources.size();
  resources.push_back(std::move(resource));
  creators_.push_back(&patch);
  result_.creations.push_back({position, &patch, target});
  index.note_identity(position);
  index.note_metadata(position, {});
  const Patch* const only = &patch;
  validation_.note(position, {&only, 1});
  if (!settings.keeps_reports) return position;
  const Edit edit{yaml::with_entries(arena, patch.document, {}), visible(position), {&only, 1}, label, patch.document};
  keep_report(position, edit, changes_of(edit));
  return position;
}

void Workspace::note_existing(const Creation& creation, std::string_view label) {
  result_.creations.push_back(creation);
  if (resources[creation.position].is_created && creation.outcome == Creation::Outcome::Same) return;
  note_skip(creation.position, *creation.patch, label,
            creation.outcome == Creation::Outcome::Kept ? "it exists with other content, and is kept (ifExists)"
                                                        : "it exists already");
}

const Patch* Workspace::creator_of(std::size_t position) const {
  return resources[position].is_created ? creators_[position - item_count()] : nullptr;
}

bool Workspace::is_in_build() const {
  const std::span<const Node> items = result_.input->items();
  return !settings.kustomization_namespace.empty() || (!items.empty() && krm::is_from_build(items.front()));
}

std::string_view Workspace::namespace_of_build() {
  if (!is_in_build()) return {};
  if (!namespace_of_build_)
    namespace_of_build_ = krm::common_namespace(resources).value_or(settings.kustomization_namespace);
  return *namespace_of_build_;
}

Encryption::Encryption(const krm::Input& input) {
  for (const krm::InputFile& file : input.files()) {
    const auto holder_of = [&](std::size_t number) -> const yaml::Node& {
      const yaml::Node& item = input.items()[file.first + number];
      if (krm::is_encrypted(item)) return item;
      const std::span<const yaml::Document> documents = file.stream.documents;
      const auto ends_before = [&](const yaml::Document& each) { return each.end <= item.begin; };
      return std::partition_point(documents.begin(), documents.end() - 1, ends_before)->root;
    };
    const auto is_encrypted = [&](std::size_t number) { return krm::is_encrypted(holder_of(number)); };
    for (const std::size_t number : os::positions_where(file.count, is_encrypted))
      metadata_[file.first + number] = holder_of(number)["sops"];
  }
  if (metadata_.empty()) return;
  const FileIndex index(input);
  for (const FileIndex::File& file : index.files()) {
    if (std::ranges::any_of(file.items, [&](std::size_t position) { return metadata_.contains(position); }))
      sealed_.insert(file.items.begin(), file.items.end());
  }
}

yaml::Node Encryption::metadata_of(std::size_t position) const {
  const auto found = metadata_.find(position);
  return found != metadata_.end() ? found->second : yaml::Node();
}

}  // namespace patchset::engine

#include "leave.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/apply/guards.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

/// Gives the entries, on the way to the patch, that load what the PatchSet's author has not written. A library that
/// uses a local fragment has a part in what that does.
std::vector<const config::Entry*> foreign_sources(const Patch& patch) {
  std::vector<const config::Entry*> entries{patch.entry};
  for (const Use* use = patch.via; use != nullptr; use = use->outer) entries.push_back(use->fragment->entry);
  std::erase_if(entries, [](const config::Entry* entry) { return !entry->is_foreign(); });
  return entries;
}

/// Gives no more of the resource than its identity, which is what the `fields` of a pattern are compared with.
Node bare_identity(const Node& root, yaml::Arena& arena) {
  Node metadata;
  for (const char* key : {"name", "namespace"}) metadata = yaml::set(arena, metadata, key, root["metadata"][key]);
  Node bare = yaml::set(arena, {}, "metadata", metadata);
  for (const char* key : {"apiVersion", "kind"}) bare = yaml::set(arena, bare, key, root[key]);
  return bare;
}

std::optional<yaml::Trail> forbidden_field(const match::Bounds& bounds, const krm::Resource& resource,
                                           yaml::Arena& arena) {
  const auto has_fields = [](const match::BoundPattern& each) { return each.fields.has_value(); };
  if (std::ranges::none_of(bounds.allow, has_fields) && std::ranges::none_of(bounds.deny, has_fields))
    return std::nullopt;
  const Node root = krm::hide_bookkeeping(arena, resource.root);
  return bounds.forbidden_change(resource, bare_identity(root, arena), root);
}

std::string full_name(const krm::Identity& id) { return fmt::format("{} ({})", to_string(id.ref()), id.api_version); }

std::string hint_to_allow(const config::Repository* repository, const krm::Identity& id) {
  const std::string pattern = fmt::format("{{group: {}, kind: {}}}", id.group().empty() ? "\"\"" : id.group(), id.kind);
  if (repository == nullptr || (repository->url.empty() && repository->directory.empty()))
    return fmt::format("declare its source under `repositories`, with `allowCreate: [{}]`", pattern);
  if (repository->written["allowCreate"].is_set())
    return fmt::format("to allow it, add `- {}` to allowCreate at {}", pattern,
                       to_string(repository->written["allowCreate"].where()));
  return fmt::format("to allow it, add `allowCreate: [{}]` to the repository at {}", pattern,
                     to_string(repository->written.where()));
}

std::string name_of_source(const config::Repository* repository) {
  return repository != nullptr ? fmt::format("the repository {}", repository->name) : "a source that is named by URL";
}

Error field_not_allowed(const Node& where, const yaml::Trail& field, const krm::Resource& resource,
                        const config::Repository& repository) {
  return {Code::OutOfBounds, where.where(),
          fmt::format("{} may not create {} with {}", name_of_source(&repository), full_name(resource.id),
                      yaml::to_string(field)),
          fmt::format("the fields in allowCreate at {} say what it may hold",
                      to_string(repository.written["allowCreate"].where()))};
}

/// A resource of another group or kind is a new one, whatever it was made of. A new name needs leave only if a
/// repository could have made the resource. That rule needs no memory, so it holds as well in a later run or layer.
void check_rename_is_allowed(const Workspace& workspace, const krm::Resource& resource, const Edit& edit,
                             const config::Repository* patcher) {
  const krm::Resource renamed = krm::Resource::of(edit.after, workspace.scopes);
  const auto could_create_it = [&](const config::Repository& repository) {
    return repository.may_create.permits(renamed) && !forbidden_field(repository.may_create, renamed, workspace.arena);
  };
  if (patcher != nullptr && could_create_it(*patcher)) return;
  const auto would_outgrow = [&](const config::Repository& repository) {
    return repository.may_create.permits(resource) && !could_create_it(repository);
  };
  const bool keeps_kind = renamed.id.kind == resource.id.kind && renamed.id.group() == resource.id.group();
  if (keeps_kind && std::ranges::none_of(workspace.plan.patch_set.repositories, would_outgrow)) return;
  throw Error(Code::OutOfBounds, edit.origin.where(),
              fmt::format("the patch turns it into {}, which {} may not create", full_name(renamed.id),
                          name_of_source(patcher)),
              hint_to_allow(patcher, renamed.id));
}

}  // namespace

void check_may_create(const krm::Resource& made, const Patch& patch, const config::PatchSet& patch_set,
                      yaml::Arena& arena) {
  for (const match::Bounds* bounds : patch.bounds) {
    if (bounds->deny.empty()) continue;
    const match::Bounds denials{.deny = bounds->deny, .destination = bounds->destination};
    const std::optional<yaml::Trail> field =
        denials.permits(made) ? forbidden_field(denials, made, arena) : yaml::Trail();
    if (!field) continue;
    throw out_of_bounds(patch.document,
                        fmt::format("it would create {}{}, which is denied", full_name(made.id),
                                    field->empty() ? "" : " with " + yaml::to_string(*field)),
                        *bounds);
  }
  // Its earlier names are those of its target, which the repository's own patches may have given to that.
  const krm::Resource as_named{made.root, made.root, made.id, made.name};
  for (const config::Entry* source : foreign_sources(patch)) {
    const config::Repository* repository = patch_set.repository_of(*source);
    if (repository == nullptr || !repository->may_create.permits(as_named)) {
      throw Error(Code::OutOfBounds, patch.document.where(),
                  fmt::format("{} may not create {}", name_of_source(repository), full_name(made.id)),
                  hint_to_allow(repository, made.id));
    }
    if (const std::optional<yaml::Trail> field = forbidden_field(repository->may_create, as_named, arena))
      throw field_not_allowed(patch.document, *field, made, *repository);
  }
}

void check_stays_allowed(const Workspace& workspace, std::size_t position, const Edit& edit, bool renames) {
  const Patch* creator = workspace.creator_of(position);
  if (creator == nullptr && !renames) return;
  const config::PatchSet& patch_set = workspace.plan.patch_set;
  const krm::Resource& resource = workspace.resources[position];
  bool is_foreign_edit = false;
  for (const Patch* patch : edit.patches) {
    for (const config::Entry* source : foreign_sources(*patch)) {
      is_foreign_edit = true;
      if (renames) check_rename_is_allowed(workspace, resource, edit, patch_set.repository_of(*source));
    }
  }
  if (renames || !is_foreign_edit) return;
  const krm::Resource as_named{resource.root, resource.root, resource.id, resource.name};
  for (const config::Entry* source : foreign_sources(*creator)) {
    const config::Repository& repository = *patch_set.repository_of(*source);
    // The PatchSet's own entries may have made something else of it.
    if (!repository.may_create.permits(as_named)) continue;
    if (const auto field = repository.may_create.forbidden_change(as_named, edit.before, edit.after))
      throw field_not_allowed(edit.origin, *field, resource, repository);
  }
}

}  // namespace patchset::engine

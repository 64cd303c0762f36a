#include "patchset/engine/apply/guards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/core/krm/sops.hpp"
#include "patchset/core/patch/changes.hpp"

namespace patchset::engine {

using yaml::Node;

namespace {

/// Gives the part of the patch that is behind the change nearest to `field`.
Node cause_of(const yaml::Trail& field, const Node& before, const Node& after, const Patch& patch,
              const schema::Catalog& catalog) {
  const patch::Options* const options = &patch.options;
  std::vector<yaml::Change> changes = patch::diff(before, after, {catalog, {&options, 1}, before});
  const patch::AppliedPatch applied{&patch.body, options};
  patch::attribute(changes, {&applied, 1}, before, patch.document);
  const auto steps_in_common = [&](const yaml::Change& change) {
    const auto same = [](const yaml::Step& a, const yaml::Step& b) { return a.key == b.key && a.index == b.index; };
    return std::ranges::mismatch(field, change.path, same).in1 - field.begin();
  };
  const auto nearest = std::ranges::max_element(changes, {}, steps_in_common);
  return nearest != changes.end() ? nearest->cause : patch.document;
}

/// Says whether `field` is a list of the same named elements in both versions.
bool only_reorders(const yaml::Trail& field, Node before, Node after) {
  for (const yaml::Step& step : field) {
    before = path::follow(before, step);
    after = path::follow(after, step);
  }
  const auto same_name = [](const Node& a, const Node& b) {
    return a["name"].is_set() && yaml::equal(a["name"], b["name"]);
  };
  return before.is_list() && std::ranges::is_permutation(before.items(), after.items(), same_name);
}

const Use* outermost_use(const Patch& patch) {
  const Use* use = patch.via;
  while (use != nullptr && use->outer != nullptr) use = use->outer;
  return use;
}

}  // namespace

void check_fields_in_bounds(const krm::Resource& resource, const Node& before, const Node& after, const Patch& patch,
                            const krm::Scopes& scopes) {
  if (patch.bounds.empty() || yaml::shared(before, after)) return;
  const bool renames = after.exists() && krm::Identity::of(after) != resource.id;
  for (const match::Bounds* bounds : patch.bounds) {
    std::optional<yaml::Trail> field = bounds->forbidden_change(resource, before, after);
    if (!field && renames) {
      const krm::Resource renamed = krm::Resource::of(after, scopes);
      if (bounds->permits(renamed)) field = bounds->forbidden_change(renamed, before, after);
    }
    if (!field) continue;
    if (field->empty())
      throw out_of_bounds(patch.document, "the patch deletes it, and with it fields that are out of its bounds",
                          *bounds);
    Diagnostic fault =
        out_of_bounds(cause_of(*field, before, after, patch, scopes.catalog),
                      fmt::format("the patch changes {}, which is out of its bounds", yaml::to_string(*field)), *bounds)
            .diagnostic();
    if (only_reorders(*field, before, after))
      fault.hint += "; only the order differs, which `listOrder: resource` keeps";
    throw Error(std::move(fault));
  }
}

void check_stays_in_bounds(const krm::Resource& renamed, const Edit& edit) {
  for (const Patch* patch : edit.patches) {
    if (const match::Bounds* bounds = patch->barrier(renamed)) {
      throw out_of_bounds(edit.origin,
                          fmt::format("the patch turns it into {} ({}), which is out of its bounds",
                                      to_string(renamed.id.ref()), renamed.id.api_version),
                          *bounds);
    }
  }
}

void check_may_pass_over(const Workspace& workspace, std::size_t position, const Patch& patch) {
  const Patch* creator = workspace.creator_of(position);
  if (creator == nullptr || patch.via == nullptr || outermost_use(*creator) != outermost_use(patch)) return;
  const krm::Resource& resource = workspace.resources[position];
  throw out_of_bounds(
      patch.document,
      fmt::format("this entry selects {}, which the fragment has created but which is out of its bounds",
                  to_string(resource.id.ref())),
      *patch.barrier(resource));
}

void check_stays_one_resource(const Edit& edit) {
  const Node items = edit.after["items"];
  // Anything else under that key makes kubectl fail, loudly.
  const bool reads_as_list =
      items.is_null() || (items.is_list() && items.size == 0) || std::ranges::any_of(items.items(), &Node::is_map);
  if (!krm::is_list(edit.after) && (!reads_as_list || yaml::equal(edit.before["items"], items))) return;
  throw Error(Code::CannotApply, edit.origin.where(), "the patch turns it into a list of resources",
              "kubectl reads a top-level `items` so; give each new resource an entry with `create`");
}

void check_stays_encrypted(const Node& sops, std::span<const yaml::Change> changes) {
  if (!sops.exists()) return;
  for (const yaml::Change& change : changes) {
    const std::optional<std::string> field = krm::find_plain_text(sops, change);
    if (!field) continue;
    Location where = change.cause.where();
    where.excerpt.clear();
    throw Error(Code::Encrypted, std::move(where),
                fmt::format("the patch puts plain text into {}, which SOPS keeps encrypted", *field),
                "change the value with `sops edit`, or decrypt the input before patchset reads it");
  }
}

Error out_of_bounds(const Node& where, const std::string& message, const match::Bounds& bounds) {
  return {Code::OutOfBounds, where.where(), message,
          fmt::format("the allow and deny at {} say what it may touch", to_string(bounds.written.where()))};
}

Error sealed_file(const krm::Resource& resource, std::string_view label) {
  return {Code::Encrypted, resource.original.where(),
          fmt::format("{} cannot change it: its file is encrypted with SOPS, and any edit breaks the checksum", label),
          "make the change with `sops edit`; to keep patches off it, use `deny` or --exclude"};
}

}  // namespace patchset::engine

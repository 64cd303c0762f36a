#include "patchset/engine/apply/create.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "leave.hpp"
#include "patchset/core/compare/difference.hpp"
#include "patchset/core/krm/created.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/patch/apply.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/apply/guards.hpp"
#include "patchset/engine/apply/transform.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

void check_is_one_resource(const Node& root, const Patch& patch) {
  const auto refuse = [&](const Node& where, std::string message, std::string hint) {
    throw Error(Code::CannotApply, (where.exists() ? where : patch.document).where(), std::move(message),
                std::move(hint));
  };
  const Node metadata = root["metadata"];
  for (const auto& [field, value] :
       {std::pair("apiVersion", root["apiVersion"]), {"kind", root["kind"]}, {"metadata.name", metadata["name"]}}) {
    if (!value.is_set() || (value.is_string() && value.text().empty()))
      refuse(value, fmt::format("the resource to create has no {}", field), "add one, or an argument that gives it");
    if (!value.is_string())
      refuse(value, fmt::format("{} must be text, not {}", field, describe(value.kind)), "quote it");
  }
  if (const Node ns = metadata["namespace"]; ns.is_set() && !ns.is_string())
    refuse(ns, fmt::format("metadata.namespace must be text, not {}", describe(ns.kind)), "quote it");
  if (const Node map = metadata["annotations"]; map.is_set() && !map.is_map())
    refuse(map, fmt::format("metadata.annotations must be a map, not {}", describe(map.kind)),
           "write it as key: value");
  check_stays_one_resource({.before = {}, .after = root, .patches = {}, .label = {}, .origin = patch.document});
  const krm::Identity id = krm::Identity::of(root);
  if (id.group() == krm::kOwnGroup || krm::is_patch_set(root) || krm::is_kptfile(id) ||
      krm::is_kustomization(root, "") || krm::is_built_in_plugin(root) || krm::declares_function(root)) {
    refuse(root["kind"], fmt::format("this {} is a tool's config, and only resources can be created", id.kind),
           "write it in a file of its own");
  }
}

/// Works out one resource, and finds its place among the others.
class Creator {
 public:
  Creator(Workspace& workspace, std::optional<std::size_t> target, const Patch& patch, std::string_view label)
      : workspace_(workspace), arena_(workspace.arena), target_(target), patch_(patch), label_(label) {}

  /// Gives the position of the resource if the rest of the use is to see it. Throws Error.
  std::optional<std::size_t> run() {
    const Node source = target_ ? workspace_.keep_visible(*target_) : Node();
    if (target_) workspace_.typos.check(patch_, source);
    path::Footprint* footprint = target_ ? workspace_.begin_turn(*target_, patch_) : nullptr;
    const patch::Patched result =
        patch::create(source, patch_.body, patch_.options,
                      {.catalog = workspace_.scopes.catalog, .arena = arena_, .footprint = footprint});
    if (target_) report_warnings_and_skips(workspace_, *target_, patch_, label_, result);
    if (was_skipped(result)) return std::nullopt;
    check_is_one_resource(result.root, patch_);

    krm::Resource made = as_resource(result.root);
    check_may_create(made, patch_, workspace_.plan.patch_set, arena_);
    if (const std::optional<std::size_t> holder = find_existing(made)) return meet(*holder, made);
    check_limit();
    return workspace_.add(std::move(made), target_, patch_, label_);
  }

  /// Gives the position of the resource that has the identity which `run` would give. It reports nothing.
  [[nodiscard]] std::optional<std::size_t> find_holder() {
    const Node source = target_ ? workspace_.keep_visible(*target_) : Node();
    std::optional<std::size_t> holder;
    Diagnostics left_to_run;
    left_to_run.attempt([&] {
      const patch::Patched result =
          patch::create(source, patch_.body, patch_.options, {.catalog = workspace_.scopes.catalog, .arena = arena_});
      if (was_skipped(result)) return;
      check_is_one_resource(result.root, patch_);
      holder = find_existing(as_resource(result.root));
    });
    return holder;
  }

  /// Says of a message which resource it is about, and how the patch came to apply.
  [[nodiscard]] Diagnostic in_context(Diagnostic diagnostic) const {
    if (target_) diagnostic.resource = target()->id.ref();
    if (secret::contains_secret(patch_.document)) diagnostic.where.excerpt.clear();
    return with_chain(std::move(diagnostic), patch_);
  }

 private:
  [[nodiscard]] const krm::Resource* target() const { return target_ ? &workspace_.resources[*target_] : nullptr; }

  /// What is made for a Namespace goes into it. kustomize sets a kustomization's namespace before any transformer runs,
  /// so it is for us to give that to a resource which has no other to take.
  [[nodiscard]] Node inherited_namespace() const {
    const krm::Resource* made_for = target();
    if (made_for != nullptr && krm::is_namespace(made_for->id))
      return yaml::make_string(arena_, made_for->id.name, patch_.document);
    if (made_for != nullptr && made_for->name.ns != krm::kNoNamespace) {
      if (made_for->id.ns.empty()) return {};
      const Node ns = yaml::make_string(arena_, made_for->id.ns, patch_.document);
      return made_for->id.ns_is_secret ? ns.with(yaml::kDerived) : ns;
    }
    const std::string_view ns = workspace_.namespace_of_build();
    return ns.empty() ? Node() : yaml::make_string(arena_, ns, patch_.document);
  }

  /// Only we say which file it goes into and which names it has had, so any such annotation of its own is dropped.
  [[nodiscard]] krm::Resource as_resource(const Node& written) const {
    Node root = krm::hide_bookkeeping(arena_, written);
    root = krm::set_annotations(arena_, root, krm::annotations(root));
    const bool takes_namespace = krm::Resource::of(root, workspace_.scopes).lacks_namespace();
    const Node ns = takes_namespace ? inherited_namespace() : Node();
    if (takes_namespace) root = yaml::set(arena_, root, "metadata", with_namespace(root["metadata"], ns));
    if (workspace_.is_in_build()) root = krm::as_part_of_build(root, target(), ns.exists(), arena_);
    krm::Resource made = krm::Resource::of(root, workspace_.scopes);
    made.is_created = true;
    return made;
  }

  /// Writes the namespace below the name.
  [[nodiscard]] Node with_namespace(const Node& metadata, const Node& ns) const {
    std::vector<yaml::MapEntry> entries;
    for (const yaml::MapEntry& entry : metadata.entries()) {
      if (entry.key.text() != "namespace") entries.push_back(entry);
      if (entry.key.text() == "name" && ns.exists()) entries.push_back({yaml::make_string(arena_, "namespace"), ns});
    }
    return yaml::with_entries(arena_, metadata, entries);
  }

  /// Versions of a kind are one object to the API server. In a build, a resource that had the name before a prefix is
  /// the one that references by that name will lead to, unless the name is the target's and has that prefix already.
  [[nodiscard]] std::optional<std::size_t> find_existing(const krm::Resource& made) const {
    const bool goes_by_history = workspace_.is_in_build() && (!target_ || target()->id.name != made.id.name);
    std::optional<std::size_t> renamed;
    for (const std::string_view ns : {made.name.ns, workspace_.scopes.default_namespace}) {
      for (const std::size_t position : workspace_.index.named(made.id.group(), {made.name.kind, made.name.name, ns})) {
        const krm::Resource& holder = workspace_.resources[position];
        if (holder.deleted() || krm::is_tooling(holder.role) || holder.id.group() != made.id.group()) continue;
        if (holder.name == made.name) return position;
        const auto is_its_name = [&](const krm::Name& name) { return name.name == made.name.name; };
        if (goes_by_history && holder.name.kind == made.name.kind && holder.name.ns == made.name.ns &&
            holder.any_name(is_its_name))
          renamed = position;
      }
    }
    return renamed;
  }

  std::optional<std::size_t> meet(std::size_t position, const krm::Resource& made) {
    const Node found = workspace_.keep_visible(position);
    const krm::Resource& holder = workspace_.resources[position];
    // They are known to have one identity, however each spells it.
    Node wanted = krm::hide_bookkeeping(arena_, made.root);
    for (const char* key : {"name", "namespace"})
      wanted =
          yaml::set(arena_, wanted, "metadata", yaml::set(arena_, wanted["metadata"], key, found["metadata"][key]));

    const bool is_same =
        yaml::equal(wanted, found) || yaml::equal(wanted, krm::hide_bookkeeping(arena_, holder.original));
    const bool is_kept = !is_same && patch_.options.if_exists == patch::IfExists::Keep;
    if (!is_same && !is_kept) {
      const Error error = clash_with(holder, found, wanted);
      if (holder.is_created) throw Error(error);
      workspace_.clashes.push_back({position, wanted, found, in_context(error.diagnostic())});
    }
    workspace_.note_existing({position, &patch_, target_, is_kept ? Creation::Outcome::Kept : Creation::Outcome::Same},
                             label_);
    return is_kept ? std::nullopt : std::optional(position);
  }

  [[nodiscard]] Error clash_with(const krm::Resource& holder, const Node& found, const Node& wanted) const {
    const auto is_opaque = [](const yaml::Change& /*change*/) { return true; };
    const std::vector<yaml::Change> changes =
        secret::contains_secret(found) || secret::contains_secret(wanted)
            ? std::vector<yaml::Change>()
            : compare::changes_of({found, wanted}, workspace_.scopes.catalog, is_opaque, arena_);
    const std::string field = changes.empty() ? "" : yaml::to_string(changes.front().path);
    return {Code::AlreadyExists, patch_.document.where(),
            fmt::format("{} {} at {} with other content{}", to_string(holder.id.ref()),
                        holder.is_created ? "was created already" : "exists already",
                        to_string(holder.original.where()), field.empty() ? "" : ": they differ in " + field),
            fmt::format("{}, or let that one win with `options: {{ifExists: keep}}`",
                        holder.is_created ? "give each a name of its own" : "remove it to have it created anew")};
  }

  /// An entry that selects what earlier ones have made doubles the count each time.
  void check_limit() const {
    constexpr std::size_t kInAnyRun = 100'000;
    constexpr std::size_t kForEachItem = 20;
    const std::size_t items = workspace_.item_count();
    if (workspace_.resources.size() - items < kInAnyRun + kForEachItem * items) return;
    throw Error(Code::Limit, patch_.document.where(),
                "the run would create more than the limit of 100,000 resources and 20 for each one of the input",
                "look for a target that selects what earlier entries have created");
  }

  Workspace& workspace_;
  yaml::Arena& arena_;
  std::optional<std::size_t> target_;
  const Patch& patch_;
  std::string_view label_;
};

/// Gives the targets that the entry itself asks for on behalf of another. Were they served too, each run would add a
/// copy of the copy that the last one made.
std::set<std::size_t> find_own_results(Workspace& workspace, std::span<const std::size_t> targets, const Patch& patch) {
  const Node kind = patch.document["kind"];
  const auto could_be_one = [&](std::size_t target) {
    return !kind.is_string() || workspace.resources[target].id.kind == kind.text();
  };
  std::set<std::size_t> results;
  if (targets.size() < 2 || std::ranges::none_of(targets, could_be_one)) return results;
  for (const std::size_t target : targets) {
    const std::optional<std::size_t> holder = Creator(workspace, target, patch, {}).find_holder();
    if (holder && *holder != target) results.insert(*holder);
  }
  return results;
}

}  // namespace

std::vector<std::size_t> create_resources(Workspace& workspace, std::span<const std::size_t> targets,
                                          const Patch& patch, std::string_view label) {
  std::vector<std::size_t> seen;
  const auto create_for = [&](std::optional<std::size_t> target) {
    if (workspace.has_reached_limit()) return;
    Creator creator(workspace, target, patch, label);
    try {
      if (const std::optional<std::size_t> position = creator.run()) seen.push_back(*position);
    } catch (const Error& error) {
      workspace.diagnostics.add(creator.in_context(error.diagnostic()));
    }
  };
  if (targets.empty() && patch.creates_once()) create_for(std::nullopt);
  const std::set<std::size_t> own_results = find_own_results(workspace, targets, patch);
  for (const std::size_t target : targets) {
    if (!own_results.contains(target)) create_for(target);
  }
  std::ranges::sort(seen);
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
  return seen;
}

}  // namespace patchset::engine

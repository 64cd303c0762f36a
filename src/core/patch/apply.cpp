#include "patchset/core/patch/apply.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <memory_resource>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include "draft.hpp"
#include "evaluator.hpp"
#include "json_operations.hpp"
#include "merge.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "string_place.hpp"

namespace patchset::patch {
namespace {

using path::Place;
using yaml::Node;

Node with_annotations(const Node& root, const Node& map, yaml::Arena& arena) {
  return yaml::set(arena, root, "metadata", yaml::set(arena, root["metadata"], "annotations", map));
}

/// Gives `merged` the identity of `resource`, as far as the options do not allow it to change.
Node restore_identity(const Node& merged, const Node& resource, const Options& options, yaml::Arena& arena) {
  const auto restore = [&](const Node& map, const Node& original, std::string_view key) {
    const yaml::MapEntry* entry = original.find(key);
    return entry != nullptr ? yaml::set(arena, map, entry->key, entry->value) : yaml::set(arena, map, key, {});
  };
  Node metadata = restore(merged["metadata"], resource["metadata"], "namespace");
  if (!options.allow_name_change.value_or(false)) metadata = restore(metadata, resource["metadata"], "name");
  Node result = restore(yaml::set(arena, merged, "metadata", metadata), resource, "apiVersion");
  return options.allow_kind_change.value_or(false) ? result : restore(result, resource, "kind");
}

void reject_replacements(const Value& value) {
  std::ranges::for_each(value.parts, reject_replacements);
  if (value.form != Value::Form::Replace) return;
  throw Error(Code::InvalidPatch, value.node.where(), "$replace has nothing to replace in a new resource",
              "copy the value with $from, and change it with a later entry");
}

bool has_derived_part(const Node& node) {
  return node.has(yaml::kDerived) || std::ranges::any_of(node.items(), has_derived_part) ||
         std::ranges::any_of(node.entries(), has_derived_part, &yaml::MapEntry::value);
}

/// Throws Error at a `$from` that reads a secret value of `source`.
void reject_secret_reads(const Value& value, const Node& source, yaml::Arena& arena) {
  for (const Value& part : value.parts) reject_secret_reads(part, source, arena);
  if (value.form != Value::Form::From) return;
  for (const Place& place : value.path->find_all(source, {{}, source})) {
    if (!has_derived_part(secret::marked_copy(place.node, source, place.trail, arena))) continue;
    throw Error(Code::CannotApply, value.node.where(),
                fmt::format("$from {} would copy a secret value into a resource that is no Secret", value.path->text()),
                "create a Secret, or refer to this one by its name");
  }
}

/// The deepest come first, so that the patch sees at each place what it made of those inside.
std::vector<Place> find_places(const Node& resource, const Options& options, path::Footprint* footprint) {
  if (options.at.empty()) return {{{}, resource}};
  std::vector<Place> places = options.at.front().find_all(resource, {{}, resource}, footprint);
  if (options.at.size() > 1) {
    const std::size_t of_first = places.size();
    for (const path::Path& at : std::span(options.at).subspan(1))
      std::ranges::move(at.find_all(resource, {{}, resource}, footprint), std::back_inserter(places));
    if (places.size() > of_first) {
      std::unordered_set<std::string> seen;
      const auto is_seen = [&](const Place& place) { return !seen.insert(path::to_pointer(place.trail)).second; };
      const auto others = places.begin() + static_cast<std::ptrdiff_t>(of_first);
      std::for_each(places.begin(), others, is_seen);
      places.erase(std::remove_if(others, places.end(), is_seen), places.end());
    }
    std::ranges::stable_sort(places, std::greater(), [](const Place& place) { return place.trail.size(); });
  }
  std::erase_if(places, [](const Place& place) { return place.node.is_null(); });
  return places;
}

/// Applies one patch to one resource.
class PatchRun {
 public:
  PatchRun(const Node& resource, const Body& body, const Options& options, const Context& context)
      : resource_(resource),
        body_(body),
        options_(&options),
        context_(context),
        arena_(context.arena),
        guide_(context.catalog, {&options_, 1}, resource) {}

  Patched run(std::span<Place> places) && {
    result_.root = body_.is_json() ? run_json(places) : run_merge(places);
    if (result_.skips.size() == result_.places) result_.root = resource_;
    // A patch that replaces the whole resource leaves it the same resource.
    if (result_.root.is_map() && resource_.is_map() && !same_origin(result_.root, resource_))
      result_.root = yaml::with_entries(arena_, resource_, result_.root.entries());
    return std::move(result_);
  }

  Patched create() && {
    const Place top{{}, resource_};
    if (!admit(top)) return std::move(result_);
    const Value& value = std::get<Merge>(body_.form).patch;
    const Node made = Evaluator(resource_, {}, top, context_).operand(value, {});
    if (secret::contains_secret(resource_) && !secret::contains_secret(made))
      reject_secret_reads(value, resource_, arena_);
    // Even a whole copy of the source has its origin in the patch.
    result_.root = made.is_map() ? yaml::with_entries(arena_, body_.written, made.entries()) : made;
    return std::move(result_);
  }

 private:
  Node run_json(std::span<Place> places) {
    // `/metadata/annotations` always exists for a JSON patch.
    const Node had = krm::annotations(resource_);
    if (had.is_set() || !resource_["metadata"].is_map()) return edit_places(resource_, places);
    const Node after = edit_places(with_annotations(resource_, yaml::empty_map(), arena_), places);
    const Node now = krm::annotations(after);
    return now.is_map() && now.size == 0 ? with_annotations(after, had, arena_) : after;
  }

  Node run_merge(std::span<Place> places) {
    Node merged = resource_;
    if (!options_->at.empty() && has_nothing_for(places)) {
      for (Place& place : places) {
        static_cast<void>(guide_.type_at(place.trail));
        admit(place);
      }
    } else if (!options_->at.empty()) {
      merged = edit_places(resource_, places);
    } else if (admit(places.front())) {
      merged = merge_into(places.front(), resource_, resource_, guide_.root_type(body_.written));
    }
    if (!merged.exists()) return merged;
    if (context_.footprint != nullptr)
      std::erase_if(*context_.footprint, [&](const path::Access& each) { return is_undone(each); });
    const auto is_untouched = [&](std::string_view key) { return yaml::shared(merged[key], resource_[key]); };
    if (yaml::shared(merged, resource_) ||
        (is_untouched("metadata") && is_untouched("kind") && is_untouched("apiVersion")))
      return merged;
    const Node restored = restore_identity(merged, resource_, *options_, arena_);
    // Only at the top can a patch's name and kind be there to say what it is for.
    const bool is_at_top = std::ranges::any_of(places, [](const Place& place) { return place.trail.empty(); });
    if (!is_at_top && krm::Identity::of(restored) != krm::Identity::of(merged)) {
      throw Error(Code::IdentityConflict, body_.written.where(),
                  "a merge patch cannot change the resource's name, namespace or kind",
                  "set the option allowNameChange, or use a JSON patch");
    }
    return restored;
  }

  /// A fragment's patch is often empty, for want of an optional argument.
  [[nodiscard]] bool has_nothing_for(std::span<const Place> places) const {
    const Value& patch = std::get<Merge>(body_.form).patch;
    return patch.is_literal() && patch.node.is_map() && patch.node.size == 0 && context_.footprint == nullptr &&
           std::ranges::all_of(places, &Node::is_map, &Place::node);
  }

  /// Tells whether the access writes a part of the identity that `restore_identity` puts back.
  [[nodiscard]] bool is_undone(const path::Access& access) const {
    const std::string pointer = access.kind == path::Access::Kind::Write ? path::to_pointer(access.trail) : "";
    return pointer == "/apiVersion" || pointer == "/metadata/namespace" ||
           (pointer == "/kind" && !options_->allow_kind_change.value_or(false)) ||
           (pointer == "/metadata/name" && !options_->allow_name_change.value_or(false));
  }

  Node edit_places(const Node& root, std::span<Place> places) {
    constexpr std::size_t kUsualBytes = std::size_t{16} << 10U;
    std::array<std::byte, kUsualBytes> buffer;
    std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
    Draft draft(root, memory);
    // Operations may shift what trails count, so each place is looked up before any is edited.
    std::pmr::vector<Draft*> targets(&memory);
    for (const Place& place : places) targets.push_back(draft.follow(place.trail));
    for (std::size_t i = 0; i < places.size(); ++i) {
      Place& place = places[i];
      if (targets[i] == nullptr || targets[i]->kind() == yaml::Kind::Absent) continue;
      const schema::Type* type = guide_.type_at(place.trail);
      if (targets[i]->initial().is_string() && !only_deletes()) {
        edit_string(place, draft, *targets[i], memory);
      } else if (admit(place)) {
        edit(place, resource_, type, {draft, *targets[i], place.trail, resource_, context_.footprint});
      }
    }
    return draft.finish(arena_);
  }

  /// Tells whether all that the patch does is to delete its places, whatever they hold.
  [[nodiscard]] bool only_deletes() const { return says_delete(body_.written) && !options_->unless_set; }

  void edit_string(Place& place, Draft& root, Draft& target, std::pmr::monotonic_buffer_resource& memory) {
    path::note(context_.footprint, path::Access::Kind::Value, place.trail);
    const StringPlace string(target.initial(), place.trail, resource_, body_, arena_);
    place.node = string.content();
    if (!admit(place)) return;
    result_.strings.push_back(place.trail);
    Draft content(place.node, memory);
    edit(place, place.node, nullptr, {root, content, place.trail, resource_, context_.footprint});
    const Node edited = content.finish(arena_);
    if (!yaml::shared(edited, place.node)) target.assign(string.with_content(edited));
  }

  /// Counts the place. Gives false, and notes a skip, if `unlessSet` holds there.
  bool admit(const Place& place) {
    ++result_.places;
    if (!options_->unless_set) return true;
    const auto is_set = [&](const Place& found) {
      return found.node.is_set() && (context_.yielding == nullptr || !context_.yielding->contains(found.node));
    };
    std::optional<Diagnostic> doubt;
    for (const path::Path& guard : *options_->unless_set) {
      const path::Found found = guard.search(resource_, place, context_.footprint);
      if (found.string_in_the_way && !doubt) doubt = guard.leads_into_string(*found.string_in_the_way).diagnostic();
      if (std::ranges::none_of(found.places, is_set)) continue;
      result_.skips.push_back({place.trail, &guard});
      return false;
    }
    if (doubt) throw Error(std::move(*doubt));
    return true;
  }

  void edit(const Place& place, const Node& document, const schema::Type* type, const Starts& starts) {
    if (!place.trail.empty()) {
      const yaml::Extent extent = measure(body_.written, body_.is_json() ? 0 : place.trail.size(), body_.written);
      if (result_.places > kFreeRepeats) arena_.charge_expansion(extent, body_.written);
    }
    const Operations* operations = std::get_if<Operations>(&body_.form);
    if (operations == nullptr) return starts.here.assign(merge_into(place, starts.here.finish(arena_), document, type));
    Evaluator evaluator(resource_, context_.before_entry, place, context_);
    const JsonRules rules{.create_parents = options_->create_parents.value_or(false),
                          .allow_missing = options_->allow_missing.value_or(false),
                          .may_remove_nothing = context_.may_remove_nothing};
    run_operations(*operations, starts, rules, evaluator, result_.moved, arena_);
  }

  /// `old` is what the place holds by now.
  Node merge_into(const Place& place, const Node& old, const Node& document, const schema::Type* type) {
    const Node patch = Evaluator(resource_, context_.before_entry, place, context_)
                           .merge_patch(std::get<Merge>(body_.form).patch, old, type, guide_);
    if (!patch.exists()) return old;
    if (!patch.is_map() && place.trail.empty()) {
      throw Error(Code::CannotApply, patch.where(),
                  fmt::format("a merge patch must be a map, not {}", describe(patch.kind)),
                  "write the value under the key that it is for");
    }
    const std::size_t earlier = result_.findings.size();
    try {
      const Node merged =
          merge_patch_into(old, place.trail, patch, type, {document, *options_, guide_, context_, result_.findings});
      for (Diagnostic& each : std::span(result_.findings).subspan(earlier)) secret::mask_marked(each, patch, resource_);
      return merged;
    } catch (const Error& error) {
      Diagnostic fault = error.diagnostic();
      secret::mask_marked(fault, patch, resource_);
      throw Error(std::move(fault));
    }
  }

  const Node& resource_;
  const Body& body_;
  const Options* options_;
  const Context& context_;
  yaml::Arena& arena_;
  Guide guide_;
  Patched result_;
};

}  // namespace

Patched apply(const Node& resource, const Body& body, const Options& options, const Context& context) {
  try {
    std::vector<Place> places = find_places(resource, options, context.footprint);
    if (places.empty()) return {.root = resource};
    return PatchRun(resource, body, options, context).run(places);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    if (secret::contains_secret(resource)) diagnostic.where.excerpt.clear();
    throw Error(std::move(diagnostic));
  }
}

Body load_new_resource(const Node& written, yaml::Arena& arena) {
  if (const Node directive = find_directive(written); directive.exists()) {
    throw Error(Code::InvalidPatch, directive.where(),
                fmt::format("the directive {} has no meaning in a new resource", directive.text()), "remove it");
  }
  Body body = load_body(written, Values::AreRead, arena);
  reject_replacements(std::get<Merge>(body.form).patch);
  return body;
}

Patched create(const Node& source, const Body& body, const Options& options, const Context& context) {
  return PatchRun(source, body, options, context).create();
}

}  // namespace patchset::patch

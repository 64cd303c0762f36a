#include "merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "list_order.hpp"
#include "patchset/core/patch/apply.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/guide.hpp"
#include "patchset/core/patch/list_pairing.hpp"
#include "patchset/core/patch/replaced_list.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::patch {
namespace {

using Access = path::Access::Kind;
using yaml::MapEntry;
using yaml::Node;

Node without_values(yaml::Arena& arena, const Node& list, const Node& unwanted) {
  const PositionTable table = tabulate(unwanted.items(), key_text);
  std::vector<Node> items(list.items().begin(), list.items().end());
  std::erase_if(items, [&](const Node& item) { return !table.find(key_text(item)).empty(); });
  return yaml::with_items(arena, list, items);
}

/// Edits the entries of a map, of which a known number are about to be set, each once.
class MapEditor {
 public:
  MapEditor(const Node& map, std::size_t edits) : map_(map) {
    constexpr std::size_t kMostEditsWithoutIndex = 8;
    if (edits > kMostEditsWithoutIndex) index_.emplace(map.entries());
    entries_.reserve(map.size + edits);
    entries_.assign(map.entries().begin(), map.entries().end());
  }

  /// Gives the entry for `name`, or a new one under `key`. An entry that is left Absent is removed.
  MapEntry& entry(std::string_view name, const Node& key) {
    const std::size_t place = index_ ? index_->find(name) : yaml::scan_for_key(map_, name);
    return place != yaml::KeyIndex::kNone ? entries_[place] : entries_.emplace_back(MapEntry{key, {}});
  }

  std::span<const MapEntry> finish() {
    std::erase_if(entries_, [](const MapEntry& each) { return !each.value.exists(); });
    return entries_;
  }

 private:
  Node map_;
  std::optional<yaml::KeyIndex> index_;
  std::vector<MapEntry> entries_;
};

class Merger {
 public:
  explicit Merger(const MergeContext& context)
      : document_(context.document),
        options_(context.options),
        guide_(context.guide),
        yielding_(context.run.yielding),
        arena_(context.run.arena),
        findings_(context.findings),
        footprint_(context.run.footprint) {}

  [[nodiscard]] Node merge(const Node& old, std::span<const yaml::Step> trail, const Node& patch,
                           const schema::Type* type);

 private:
  /// Holds what a patch's list says about the list as a whole, and its other elements.
  struct ListPatch {
    std::vector<Node> elements{};
    bool deletes = false;
    bool replaces = false;
  };

  /// Each of these gives the new value, or Absent to remove it. `old` may be Absent or null.
  Node merge_value(const Node& old, const Node& patch, const schema::Type* type, const Node& order);
  [[nodiscard]] Node merge_scalar(const Node& old, const Node& patch) const;
  Node merge_map(const Node& old, const Node& patch, const schema::Type* type);
  /// Without a `patch`, the list is only put in `order`.
  Node merge_list(const Node& old, const Node& patch, const schema::Type* type, const Node& order);
  Node merge_element(const Node& old, const Node& patch, const ListPlan& plan);

  /// Gives `old` after the `$retainKeys` and `$deleteFromPrimitiveList` of `patch`.
  Node prune(const Node& old, const Node& patch);

  [[nodiscard]] ListPatch read_markers(const Node& old, const Node& patch, const ListPlan& plan) const;
  [[nodiscard]] ListPairing pair_elements(const Node& old, Elements elements, const ListPlan& plan) const;
  std::vector<Placed> combine(const Node& old, Elements elements, const ListPairing& pairing, const ListPlan& plan);
  void put_in_default_order(std::vector<Placed>& placed, const Node& old, const Node& patch, const ListPlan& plan);
  void check_keys(const Node& old, Elements elements, const ListPlan& plan) const;
  void check_unkeyed(const Node& old, Elements elements, const ListPlan& plan) const;
  void reject_directives(const Node& element) const;

  void report(std::optional<Diagnostic> finding) {
    if (finding) findings_.push_back(std::move(*finding));
  }

  /// Gives what is left of `old` when the patch deletes it.
  Node erased(const Node& old) {
    if (overwrites()) note(Access::Write);
    return overwrites() ? Node() : old;
  }
  void note(Access kind) { path::note(footprint_, kind, path_); }
  /// Notes that the patch has a whole value for a place that holds `old`.
  void note_setting(const Node& old) {
    if (!overwrites()) note(Access::Presence);
    if (may_overwrite(old)) note(Access::Write);
  }
  void note_pairing(Elements elements, const ListPlan& plan, const Node& order);
  /// Has the accesses from `first` on name the element at the end of the path as it now is, and notes where it goes.
  void note_element(std::size_t first, const Node& element, bool is_new);

  [[nodiscard]] bool keeps_order() const { return options_.list_order == ListOrder::Resource || !overwrites(); }
  [[nodiscard]] bool overwrites() const { return options_.overwrite.value_or(true); }
  [[nodiscard]] bool yields(const Node& old) const { return yielding_ != nullptr && yielding_->contains(old); }
  /// Tells whether the patch may change or remove this value.
  [[nodiscard]] bool may_overwrite(const Node& old) const { return overwrites() || !old.is_set() || yields(old); }
  /// Gives `old` if its text can stay, else `wanted`.
  [[nodiscard]] Node keep_if_same(const Node& old, const Node& wanted) const {
    return yaml::satisfies(old, wanted) && !yields(old) ? old : wanted;
  }
  [[nodiscard]] std::string here() const { return yaml::to_string(path_); }

  Node document_;
  const Options& options_;
  const Guide& guide_;
  const yaml::NodeSet* yielding_;
  yaml::Arena& arena_;
  std::vector<Diagnostic>& findings_;
  path::Footprint* footprint_;
  yaml::Trail path_;
};

Node Merger::merge(const Node& old, std::span<const yaml::Step> trail, const Node& patch, const schema::Type* type) {
  constexpr std::size_t kUsualDepth = 10;
  path_.reserve(kUsualDepth);
  path_.assign(trail.begin(), trail.end());
  if (says_delete(patch)) return erased(old);
  return path_.empty() ? merge_map(old, patch, type) : merge_value(old, patch, type, {});
}

Node Merger::merge_value(const Node& old, const Node& patch, const schema::Type* type, const Node& order) {
  if (patch.is_null()) return erased(old);
  if (old.is_set() && (old.is_map() != patch.is_map() || old.is_list() != patch.is_list())) {
    throw Error(Code::CannotApply, patch.where(),
                fmt::format("{} is {}, and the patch makes it {}", here(), describe(old.kind), describe(patch.kind)),
                "check the indentation; to change the type, set the field to null in an earlier patch");
  }
  if (patch.is_map()) return merge_map(old, patch, guide_.map_type(type, old, patch));
  if (patch.is_list()) return merge_list(old, patch, type, order);
  if (footprint_ != nullptr && overwrites() && old.is_string() && !patch.is_string()) note(Access::Value);
  note_setting(old);
  return may_overwrite(old) ? merge_scalar(old, patch) : old;
}

/// A number or boolean over a string that needs its quotes becomes a string, so that `"80"` can be patched with 81.
Node Merger::merge_scalar(const Node& old, const Node& patch) const {
  // A bare `yes` in a resource is a boolean to Kubernetes; one that an earlier patch wrote is going to be quoted.
  const bool quoted = old.style != yaml::Style::Plain || old.has(yaml::kTagged) || !originates_in(old, document_);
  const bool quoted_for_a_reason = old.is_string() && quoted && yaml::needs_quotes(old.text());
  return keep_if_same(old, quoted_for_a_reason ? yaml::as_string(patch) : patch);
}

Node Merger::prune(const Node& old, const Node& patch) {
  Node pruned = old;
  for (const auto& [key, value] : patch.entries()) {
    if (key.text() == kRetainKeys) {
      note(Access::Members);
      const PositionTable retained = tabulate(value.items(), key_text);
      std::vector<MapEntry> entries(pruned.entries().begin(), pruned.entries().end());
      std::erase_if(entries, [&](const MapEntry& entry) { return retained.find(entry.key.text()).empty(); });
      pruned = yaml::with_entries(arena_, pruned, entries);
    } else if (key.text().starts_with(kDeleteFromPrimitiveList)) {
      const std::string_view field = key.text().substr(kDeleteFromPrimitiveList.size());
      const Node list = pruned[field];
      path::note_key(footprint_, Access::Value, path_, field);
      if (!list.is_set()) continue;
      if (!list.is_list() || std::ranges::any_of(list.items(), &Node::is_collection)) {
        throw Error(Code::CannotApply, key.where(), fmt::format("{} is not a list of scalars", field),
                    "remove an element of a keyed list with its key and $patch: delete");
      }
      pruned = yaml::set(arena_, pruned, field, without_values(arena_, list, value));
    }
  }
  return pruned;
}

Node Merger::merge_map(const Node& old, const Node& patch, const schema::Type* type) {
  if (says_delete(patch)) return erased(old);
  const std::size_t noted = footprint_ != nullptr ? footprint_->size() : 0;
  if (footprint_ != nullptr && overwrites() && says_replace(patch)) note(Access::Write);
  const bool fresh = !old.is_set() || (overwrites() && says_replace(patch));
  const bool directed =
      std::ranges::any_of(patch.entries(), [](const MapEntry& entry) { return is_directive(entry.key.text()); });
  const Node base = fresh ? Node() : directed && overwrites() ? prune(old, patch) : old;

  MapEditor editor(base, patch.size);
  const auto merge_field = [&](std::string_view name, const Node& key, const Node& value, const Node& order) {
    auto& [old_key, field] = editor.entry(name, key);
    // A bare `on` is a boolean to Kubernetes, and the patch may mean the word.
    if (value.exists() && may_overwrite(field) && !yaml::satisfies(old_key, key)) old_key = key;
    path_.push_back({.key = name});
    const schema::Type* declared = guide_.field_type(type, path_);
    field = value.exists() ? merge_value(field, value, declared, order) : merge_list(field, {}, declared, order);
    path_.pop_back();
  };
  for (const auto& [key, value] : patch.entries()) {
    if (!is_directive(key.text())) {
      merge_field(key.text(), key, value, directed ? patch[std::string(kSetElementOrder).append(key.text())] : Node());
    } else if (key.text().starts_with(kSetElementOrder)) {
      // An order for a list that the patch does not otherwise touch.
      const std::string_view field = key.text().substr(kSetElementOrder.size());
      path::note_key(footprint_, Access::Presence, path_, field);
      if (!patch[field].exists() && base[field].is_list()) merge_field(field, key, {}, value);
    }
  }
  // Even a map that says nothing is made where there is none.
  if (footprint_ != nullptr && footprint_->size() == noted) note(Access::Presence);
  return yaml::with_entries(arena_, fresh ? patch : base, editor.finish());
}

void Merger::reject_directives(const Node& element) const {
  const Node directive = find_directive(element);
  if (!directive.exists()) return;
  throw Error(
      Code::CannotApply, directive.where(),
      fmt::format("{} cannot work inside {}, whose elements have no merge key", directive.text(), here()),
      fmt::format(
          "name the key with the option `lists: {{{}: [name]}}`, add the CRD under `schemas`, or use a JSON patch",
          path::to_pointer(path_)));
}

void Merger::check_keys(const Node& old, Elements elements, const ListPlan& plan) const {
  const ElementKeys keys(plan.keys);
  for (const Node& element : elements) {
    if (keys.has_first(element) || (!old.is_set() && !says_delete(element))) continue;
    throw Error(Code::CannotApply, element.where(),
                fmt::format("this element of {} has no {}, the key that the list merges by", here(), plan.keys[0]),
                fmt::format("add {}, or replace the whole list by adding the element `$patch: replace`", plan.keys[0]));
  }
  for (const Node& element : old.items()) {
    if (keys.has_first(element)) continue;
    throw Error(Code::CannotApply, elements.front().where(),
                fmt::format("{} merges by {}, but the resource has an element without one", here(), plan.keys[0]),
                fmt::format("add it at {}, or replace the whole list by adding the element `$patch: replace`",
                            to_string(element.where())));
  }
}

void Merger::check_unkeyed(const Node& old, Elements elements, const ListPlan& plan) const {
  const bool holds_scalars = plan.merge == ListMerge::Primitive && !old.items().empty() && old.items()[0].is_scalar();
  for (const Node& element : elements) {
    reject_directives(element);
    if (!holds_scalars || !element.is_collection()) continue;
    throw Error(Code::CannotApply, element.where(),
                fmt::format("{} is a list of scalars, and the patch adds {}", here(), describe(element.kind)),
                "quote the element if it is meant as text");
  }
}

Merger::ListPatch Merger::read_markers(const Node& old, const Node& patch, const ListPlan& plan) const {
  ListPatch list{.replaces = plan.merge == ListMerge::Atomic && patch.exists()};
  list.elements.reserve(patch.size);
  for (const Node& item : patch.items()) {
    if (!is_marker(item)) {
      list.elements.push_back(item);
    } else if (says_delete(item)) {
      return {.deletes = true};
    } else if (says_replace(item)) {
      list.replaces = list.replaces || may_overwrite(old);
    } else if (plan.merge == ListMerge::Atomic) {
      reject_directives(item);
    }
  }
  return list;
}

ListPairing Merger::pair_elements(const Node& old, Elements elements, const ListPlan& plan) const {
  if (elements.empty()) return {};
  plan.merge == ListMerge::Keyed ? check_keys(old, elements, plan) : check_unkeyed(old, elements, plan);
  switch (plan.merge) {
    case ListMerge::Keyed: return pair_by_keys(old.items(), elements, plan.keys, plan.element, overwrites());
    case ListMerge::Primitive: return pair_as_set(old.items(), elements, overwrites());
    case ListMerge::Append: return pair_for_append(old.items(), elements);
    case ListMerge::Atomic: break;
  }
  return pair_with_nothing(elements);
}

Node Merger::merge_element(const Node& old, const Node& patch, const ListPlan& plan) {
  if (plan.merge != ListMerge::Keyed) return old.exists() ? old : patch;
  // A null can only be here in a list that is being added, where it is data.
  if (patch.is_null()) return patch;
  const Node merged = merge_value(old, patch, plan.element, {});
  // An element that replaces another stays that element, with its place and its comments.
  return old.is_map() && !same_origin(old, merged) ? yaml::with_entries(arena_, old, merged.entries()) : merged;
}

void Merger::note_pairing(Elements elements, const ListPlan& plan, const Node& order) {
  if (plan.merge != ListMerge::Keyed) return note(Access::Value);
  const auto is_simple = [&](const Node& element) {
    return element[plan.keys[0]].is_string() && !says_delete(element);
  };
  if (plan.keys.size() > 1 || order.exists() || !std::ranges::all_of(elements, is_simple))
    return path::note(footprint_, Access::Members, path_, plan.keys);
  note(Access::Presence);
  for (const Node& element : elements)
    path::note(footprint_, Access::Search, path_, plan.keys, element[plan.keys[0]].text());
}

void Merger::note_element(std::size_t first, const Node& element, bool is_new) {
  note(!keeps_order() ? Access::PutFirst : is_new ? Access::PutLast : Access::Presence);
  for (path::Access& access : std::span(*footprint_).subspan(first)) access.trail[path_.size() - 1].element = element;
}

std::vector<Placed> Merger::combine(const Node& old, Elements elements, const ListPairing& pairing,
                                    const ListPlan& plan) {
  std::vector<Placed> placed;
  placed.reserve(old.items().size() + elements.size());
  for (const Node& item : old.items()) placed.push_back({item, placed.size()});
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const std::size_t position = pairing.positions[i];
    if (position == kNowhere) continue;
    Placed& target = position < placed.size() ? placed[position] : placed.emplace_back();
    target.in_patch = std::min(target.in_patch, i);
    path_.push_back({.in_list = true, .index = position, .element = elements[i], .keys = plan.keys});
    if (std::ranges::binary_search(pairing.ambiguous, i)) {
      report(Diagnostic{
          .severity = Severity::Warning,
          .code = Code::DuplicateElement,
          .where = elements[i].where(),
          .message = fmt::format("the resource has a duplicate of {}, and only the first is patched", here()),
          .hint =
              "Kubernetes mostly uses the last; remove the duplicate, or delete both with $patch: delete and add one",
          .is_likely_typo = true});
    }
    const std::size_t noted = footprint_ != nullptr ? footprint_->size() : 0;
    target.node = merge_element(target.node, elements[i], plan);
    if (footprint_ != nullptr) note_element(noted, target.node, position >= old.items().size());
    path_.pop_back();
  }
  for (const std::size_t position : pairing.unwanted) placed[position].node = {};
  std::erase_if(placed, [](const Placed& each) { return !each.node.exists(); });
  return placed;
}

void Merger::put_in_default_order(std::vector<Placed>& placed, const Node& old, const Node& patch,
                                  const ListPlan& plan) {
  if (keeps_order() || plan.merge == ListMerge::Append) return;
  const ElementKeys keys(plan.keys);
  const auto writes_others = [&](const Node& element) { return keys.writes_others(element); };
  const bool two_keys = plan.keys.size() > 1 && (std::ranges::any_of(patch.items(), writes_others) ||
                                                 std::ranges::any_of(old.items(), writes_others));
  (two_keys ? put_new_first : put_patch_first)(placed);
  if (!options_.list_order) report(check_order(placed, old.items(), path_, patch));
}

Node Merger::merge_list(const Node& old, const Node& patch, const schema::Type* type, const Node& order) {
  const ListPlan plan = guide_.list_plan(type, path_);
  const auto [elements, deletes, replaces] = read_markers(old, patch, plan);
  if (deletes) return erased(old);
  if (footprint_ != nullptr) replaces ? note_setting(old) : note_pairing(elements, plan, order);
  const bool only_deletes_elements = !elements.empty() && std::ranges::all_of(elements, says_delete);
  if (!overwrites() && !old.is_set() && only_deletes_elements) return old;

  const Node base = replaces ? Node() : old;
  std::vector<Placed> placed = combine(base, elements, pair_elements(base, elements, plan), plan);
  if (replaces && !may_overwrite(old)) return old;
  const bool lacks_key = plan.merge == ListMerge::Atomic && !plan.is_from_option;
  if (lacks_key && replaces && std::ranges::none_of(patch.items(), is_marker))
    report(check_replacement(old, patch, path_, yielding_, options_.list_order == ListOrder::Patch));
  if (order.exists() && (overwrites() || !old.is_set())) {
    put_in_given_order(placed, order, elements, plan.keys, path_);
  } else {
    put_in_default_order(placed, base, patch, plan);
  }

  std::vector<Node> items(placed.size());
  std::ranges::transform(placed, items.begin(), &Placed::node);
  if (base.is_set()) return yaml::with_items(arena_, base, items);
  return keep_if_same(old, yaml::with_items(arena_, patch, items));
}

}  // namespace

Node merge_patch_into(const Node& old, std::span<const yaml::Step> trail, const Node& patch, const schema::Type* type,
                      const MergeContext& context) {
  return Merger(context).merge(old, trail, patch, type);
}

}  // namespace patchset::patch

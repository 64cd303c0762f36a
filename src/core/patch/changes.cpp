#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "json_operations.hpp"
#include "patchset/core/patch/changes.hpp"
#include "patchset/core/patch/list_pairing.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/core/yaml/pairing.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::patch {
namespace {

using yaml::Change;
using yaml::kUnpaired;
using yaml::MapEntry;
using yaml::Node;

class Differ {
 public:
  Differ(const Guide& guide, Detail detail, const yaml::NodeSet& moved, const SeparateTrees* separate)
      : guide_(guide), detail_(detail), moved_(moved), separate_(separate) {}

  std::vector<Change> run(const Node& before, const Node& after) && {
    constexpr std::size_t kUsualDepth = 10;
    path_.reserve(kUsualDepth);
    resource_ = before;
    if (!after.exists()) {
      note(Change::Op::Remove, {}, before, {}, {});
    } else if (separate_ != nullptr) {
      compare({}, before, {{}, after}, nullptr);
    } else if (!yaml::shared(before, after)) {
      compare_maps(before, after, guide_.root_type(after));
    }
    return std::move(changes_);
  }

 private:
  void note(Change::Op op, const Node& parent, const Node& before, const Node& after, const Node& key) {
    const auto is_from_patch = [&](const Node& node) {
      return separate_ == nullptr && node.source != nullptr && !originates_in(node, resource_) &&
             !same_span(node, before);
    };
    const Node cause = is_from_patch(key) ? key : is_from_patch(after) ? after : Node();
    changes_.push_back({op, path_, parent, before, after, cause});
  }

  void compare(const Node& parent, const Node& before, const MapEntry& now, const schema::Type* type) {
    const Node& after = now.value;
    if (yaml::shared(before, after)) return;
    if (before.is_map() && after.is_map()) return compare_maps(before, after, guide_.map_type(type, before, after));
    if (before.is_list() && (separate_ != nullptr ? after.is_list() : same_origin(before, after)))
      return compare_lists(before, after, guide_.list_plan(type, path_));
    if (separate_ != nullptr) return compare_separate_values(parent, before, after);
    if (yaml::satisfies(before, after)) return;
    note(before.exists() ? Change::Op::Replace : Change::Op::Add, parent, before, after, now.key);
    if (before.is_set() || detail_ == Detail::Topmost || moved_.contains(after)) return;
    if (after.is_map() && (!path_.back().in_list || !path_.back().keys.empty())) {
      compare_maps({}, after, guide_.map_type(type, after, {}));
    } else if (const ListPlan plan = guide_.list_plan(type, path_);
               after.is_list() && plan.merge != ListMerge::Atomic) {
      compare_lists({}, after, plan);
    }
  }

  void compare_separate_values(const Node& parent, const Node& before, const Node& after) {
    if (before.exists() && yaml::interchangeable(before, after)) return;
    const Change change{before.exists() ? Change::Op::Replace : Change::Op::Add, path_, parent, before, after};
    const std::size_t known = changes_.size();
    if (const auto contents = separate_->contents_of(change))
      compare({}, contents->first, {{}, contents->second}, nullptr);
    // Strings whose contents are equal differ in a comment or in their layout.
    if (changes_.size() == known) changes_.push_back(change);
  }

  /// Calls `removed` with each old position that `from` lacks.
  template <typename Removed>
  static void for_each_removed(std::size_t count, const std::vector<std::size_t>& from, Removed removed) {
    if (count ==
        static_cast<std::size_t>(std::ranges::count_if(from, [](std::size_t place) { return place != kUnpaired; })))
      return;
    const std::vector<bool> kept = yaml::paired_places(from, count);
    for (std::size_t i = 0; i < count; ++i) {
      if (!kept[i]) removed(i);
    }
  }

  void compare_field(const Node& parent, const Node& old, const MapEntry& entry, const schema::Type* type) {
    if (yaml::shared(old, entry.value)) return;
    path_.push_back({.key = entry.key.text()});
    compare(parent, old, {old.exists() ? Node() : entry.key, entry.value}, guide_.field_type(type, path_));
    path_.pop_back();
  }

  void compare_maps(const Node& before, const Node& after, const schema::Type* type) {
    // Nearly always the old keys are still first and in order, and then nothing is left to pair.
    std::span<const MapEntry> old = before.entries();
    std::span<const MapEntry> now = after.entries();
    const std::size_t untouched = yaml::count_shared_start(old, now);
    old = old.subspan(untouched);
    now = now.subspan(untouched);
    for (; !old.empty() && !now.empty() && yaml::shared(old[0].key, now[0].key);
         old = old.subspan(1), now = now.subspan(1)) {
      if (!yaml::shared(old[0].value, now[0].value)) compare_field(after, old[0].value, now[0], type);
    }
    if (old.empty()) {
      for (const MapEntry& entry : now) compare_field(after, {}, entry, type);
      return;
    }
    const std::vector<std::size_t> from = yaml::pair_entries(old, now);
    for (std::size_t i = 0; i < from.size(); ++i)
      compare_field(after, from[i] != kUnpaired ? old[from[i]].value : Node(), now[i], type);
    for_each_removed(old.size(), from, [&](std::size_t i) {
      path_.push_back({.key = old[i].key.text()});
      note(Change::Op::Remove, after, old[i].value, {}, {});
      path_.pop_back();
    });
  }

  void compare_lists(const Node& before, const Node& after, const ListPlan& plan) {
    std::vector<std::size_t> from =
        separate_ != nullptr ? separate_->pair_items(before, after, plan) : yaml::pair_items(before, after);
    const auto enter = [&](std::size_t index, const Node& element) {
      if (separate_ != nullptr && plan.keys.empty()) return path_.push_back(yaml::named_step(index, element));
      path_.push_back({.in_list = true,
                       .index = index,
                       .element = element,
                       .keys = ElementKeys(plan.keys).has_first(element) ? plan.keys : plan.keys.first(0)});
    };
    for (std::size_t i = 0; i < from.size(); ++i) {
      enter(i, after.items()[i]);
      compare(after, from[i] != kUnpaired ? before.items()[from[i]] : Node(), {{}, after.items()[i]}, plan.element);
      path_.pop_back();
    }
    for_each_removed(before.items().size(), from, [&](std::size_t i) {
      enter(i, before.items()[i]);
      note(Change::Op::Remove, after, before.items()[i], {}, {});
      path_.pop_back();
    });
    std::erase(from, kUnpaired);
    if (!std::is_sorted(from.begin(), from.end()))
      changes_.push_back({Change::Op::Reorder, path_, after, before, after});
  }

  const Guide& guide_;
  Detail detail_;
  const yaml::NodeSet& moved_;
  const SeparateTrees* separate_;
  Node resource_;
  yaml::Trail path_;
  std::vector<Change> changes_;
};

using Steps = std::span<const yaml::Step>;

/// Gives the deepest part of a merge patch that lies on `trail`, or Absent if none does.
Node deepest_part(const Node& patch, Steps trail) {
  // Past this size, a search for every removed child would take quadratic time for a slightly better line.
  constexpr std::size_t kLongestSearched = 200;
  Node part;
  Node parent = patch;
  for (const yaml::Step& step : trail) {
    if (parent.size > kLongestSearched || (step.in_list && step.keys.empty())) break;
    const Node child = path::follow(parent, step);
    if (!child.exists()) break;
    part = step.in_list ? child : parent.find(step.key)->key;
    parent = child;
  }
  return part;
}

/// Finds the last operation that touches a trail, without trying those whose paths are plain pointers one by one.
class OperationIndex {
 public:
  explicit OperationIndex(const Operations& operations) {
    for (const Operation& operation : operations) {
      if (operation.op == Operation::Op::Test) continue;
      enter(operation.path, operation);
      if (operation.op == Operation::Op::Move) enter(operation.from, operation);
    }
  }

  /// The first `here` steps lead to the place that the patch was applied to. Gives null if no operation fits.
  [[nodiscard]] const Operation* last_touching(Steps trail, std::size_t here, const Node& resource) const {
    const Operation* last = nullptr;
    std::string pointer;
    for (std::size_t depth = here; depth <= trail.size(); ++depth) {
      const auto found = by_pointer_.find(pointer);
      if (found == by_pointer_.end()) break;
      last = later(last, depth == trail.size() ? found->second.at_or_under : found->second.at);
      if (depth < trail.size()) pointer += path::to_pointer(trail.subspan(depth, 1));
    }
    const auto search = [&](const Paths& paths) {
      const auto found = std::find_if(paths.rbegin(), paths.rend(), [&](const auto& each) {
        return each.first->relate(trail, resource, here) != path::Relation::Apart;
      });
      if (found != paths.rend()) last = later(last, found->second);
    };
    search(others_);
    for (const auto& [filter, named] : by_filter_) {
      const std::size_t depth = here + filter.first;
      if (depth >= trail.size() || !trail[depth].in_list) {
        search(named.all);
      } else if (const auto found = named.by_text.find(trail[depth].element[filter.second].text());
                 found != named.by_text.end()) {
        search(found->second);
      }
    }
    return last;
  }

 private:
  using Paths = std::vector<std::pair<const path::Path*, const Operation*>>;
  struct Named {
    Paths all;
    std::unordered_map<std::string_view, Paths> by_text;
  };
  struct Last {
    const Operation* at = nullptr;
    const Operation* at_or_under = nullptr;
  };

  static const Operation* later(const Operation* a, const Operation* b) { return std::max(a, b, std::less()); }

  void enter(const path::Path& path, const Operation& operation) {
    const auto exact = std::ranges::find_if(path.tokens, is_exact_filter);
    if (path.start == path::Start::Here && exact != path.tokens.end()) {
      Named& named = by_filter_[{static_cast<std::size_t>(exact - path.tokens.begin()), exact->field()}];
      named.by_text[exact->glob()].push_back(named.all.emplace_back(&path, &operation));
      return;
    }
    if (path.start != path::Start::Here || std::ranges::any_of(path.tokens, &path::Token::is_filter)) {
      others_.emplace_back(&path, &operation);
      return;
    }
    std::string pointer;
    for (const path::Token& token : path.tokens) {
      by_pointer_[pointer].at_or_under = &operation;
      const yaml::Step step{.key = token.text()};
      pointer += path::to_pointer({&step, 1});
    }
    by_pointer_[pointer] = {&operation, &operation};
  }

  std::unordered_map<std::string, Last> by_pointer_;
  std::map<std::pair<std::size_t, std::string_view>, Named>
      by_filter_;  ///< The key is the depth and field of `name=x`.
  Paths others_;
};

class CauseFinder {
 public:
  CauseFinder(const AppliedPatch& patch, const Node& resource) : patch_(patch), resource_(resource) {}

  /// Gives Absent if no part of this patch fits.
  Node find(const Change& change) {
    const Steps trail = change.path;
    const std::optional<std::size_t> here = depth_of_place(trail);
    const Operations* operations = std::get_if<Operations>(&patch_.body->form);
    if (operations == nullptr) return here ? deepest_part(patch_.body->written, trail.subspan(*here)) : Node();

    if (!index_) index_.emplace(*operations);
    // A change outside every place can only come from a path that starts at the top.
    const std::size_t start = here.value_or(0);
    const Operation* operation = index_->last_touching(trail, start, resource_);
    if (operation == nullptr) {
      // Indexes shift as operations apply, so failing an exact fit the list itself will do.
      const Steps list(trail.begin(), std::ranges::find(trail.subspan(start), true, &yaml::Step::in_list));
      operation = index_->last_touching(list, start, resource_);
    }
    if (operation == nullptr) return {};
    const bool is_its_value = change.after.exists() && yaml::shared(operation->value.node, change.after);
    return is_its_value ? operation->written["value"] : operation->written;
  }

 private:
  /// Tells how many steps of the trail lead to a place that the patch was applied to.
  [[nodiscard]] std::optional<std::size_t> depth_of_place(Steps trail) const {
    if (patch_.options->at.empty()) return 0;
    for (std::size_t depth = 0; depth <= trail.size(); ++depth) {
      const auto ends_there = [&](const path::Path& at) {
        return at.relate(trail.first(depth), resource_) == path::Relation::At;
      };
      if (std::ranges::any_of(patch_.options->at, ends_there)) return depth;
    }
    return std::nullopt;
  }

  const AppliedPatch& patch_;
  const Node& resource_;
  std::optional<OperationIndex> index_;
};

}  // namespace

std::vector<Change> diff(const Node& before, const Node& after, const Guide& guide, Detail detail,
                         const yaml::NodeSet& moved) {
  return Differ(guide, detail, moved, nullptr).run(before, after);
}

std::vector<Change> diff(const Node& before, const Node& after, const Guide& guide, const SeparateTrees& separate) {
  return Differ(guide, Detail::Topmost, {}, &separate).run(before, after);
}

void attribute(std::span<Change> changes, std::span<const AppliedPatch> patches, const Node& resource,
               const Node& fallback) {
  std::vector<Change*> unexplained;
  for (Change& change : changes) {
    const auto holds_cause = [&](const AppliedPatch& each) { return originates_in(change.cause, each.body->written); };
    const auto is_given = [&](const Node& argument) { return originates_in(change.after, argument); };
    const auto was_given = [&](const AppliedPatch& each) {
      return std::ranges::any_of(each.body->arguments, is_given);
    };
    change.is_argument = std::ranges::any_of(patches, was_given);
    if (std::ranges::any_of(patches, holds_cause)) continue;
    change.cause = fallback;
    unexplained.push_back(&change);
  }
  for (const AppliedPatch& patch : patches) {
    CauseFinder finder(patch, resource);
    for (Change* change : unexplained) {
      if (const Node part = finder.find(*change); part.exists()) change->cause = part;
    }
  }
}

}  // namespace patchset::patch

#include "mode_pass.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <variant>

#include <iterator>
#include <memory>
#include "mode_places.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/modes/mode_entry.hpp"
#include "patchset/engine/plan/use.hpp"
#include "patchset/engine/record/address.hpp"
#include "patchset/engine/record/writes.hpp"

namespace patchset::engine {
namespace {

using patch::Operation;
using yaml::Node;

bool removes_by_index(const Operation& operation) {
  const std::vector<path::Token>& tokens = operation.path.tokens;
  return operation.op == Operation::Op::Remove && !tokens.empty() &&
         tokens.back().text().find_first_not_of("-0123456789") == std::string::npos;
}

bool tests_what_changes(const Operation& test, std::span<const Operation> all) {
  const std::vector<path::Token>& tested = test.path.tokens;
  return test.op == Operation::Op::Test && std::ranges::any_of(all, [&](const Operation& other) {
           const std::vector<path::Token>& changed = (other.op == Operation::Op::Move ? other.from : other.path).tokens;
           return other.op != Operation::Op::Test && changed.size() <= tested.size() &&
                  std::equal(changed.begin(), changed.end(), tested.begin());
         });
}

bool is_same_path(const path::Path& a, const path::Path& b) { return a.start == b.start && a.tokens == b.tokens; }

bool is_same_operation(const Operation& a, const Operation& b) {
  return a.op == b.op && yaml::shared(a.written, b.written) && yaml::shared(a.value.node, b.value.node) &&
         is_same_path(a.path, b.path) && is_same_path(a.from, b.from);
}

class PassRunner {
 public:
  PassRunner(const Node& root, const PassInput& input)
      : input_(input),
        resource_(input.workspace.resources[input.position]),
        done_before_(input.earlier.ran_once.begin(), input.earlier.ran_once.end()),
        kept_before_(input.earlier.kept_places.begin(), input.earlier.kept_places.end()),
        pass_{.root = root} {
    kept_before_.insert(done_before_.begin(), done_before_.end());
  }

  Pass run() && {
    for (const Patch* patch : input_.patches) {
      if (pass_.root.exists() && is_selected(*patch)) apply(*patch);
    }
    return std::move(pass_);
  }

 private:
  bool is_selected(const Patch& patch) {
    if (patch.via == nullptr) return true;
    resource_.root = pass_.root;
    if (use_scope_.includes(patch, resource_)) return true;
    const std::vector<std::string>& recorded = input_.earlier.selections;
    if (recorded.empty() || patch.barrier(resource_) != nullptr) return false;
    const krm::Resource as_found = krm::Resource::of(resource_.original, input_.workspace.scopes);
    return std::ranges::find(recorded, selection_of(patch, as_found)) != recorded.end();
  }

  void apply(const Patch& patch) {
    const Patch* previous = pass_.selected.empty() ? nullptr : pass_.selected.back();
    if (previous == nullptr || !previous->shares_entry_with(patch)) before_entry_ = pass_.root;
    const std::size_t ran_once = pass_.ran_once.size();
    const Patch& placed = with_places_due(patch);
    const bool has_no_place_left = placed.options.at.empty() && !patch.options.at.empty();
    patch::Patched result = has_no_place_left ? patch::Patched{.root = pass_.root} : run_in_places(placed);
    pass_.selected.push_back(&patch);
    if (result.places == 0 || !was_skipped(result)) {
      pass_.used.push_back(&patch);
      if (result.root.exists()) note_places_left(patch, placed, result.root);
      pass_.root = result.root;
      pass_.moved.insert(result.moved);
    } else {
      const auto is_new = [&](const std::string& digest) {
        return std::ranges::find(input_.earlier.ran_once, digest) == input_.earlier.ran_once.end();
      };
      const auto first = pass_.ran_once.begin() + static_cast<std::ptrdiff_t>(ran_once);
      pass_.ran_once.erase(std::remove_if(first, pass_.ran_once.end(), is_new), pass_.ran_once.end());
    }
    pass_.steps.push_back({&patch, std::move(result)});
  }

  patch::Patched run_patch(const Patch& patch, const Node& root) {
    return transform(input_.workspace, input_.position, root, patch, &input_.yielding, before_entry_);
  }

  patch::Patched run_in_places(const Patch& placed) {
    const Patch& patch = with_gone_sources_optional(placed);
    return patch.body.is_json() ? run_operations_due(patch) : run_patch(patch, pass_.root);
  }

  /// Gives the path of `at` with today's indexes.
  std::vector<path::Path> with_indexes_as_met(const path::Path& at) {
    if (!input_.translates_at || std::ranges::none_of(at.tokens, record::is_index)) return {at};
    pass_.lists.try_emplace(kKnowsIndexesOfAt);
    return record::IndexTranslator(pass_.root, {{}, pass_.root}, input_.original, input_.earlier.list_orders,
                                   "at" + std::to_string(pass_.selected.size()), pass_.lists, input_.locator)
        .translate(at);
  }

  /// Gives the patch with the places that patches have changed out of `at`, and without a deletion by index that is
  /// done.
  const Patch& with_places_due(const Patch& patch) {
    std::vector<path::Path> due;
    for (const path::Path& at : patch.options.at) {
      if (deletes_by_index(patch, at) && note_deletion(at)) {
        for (const path::Path& translated : with_indexes_as_met(at)) {
          for (const path::Place& place : translated.find(pass_.root)) {
            if (was_put_back(place)) due.push_back(record::exact_path(place.trail, at));
          }
        }
        continue;
      }
      std::ranges::move(with_indexes_as_met(at), std::back_inserter(due));
      if (kept_before_.empty()) continue;
      for (const FilteredOutPlace& passed : filtered_out_places(at, pass_.root, input_.locator)) {
        if (kept_before_.contains(passed.digest)) due.push_back(record::exact_path(passed.place.trail, at));
      }
    }
    if (std::ranges::equal(due, patch.options.at, is_same_path)) return patch;
    // A custom kind's pods are merged as pods only if a path starts in them. This one finds nothing.
    const auto at_pod = std::ranges::find_if(patch.options.at, &path::Path::starts_in_pod);
    if (!due.empty() && at_pod != patch.options.at.end())
      due.push_back({path::Start::Containers, {path::Token("")}, due.front().written, at_pod->pod_templates});
    Patch& copy = pass_.copies.emplace_back(patch);
    copy.options.at = std::move(due);
    return copy;
  }

  /// Gives true if an earlier run did it. On a map an index is a key, whose deletion can be repeated.
  bool note_deletion(const path::Path& at) {
    const std::string digest = record::digest("delete " + std::string(at.text()));
    const bool ran_before = !done_before_.extract(digest).empty();
    const auto is_element = [](const path::Place& place) { return place.trail.back().in_list; };
    if (ran_before || std::ranges::any_of(at.find(pass_.root), is_element)) pass_.ran_once.push_back(digest);
    return ran_before;
  }

  /// Tells whether the element is one that the file lacks, and an earlier patch has added in this run.
  bool was_put_back(const path::Place& element) {
    if (yaml::originates_in(element.node, input_.original)) return false;
    record::Locator& locator = input_.locator;
    const record::Route route = route_to(element);
    if (route.back().by_key_fields()) return !locator.resolve(input_.original, route).exists();
    const auto count_in = [&](const Node& root) {
      return locator.count(locator.resolve(root, record::parent_of(route)), element.node);
    };
    return count_in(pass_.root) > count_in(input_.original);
  }

  void note_places_left(const Patch& patch, const Patch& placed, const Node& result) {
    for (const path::Path& at : patch.options.at) {
      const auto has_field = [](const path::Token& token) { return !token.field().empty(); };
      if (placed.options.at.empty() || std::ranges::none_of(at.tokens, has_field)) continue;
      const std::vector<FilteredOutPlace> passed = filtered_out_places(at, result, input_.locator);
      const std::vector<path::Place> patched = places_of(placed, pass_.root, input_.locator);
      for (const path::Place& place : patched) pass_.filtered_places.push_back({&at, route_to(place)});
      for (const FilteredOutPlace& each : passed) {
        if (std::ranges::any_of(patched, [&](const path::Place& place) { return in_same_element(place, each.place); }))
          pass_.kept_places.push_back(each.digest);
      }
    }
  }

  /// Notes what each `$from` reads. It is no error that a source is gone, where the file has what was made from it.
  const Patch& with_gone_sources_optional(const Patch& patch) {
    std::set<const path::Path*> gone;
    std::set<const path::Path*> missing;
    for (Reading& reading : readings_of(patch, pass_.root, input_.locator)) {
      reading.value = reading.source.value_in(before_entry_, input_.locator);
      reading.source.first_read = digest_of_reading(reading.value);
      if (reading.by != Reading::By::From) {
        // An operation reads what the entry's earlier patches have left.
        if (!yaml::shared(reading.value, reading.source.value_in(pass_.root, input_.locator))) continue;
      } else if (!reading.value.exists()) {
        const bool is_gone = input_.earlier.lost_sources.contains(reading.source.key()) &&
                             !route_to_target(reading, input_.original, input_.locator).empty();
        (is_gone ? gone : missing).insert(reading.source.path.get());
      }
      pass_.readings.push_back(std::move(reading));
    }
    std::erase_if(gone, [&](const path::Path* source) { return missing.contains(source); });
    if (gone.empty()) return patch;
    Patch& copy = pass_.copies.emplace_back(patch);
    make_optional(copy, gone);
    return copy;
  }

  /// Applies a JSON patch with today's indexes, and without the operations that must not run again. Where that gives
  /// its places different operations, it is applied to one place after the other.
  patch::Patched run_operations_due(const Patch& patch) {
    const auto& all = std::get<patch::Operations>(patch.body.form);
    const std::vector<path::Place> places = places_of(patch, pass_.root, input_.locator);
    std::vector<bool> ran_before;
    ran_before.reserve(all.size());
    for (const Operation& written : all) ran_before.push_back(note_if_once(written, all, places));
    std::vector<patch::Operations> due;
    due.reserve(places.size());
    for (const path::Place& place : places) due.push_back(operations_due(patch, ran_before, place));
    ++json_patches_;

    Patch& copy = pass_.copies.emplace_back(patch);
    const auto differ = [](const patch::Operations& a, const patch::Operations& b) {
      return !std::ranges::equal(a, b, is_same_operation);
    };
    if (std::ranges::adjacent_find(due, differ) == due.end()) {
      if (!due.empty()) copy.body.form = std::move(due.front());
      return run_patch(copy, pass_.root);
    }
    patch::Patched whole{.root = pass_.root};
    // The last place goes first, so that no place shifts one that is still to come.
    for (std::size_t i = places.size(); i-- > 0;) {
      Patch& part = pass_.copies.emplace_back(patch);
      part.options.at = {record::exact_path(places[i].trail, patch.options.at.front())};
      part.body.form = std::move(due[i]);
      const patch::Patched result = run_patch(part, whole.root);
      whole.root = result.root;
      whole.places += result.places;
      whole.skips.insert(whole.skips.end(), result.skips.begin(), result.skips.end());
      whole.findings.insert(whole.findings.end(), result.findings.begin(), result.findings.end());
      whole.strings.insert(whole.strings.end(), result.strings.begin(), result.strings.end());
      whole.moved.insert(result.moved);
    }
    return whole;
  }

  patch::Operations operations_due(const Patch& patch, const std::vector<bool>& ran_before, const path::Place& place) {
    const auto& all = std::get<patch::Operations>(patch.body.form);
    record::IndexTranslator indexes(pass_.root, place, input_.original, input_.earlier.list_orders,
                                    std::to_string(json_patches_) + yaml::to_string(place.trail), pass_.lists,
                                    input_.locator);
    patch::Operations due;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (reads_what_is_lost(all[i], place)) continue;
      const std::size_t count = due.size();
      for (Operation& operation : indexes.translate(all[i])) {
        const bool moves = operation.op == Operation::Op::Move;
        if (ran_before[i] && !indexes.is_repeatable_move() && !takes_a_new_value(operation, place)) {
          if (moves) pass_.earlier_moves.push_back(operation.path);
        } else if (!moves || !ran_before[i] || !move_key_by_key(operation, place, due)) {
          if (moves) note_move(operation, place);
          if (input_.assumes_parents) assume_parents(patch, operation, place, due);
          due.push_back(std::move(operation));
        }
      }
      if (due.size() > count) indexes.carry_out();
    }
    return due;
  }

  /// Tells whether the operation is a `copy` or a `test` that succeeded before patches changed its source for good.
  bool reads_what_is_lost(const Operation& operation, const path::Place& place) {
    const bool copies = operation.op == Operation::Op::Copy;
    if (input_.earlier.lost_sources.empty() || (!copies && operation.op != Operation::Op::Test)) return false;
    const ValueSource source{std::make_shared<const path::Path>(copies ? operation.from : operation.path),
                             route_to(place)};
    const auto recorded = input_.earlier.lost_sources.find(source.key());
    if (recorded == input_.earlier.lost_sources.end()) return false;
    const Node now = source.value_in(pass_.root, input_.locator);
    if (copies) return !now.exists();
    const bool passed =
        recorded->second == record::Mark::kHidden ||
        (operation.value.is_literal() && recorded->second.starts_with(digest_of_reading(operation.value.node)));
    return passed && (!now.exists() || yaml::equal(now, source.value_in(input_.original, input_.locator)));
  }

  /// Adds to `due` what makes the operation's parents, unless an earlier operation may write there.
  void assume_parents(const Patch& patch, const Operation& operation, const path::Place& place,
                      patch::Operations& due) {
    using enum Operation::Op;
    if (operation.op == Remove || operation.op == Test) return;
    const bool only_rewrites = operation.value.form == patch::Value::Form::Replace;
    const bool is_left_out = (operation.op == Add || operation.op == Replace) && !operation.value.node.exists();
    if (only_rewrites || is_left_out || (operation.op == Add && patch.options.create_parents.value_or(false))) return;
    for (Operation& addition : add_missing_parents(operation, pass_.root, place, input_.workspace.arena)) {
      const auto adds_it = [&](const Operation& earlier) {
        const std::vector<path::Token>& tokens = earlier.path.tokens;
        return earlier.op != Remove && earlier.op != Test && !yaml::same_span(earlier.written, operation.written) &&
               (is_same_path(earlier.path, addition.path) ||
                (tokens.size() < operation.path.tokens.size() &&
                 std::equal(tokens.begin(), tokens.end(), operation.path.tokens.begin())));
      };
      if (std::ranges::any_of(due, adds_it)) continue;
      pass_.stand_ins.push_back(operation.path.written);
      due.push_back(std::move(addition));
    }
  }

  /// Gives the place that a move takes a map or list from, if it goes from one map's key to another's; else nothing.
  std::optional<std::pair<path::Place, record::Move>> move_between_keys(const Operation& move,
                                                                        const path::Place& place) {
    if (move.path.tokens.empty()) return std::nullopt;
    path::Path to_parent = move.path;
    to_parent.tokens.pop_back();
    const std::vector<path::Place> sources = move.from.find(pass_.root, place);
    const std::vector<path::Place> parents = to_parent.find(pass_.root, place);
    if (sources.size() != 1 || parents.size() != 1 || !parents.front().node.is_map()) return std::nullopt;
    const path::Place& source = sources.front();
    if (!source.node.is_collection() || source.trail.empty() || source.trail.back().in_list) return std::nullopt;
    record::Move routes{route_to(source), route_to(parents.front())};
    routes.to.push_back(record::Hop::to_key(move.path.tokens.back().text()));
    return std::pair(source, std::move(routes));
  }

  void note_move(const Operation& move, const path::Place& place) {
    const auto found = move_between_keys(move, place);
    if (found && yaml::originates_in(found->first.node, input_.original) && !is_same_path(move.from, move.path))
      pass_.moves.push_back(found->second);
  }

  /// An earlier patch may make anew a map that was moved, with only its own keys. To move that map whole would lose the
  /// resource's own keys at the destination. Gives false, and adds nothing to `due`, for any other move.
  bool move_key_by_key(const Operation& move, const path::Place& place, patch::Operations& due) {
    const auto found = move_between_keys(move, place);
    if (!found || !found->first.node.is_map() || input_.earlier.marks.find(found->second.to) != nullptr) return false;
    if (!input_.locator.resolve(pass_.root, found->second.to).is_map()) return false;
    for (const yaml::MapEntry& entry : found->first.node.entries()) {
      pass_.moved_by_key.insert(entry.value);
      Operation& part = due.emplace_back(move);
      part.from.tokens.emplace_back(std::string(entry.key.text()));
      part.path.tokens.emplace_back(std::string(entry.key.text()));
    }
    due.push_back({.op = Operation::Op::Remove, .path = move.from, .written = move.written});
    return true;
  }

  record::Route route_to(const path::Place& place) { return input_.locator.route(pass_.root, place.trail); }

  /// Notes an operation that would do something else on its own result: a move of what was there, a removal by index,
  /// or a test of what the patch goes on to change. True if an earlier run did it.
  bool note_if_once(const Operation& operation, std::span<const Operation> all, std::span<const path::Place> places) {
    using enum Operation::Op;
    if (operation.op != Move && operation.op != Remove && operation.op != Test) return false;
    std::string digest = record::digest_of(operation.written);
    bool ran_before = !done_before_.extract(digest).empty();
    if (operation.op == Test) {
      // The value that is expected may be a Secret's, so there the test goes by its path alone.
      std::string by_path = record::digest("test " + std::string(operation.path.text()));
      const bool ran_by_path = !ran_before && !done_before_.extract(by_path).empty();
      if (ran_by_path || holds_secret()) digest = std::move(by_path);
      ran_before = ran_before || ran_by_path;
    }
    const bool moves_what_is_there = operation.op == Move && std::ranges::any_of(places, [&](const path::Place& place) {
                                       return !operation.from.find(pass_.root, place).empty();
                                     });
    if (ran_before || moves_what_is_there || removes_by_index(operation) || tests_what_changes(operation, all))
      pass_.ran_once.push_back(digest);
    return ran_before;
  }

  /// Tells whether what the operation moves or removes is not in the file, since an earlier patch has put it back in
  /// this run.
  bool takes_a_new_value(const Operation& operation, const path::Place& place) {
    if (operation.op == Operation::Op::Test) return false;
    const path::Path& source = operation.op == Operation::Op::Move ? operation.from : operation.path;
    const std::vector<path::Place> found = source.find(pass_.root, place);
    if (found.size() != 1 || found.front().trail.empty()) return false;
    const yaml::Trail& trail = found.front().trail;
    const Node& value = found.front().node;
    const bool in_string = input_.locator.resolve(pass_.root, route_to(place)).is_string();
    const record::Route to_parent = input_.locator.route(pass_.root, std::span(trail).first(trail.size() - 1));
    const Node in_file = input_.locator.resolve(input_.original, to_parent);
    if (yaml::originates_in(value, input_.original)) return false;
    if (!trail.back().in_list) return !in_string || !input_.locator.contents(in_file)[trail.back().key].exists();
    const Node name = value["name"];
    const auto count_in = [&](const Node& list) {
      return std::ranges::count_if(input_.locator.contents(list).items(), [&](const Node& item) {
        return name.is_set() ? yaml::equal(item["name"], name) : yaml::equal(item, value);
      });
    };
    return count_in(input_.locator.resolve(pass_.root, to_parent)) > count_in(in_file);
  }

  bool holds_secret() {
    if (!holds_secret_) holds_secret_ = secret::contains_secret(pass_.root) || secret::contains_secret(input_.original);
    return *holds_secret_;
  }

  const PassInput& input_;
  krm::Resource resource_;
  std::multiset<std::string> done_before_;
  std::set<std::string> kept_before_;
  UseScope use_scope_;
  Node before_entry_;
  std::size_t json_patches_ = 0;
  std::optional<bool> holds_secret_;
  Pass pass_;
};

}  // namespace

Pass run_pass(const Node& root, const PassInput& input) { return PassRunner(root, input).run(); }

std::vector<path::Place> places_of(const Patch& patch, const Node& root, record::Locator& locator) {
  if (patch.options.at.empty()) return {{{}, root}};
  std::vector<path::Place> places;
  for (const path::Path& at : patch.options.at) {
    for (path::Place& place : at.find(root)) {
      if (place.node.is_string())
        place.node = record::is_blank_string(place.node) ? yaml::empty_map() : locator.contents(place.node);
      if (place.node.is_set()) places.push_back(std::move(place));
    }
  }
  return places;
}

}  // namespace patchset::engine

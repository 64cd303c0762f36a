#include "json_operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "draft.hpp"
#include "evaluator.hpp"
#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/patch/body.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/path/path.hpp"
#include "patchset/core/path/pod.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "patchset/core/yaml/spell.hpp"

namespace patchset::patch {
namespace {

using Access = path::Access::Kind;
using yaml::Node;

/// Follows a path through a draft. Up to the last wildcard, a missing field means no match. After it, that is an error.
class JsonWalker {
 public:
  enum class Goal {
    Value,       ///< The path must end at a value.
    KeyOrValue,  ///< It may also end at a key that its map lacks.
    Insertion,   ///< It may also end just past a list's last element.
  };
  struct Rules {
    Goal goal = Goal::Value;
    bool create_parents = false;
    bool may_match_nothing = false;
    bool may_be_missing = false;  ///< A match from which the rest of the path does not hold is passed over.
  };
  struct End {
    Draft* parent = nullptr;   ///< This is null if the path has no tokens.
    Draft* value = nullptr;    ///< This is null for a missing key, and for an insertion into a list.
    std::size_t position = 0;  ///< This is only set in a list.
    std::span<const yaml::Step> trail{};
  };

  /// `verb` is the operation's name, for messages.
  JsonWalker(const path::Path& path, std::string_view verb, const Rules& rules, const Starts& starts,
             yaml::Arena& arena)
      : path_(path), verb_(verb), rules_(rules), starts_(starts), arena_(arena) {}

  /// Calls `visit` for each end, and returns how many there were. It may remove the value with `assign`, or insert an
  /// element before it. Throws Error.
  std::size_t walk(const std::function<void(const End&)>& visit);

  /// Makes the error for a path that ends at a key that `end.parent` lacks.
  [[nodiscard]] Error missing_key(const End& end) const;

 private:
  struct DeadEnd {
    Draft* at = nullptr;
    std::size_t depth = 0;
    yaml::Trail trail{};
  };

  void start_in_pod();
  void descend(Draft& at, std::size_t depth);
  void descend_map(Draft& map, std::size_t depth);
  void descend_list(Draft& list, std::size_t depth);
  void filter_list(Draft& list, std::size_t depth);
  void enter(const yaml::Step& step, const End& end, std::size_t depth);
  void stop(Draft& at, std::size_t depth);
  [[nodiscard]] bool is_last(std::size_t depth) const { return depth + 1 == path_.tokens.size(); }
  [[nodiscard]] bool has_filter_from(std::size_t depth) const;
  /// Tells whether a missing value may be made for the token at `depth` to go into. `parent_for` makes it.
  [[nodiscard]] bool may_create_for(std::size_t depth) const {
    return rules_.create_parents && !has_filter_from(depth);
  }
  [[nodiscard]] Node parent_for(std::size_t depth) const;
  [[nodiscard]] Error explain(const DeadEnd& dead_end) const;
  [[nodiscard]] Error refusal(std::string_view why, std::string hint) const;

  const path::Path& path_;
  std::string_view verb_;
  Rules rules_;
  const Starts& starts_;
  yaml::Arena& arena_;
  const std::function<void(const End&)>* visit_ = nullptr;
  yaml::Trail trail_;
  std::size_t ends_ = 0;
  std::size_t passed_over_ = 0;
  std::optional<DeadEnd> furthest_;
};

std::size_t JsonWalker::walk(const std::function<void(const End&)>& visit) {
  visit_ = &visit;
  trail_.reserve(starts_.trail.size() + path_.tokens.size());
  if (path_.start == path::Start::Here) trail_.assign(starts_.trail.begin(), starts_.trail.end());
  if (path_.starts_in_pod()) {
    start_in_pod();
  } else {
    descend(path_.start == path::Start::Here ? starts_.here : starts_.root, 0);
  }
  if (ends_ > 0 || passed_over_ > 0 || rules_.may_match_nothing) return ends_;
  if (furthest_) throw explain(*furthest_);
  throw refusal("the resource has no pod template", "narrow the target to workloads, or set the option allowMissing");
}

void JsonWalker::start_in_pod() {
  // An earlier operation may have added pods to such a kind, or shifted them in their list.
  const Node resource = path::has_own_pod_places(starts_.resource, path_.pod_templates.get())
                            ? starts_.root.finish(arena_)
                            : starts_.resource;
  for (const path::Place& pod : path_.pods_for(resource, starts_.trail, starts_.footprint)) {
    trail_ = pod.trail;
    Draft* at = starts_.root.follow(trail_);
    if (at == nullptr) continue;
    if (path_.start == path::Start::Pod) {
      descend(*at, 0);
      continue;
    }
    for (const std::string_view key : path::kContainerLists) {
      trail_.resize(pod.trail.size());
      trail_.insert(trail_.end(), {{.key = "spec"}, {.key = key}});
      path::note(starts_.footprint, Access::Presence, trail_);
      Draft* list = at->follow(std::span(trail_).last(2));
      if (list != nullptr && list->is_list()) descend(*list, 0);
    }
  }
}

bool JsonWalker::has_filter_from(std::size_t depth) const {
  return std::ranges::any_of(std::span(path_.tokens).subspan(depth), &path::Token::is_filter);
}

Node JsonWalker::parent_for(std::size_t depth) const {
  const std::string& next = path_.tokens[depth].text();
  const yaml::Kind kind = next == "-" || next == "0" ? yaml::Kind::List : yaml::Kind::Map;
  // Like what is read from JSON, it has no style or comments of its own.
  return in_place_of(path_.written, Node{.kind = kind, .style = yaml::Style::Flow}.with(yaml::kJson));
}

void JsonWalker::descend(Draft& at, std::size_t depth) {
  if (path_.tokens.empty()) {
    ++ends_;
    return (*visit_)({.value = &at, .trail = trail_});
  }
  if (at.kind() == yaml::Kind::Null && may_create_for(depth)) at.assign(parent_for(depth));
  if (at.is_map()) return descend_map(at, depth);
  if (!at.is_list()) return stop(at, depth);
  if (path_.tokens[depth].is_filter()) return filter_list(at, depth);
  descend_list(at, depth);
}

void JsonWalker::descend_map(Draft& map, std::size_t depth) {
  const std::string& key = path_.tokens[depth].text();
  Draft* value = map.find(key);
  if (value == nullptr && !is_last(depth) && may_create_for(depth + 1))
    value = &map.add(yaml::make_string(arena_, key, path_.written), parent_for(depth + 1));
  if (value == nullptr && (!is_last(depth) || rules_.goal == Goal::Value)) return stop(map, depth);
  enter({.key = key}, {.parent = &map, .value = value}, depth);
}

void JsonWalker::descend_list(Draft& list, std::size_t depth) {
  const path::Token& token = path_.tokens[depth];
  const bool inserts = is_last(depth) && rules_.goal == Goal::Insertion;
  std::optional<std::size_t> position = token.position(list.size() + (inserts ? 1 : 0));
  const bool appends = token.text() == "-" || (token.text() == "0" && list.size() == 0);
  if (token.text() != "-" || !inserts) path::note(starts_.footprint, Access::Members, trail_);
  if (appends && inserts) position = list.size();
  if (appends && !is_last(depth) && may_create_for(depth + 1)) {
    position = list.size();
    list.insert(*position, parent_for(depth + 1));
  }
  if (!position) return stop(list, depth);
  Draft* element = inserts ? nullptr : &list.at(*position);
  enter({.in_list = true, .index = *position, .element = inserts ? Node() : element->initial()},
        {.parent = &list, .value = element, .position = *position}, depth);
}

void JsonWalker::filter_list(Draft& list, std::size_t depth) {
  const path::Token& token = path_.tokens[depth];
  const bool inserts = is_last(depth) && rules_.goal == Goal::Insertion;
  const std::string_view field = token.field();
  path::note(starts_.footprint, Access::Members, trail_, {&field, field.empty() ? 0U : 1U});
  bool matched = false;
  const bool is_exact = is_exact_filter(token);
  const auto next = [&](std::size_t from) {
    return is_exact ? list.next_candidate(from, token.field(), token.glob()) : from;
  };
  for (std::size_t i = next(0); i < list.size(); i = next(i + 1)) {
    Draft& element = list.at(i);
    if (element.kind() == yaml::Kind::Absent || !token.accepts(element.peek(token.field()))) continue;
    matched = true;
    const std::size_t size_before = list.size();
    enter({.in_list = true, .index = i, .element = element.initial()},
          {.parent = &list, .value = inserts ? nullptr : &element, .position = i}, depth);
    i += list.size() - size_before;
  }
  if (matched) return list.erase_absent();
  stop(list, depth);
}

void JsonWalker::enter(const yaml::Step& step, const End& end, std::size_t depth) {
  trail_.push_back(step);
  if (is_last(depth)) {
    ++ends_;
    (*visit_)({end.parent, end.value, end.position, trail_});
  } else {
    descend(*end.value, depth + 1);
  }
  trail_.pop_back();
}

void JsonWalker::stop(Draft& at, std::size_t depth) {
  // Only a removal may go on without its last key, and it would remove that key if it were there.
  if (!at.is_list())
    path::note_key(starts_.footprint, at.is_map() && is_last(depth) ? Access::Write : Access::Presence, trail_,
                   path_.tokens[depth].text());
  const bool was_named = depth == 0 || !path_.tokens[depth - 1].is_star();
  if (path::may_hold(at.initial(), path_.tokens[depth], was_named, trail_, starts_.resource))
    throw path_.leads_into_string(trail_);
  if (has_filter_from(at.is_map() ? depth + 1 : depth)) {
    if (!furthest_ || depth >= furthest_->depth) furthest_ = {&at, depth, trail_};
  } else if (rules_.may_be_missing) {
    ++passed_over_;
  } else {
    throw explain({&at, depth, trail_});
  }
}

Error JsonWalker::missing_key(const End& end) const {
  return explain({end.parent, path_.tokens.size() - 1, {end.trail.begin(), end.trail.end() - 1}});
}

Error JsonWalker::refusal(std::string_view why, std::string hint) const {
  return {Code::CannotApply, path_.written.where(), fmt::format("cannot {} {}: {}", verb_, path_.text(), why),
          std::move(hint)};
}

Error JsonWalker::explain(const DeadEnd& dead_end) const {
  yaml::Arena scratch;
  const Node parent = dead_end.at->finish(scratch);
  const path::Token& token = path_.tokens[dead_end.depth];
  const std::string place = dead_end.trail.empty() ? "the document" : path::to_pointer(dead_end.trail);
  std::vector<std::string_view> names;
  if (parent.is_map()) {
    for (const yaml::MapEntry& entry : parent.entries()) names.push_back(entry.key.text());
    const bool keys_are_secret = secret::follow(starts_.resource, dead_end.trail).zone == secret::Zone::Value;
    const std::string_view meant = keys_are_secret ? "" : nearest(token.text(), names);
    return refusal(fmt::format("{} has no key {}", place, token.text()),
                   !meant.empty()                        ? fmt::format("did you mean {}?", meant)
                   : has_filter_from(dead_end.depth + 1) ? "to pass over such resources, set the option allowMissing"
                   : is_last(dead_end.depth)
                       ? "a merge patch can set or delete a field whether or not it is there"
                       : "parents are not created, so add that one first; write a / inside a key as ~1");
  }
  if (!parent.is_list())
    return refusal(fmt::format("{} is {}", place, describe(parent.kind)),
                   "a pointer can only lead through maps and lists");
  const std::string why = fmt::format("{} has no element {}", place, token.text());
  if (!token.is_filter())
    return refusal(why, fmt::format("its length is {}; indexes start at 0, and - appends in an add", parent.size));
  for (const Node& item : parent.items()) {
    if (!item[token.field()].text().empty()) names.push_back(item[token.field()].text());
  }
  const bool may_suggest = token.names_elements() && !secret::contains_secret(starts_.resource);
  const std::string_view meant = may_suggest ? nearest(token.glob(), names) : "";
  return refusal(why, meant.empty() ? "to pass over such resources, set the option allowMissing"
                                    : fmt::format("did you mean {}?", meant));
}

class JsonRunner {
 public:
  JsonRunner(const Starts& starts, const JsonRules& rules, Evaluator& evaluator, yaml::NodeSet& moved,
             yaml::Arena& arena)
      : starts_(starts), rules_(rules), evaluator_(evaluator), moved_(moved), arena_(arena) {}

  void run(const Operation& operation);

 private:
  using End = JsonWalker::End;
  using Goal = JsonWalker::Goal;

  void remove(const Operation& operation);
  void write(const Operation& operation);
  void transfer(const Operation& operation);
  void test(const Operation& operation);

  [[nodiscard]] JsonWalker walker(const Operation& operation, const path::Path& path, Goal goal) const;
  /// Gives Absent if the operation is to do nothing there.
  [[nodiscard]] Node operand(const Operation& operation, const End& end);
  void put(const Operation& operation, const End& end, const Node& value);
  void take_out(const End& end, bool closes_gap) const;

  const Starts& starts_;
  JsonRules rules_;
  Evaluator& evaluator_;
  yaml::NodeSet& moved_;
  yaml::Arena& arena_;
  std::size_t writes_ = 0;  ///< This counts those of the current operation.
};

using Op = Operation::Op;

void JsonRunner::run(const Operation& operation) {
  writes_ = 0;
  switch (operation.op) {
    case Op::Remove: return remove(operation);
    case Op::Add:
    case Op::Replace: return write(operation);
    case Op::Move:
    case Op::Copy: return transfer(operation);
    case Op::Test: return test(operation);
  }
}

JsonWalker JsonRunner::walker(const Operation& operation, const path::Path& path, Goal goal) const {
  const bool is_lenient_removal = operation.op == Op::Remove && (rules_.allow_missing || rules_.may_remove_nothing);
  const bool only_rewrites = operation.value.form == Value::Form::Replace;
  const JsonWalker::Rules rules{.goal = goal,
                                .create_parents = rules_.create_parents && operation.op == Op::Add && !only_rewrites,
                                .may_match_nothing = rules_.allow_missing || is_lenient_removal,
                                .may_be_missing = is_lenient_removal || only_rewrites};
  return {path, operation.written["op"].text(), rules, starts_, arena_};
}

Node JsonRunner::operand(const Operation& operation, const End& end) {
  if (operation.value.is_literal()) return operation.value.node;
  return evaluator_.operand(operation.value, end.value != nullptr ? end.value->finish(arena_) : Node(), end.trail);
}

void JsonRunner::put(const Operation& operation, const End& end, const Node& value) {
  const yaml::Extent extent = measure(value, end.trail.size(), operation.written);
  if (++writes_ > kFreeRepeats || operation.op == Op::Copy) arena_.charge_expansion(extent, operation.written);
  const bool inserts = end.value == nullptr && end.parent->is_list();
  path::note(starts_.footprint, inserts ? Access::PutLast : Access::Write, end.trail);
  if (inserts && starts_.footprint != nullptr) starts_.footprint->back().trail.back().element = value;
  if (end.value != nullptr) {
    end.value->assign(value);
  } else if (end.parent->is_list()) {
    end.parent->insert(end.position, value);
  } else {
    end.parent->add(yaml::make_string(arena_, end.trail.back().key, operation.path.written), value);
  }
}

void JsonRunner::take_out(const End& end, bool closes_gap) const {
  if (closes_gap && end.parent != nullptr && end.parent->is_list()) return end.parent->erase(end.position);
  end.value->assign(end.value == &starts_.root ? Node{.kind = yaml::Kind::Null} : Node());
}

void JsonRunner::remove(const Operation& operation) {
  // The walker closes the gaps that a filter's matches leave, all at once.
  const bool is_filtered = !operation.path.tokens.empty() && operation.path.tokens.back().is_filter();
  walker(operation, operation.path, Goal::Value).walk([&](const End& end) {
    if (!rules_.allow_missing) path::note(starts_.footprint, Access::Presence, end.trail);
    path::note(starts_.footprint, Access::Write, end.trail);
    take_out(end, !is_filtered);
  });
}

void JsonRunner::write(const Operation& operation) {
  const Goal goal = operation.op == Op::Add ? Goal::Insertion : Goal::KeyOrValue;
  // Such an operation needs no parents, and makes none.
  if (operation.value.is_literal() && !operation.value.node.exists()) return;
  walker(operation, operation.path, goal).walk([&](const End& end) {
    if (const Node value = operand(operation, end); value.exists()) put(operation, end, value);
  });
}

void JsonRunner::transfer(const Operation& operation) {
  End source;
  yaml::Trail source_trail;
  const std::size_t sources = walker(operation, operation.from, Goal::Value).walk([&](const End& end) {
    source = {end.parent, end.value, end.position};
    source_trail.assign(end.trail.begin(), end.trail.end());
  });
  if (sources == 0) return;
  if (sources > 1) {
    throw Error(Code::CannotApply, operation.from.written.where(),
                fmt::format("cannot {} {}: it leads to {} places", operation.written["op"].text(),
                            operation.from.text(), sources),
                "narrow it to one, with field=value or an index; or name the places in `at`, and start from each");
  }
  const bool moves = operation.op == Op::Move;
  path::note(starts_.footprint, Access::Value, source_trail);
  if (moves && operation.from.start == operation.path.start && operation.from.tokens == operation.path.tokens) return;
  const Node value = source.value->finish(arena_);
  const Node copy = secret::marked_copy(value, starts_.resource, source_trail, arena_);
  if (moves) take_out(source, true);
  const std::size_t targets =
      walker(operation, operation.path, Goal::Insertion).walk([&](const End& end) { put(operation, end, copy); });
  if (!moves) return;
  if (targets > 0) {
    if (originates_in(value, starts_.resource) || originates_in(value, starts_.here.initial())) moved_.insert(value);
  } else if (source.parent != nullptr && source.parent->is_list()) {
    source.parent->insert(source.position, value);
  } else {
    source.value->assign(value);
  }
}

void JsonRunner::test(const Operation& operation) {
  JsonWalker to_values = walker(operation, operation.path, Goal::KeyOrValue);
  to_values.walk([&](const End& end) {
    path::note(starts_.footprint, Access::Value, end.trail);
    const Node expected = operand(operation, end);
    if (!expected.exists() || (end.value == nullptr && expected.is_null())) return;
    if (end.value == nullptr) throw to_values.missing_key(end);
    yaml::Arena scratch;
    const Node actual = end.value->finish(scratch);
    if (yaml::equal(actual, expected)) return;
    const auto show = [](const Node& node) {
      return node.is_collection() ? std::string(describe(node.kind)) : yaml::spell(node);
    };
    const bool hidden =
        secret::contains_secret(starts_.resource) || (actual.is_collection() && actual.kind == expected.kind);
    throw Error(
        Code::TestFailed, operation.written.where(),
        fmt::format("the test of {} failed: {}", operation.path.text(),
                    hidden ? "the values differ" : fmt::format("found {}, expected {}", show(actual), show(expected))),
        "the resource is not as the patch expects; update the patch, or narrow its target");
  });
}

}  // namespace

void run_operations(const Operations& operations, const Starts& starts, const JsonRules& rules, Evaluator& evaluator,
                    yaml::NodeSet& moved, yaml::Arena& arena) {
  JsonRunner runner(starts, rules, evaluator, moved, arena);
  for (const Operation& operation : operations) runner.run(operation);
}

}  // namespace patchset::patch

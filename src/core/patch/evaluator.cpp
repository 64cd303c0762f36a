#include "evaluator.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/image.hpp"
#include "patchset/core/patch/list_pairing.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "replacement.hpp"

namespace patchset::patch {

using yaml::Node;

namespace {

/// Tells whether `replacement` gives an image another name, or none, and would keep any tag or digest after it.
bool keeps_any_tag(const Node& image, const re2::RE2& pattern, const Replacement& replacement, yaml::Arena& arena) {
  const std::string_view name = image_name(image.text());
  if (!ignores_tag(pattern.pattern(), name)) return false;
  const auto applied_to = [&](std::string_view tag) {
    return replacement.applied_to(yaml::make_string(arena, std::string(name).append(tag)), {}, arena).text();
  };
  constexpr std::string_view kAnyTag = ":tag@sha256:0";
  const std::string_view new_name = applied_to("");
  return image_name(new_name) == new_name && applied_to(kAnyTag) == std::string(new_name).append(kAnyTag);
}

bool rewrites(const Value& value) {
  return value.form == Value::Form::Replace || std::ranges::any_of(value.parts, rewrites);
}

}  // namespace

Node Evaluator::operand(const Value& value, const Node& old, std::span<const yaml::Step> trail) {
  operand_trail_ = trail;
  return evaluate(value, old, nullptr).node;
}

void Evaluator::note_old(path::Access::Kind kind) const {
  if (footprint_ == nullptr) return;
  yaml::Trail trail(operand_trail_.begin(), operand_trail_.end());
  const std::size_t given = guide_ != nullptr ? here_.trail.size() : trail.size();
  trail.insert(trail.end(), trail_.begin(), trail_.end());
  for (std::size_t i = given; i < trail.size(); ++i) {
    if (trail[i].in_list) path::note(footprint_, path::Access::Kind::Members, std::span(trail).first(i), trail[i].keys);
  }
  const bool is_image = !trail.empty() && trail.back().key == "image";
  path::note(footprint_, kind == path::Access::Kind::ImageName && !is_image ? path::Access::Kind::Value : kind, trail);
}

Node Evaluator::merge_patch(const Value& value, const Node& old, const schema::Type* type, const Guide& guide) {
  if (value.is_literal()) return value.node;
  guide_ = &guide;
  trail_ = here_.trail;
  return evaluate(value, old, type).node;
}

ListPlan Evaluator::plan_for(const schema::Type* type) const {
  return guide_ != nullptr ? guide_->list_plan(type, trail_) : ListPlan();
}

Evaluator::Evaluated Evaluator::evaluate(const Value& value, const Node& old, const schema::Type* type) {
  switch (value.form) {
    case Value::Form::Literal: return {value.node};
    case Value::Form::Map: return evaluate_map(value, old, type);
    case Value::Form::List: return evaluate_list(value, old, type);
    case Value::Form::Join: return evaluate_join(value, old);
    case Value::Form::From: return evaluate_from(value, old, type);
    case Value::Form::Replace: return evaluate_replace(value, old, type);
    case Value::Form::Param: break;
  }
  const Node name = value.node["$param"];
  throw Error(Code::InvalidPatch, name.where(), fmt::format("there is no parameter named {}", name.text()),
              "only a Fragment has parameters; declare it there, under `parameters`");
}

Evaluator::Evaluated Evaluator::evaluate_map(const Value& value, const Node& old, const schema::Type* type) {
  const std::span<const std::string_view> keys =
      trail_.empty() ? std::span<const std::string_view>() : trail_.back().keys;
  if (guide_ != nullptr) type = guide_->map_type(type, old, value.node);
  std::vector<Node> parts(value.parts.size());
  bool any_idle = false;
  bool writes = false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::string_view key = value.node.entries()[i].key.text();
    trail_.push_back({.key = key});
    const Evaluated part =
        evaluate(value.parts[i], old[key], guide_ != nullptr ? guide_->field_type(type, trail_) : nullptr);
    trail_.pop_back();
    if (part.is_idle && path::may_hold(old, path::Token(std::string(key)), true, trail_, resource_)) {
      throw Error(Code::CannotApply, value.node.where(), fmt::format("$replace looks for {} in a string", key),
                  "to reach YAML or JSON in a string, point the entry's `at` to that string");
    }
    parts[i] = part.node;
    any_idle = any_idle || part.is_idle;
    writes = writes || (part.node.exists() && std::ranges::find(keys, key) == keys.end());
  }
  if (any_idle && !writes) return {.is_idle = true};
  return {assemble(value, parts, arena_)};
}

Node Evaluator::counterpart(const Value& element, std::size_t index, const Node& old, const ListPlan& plan) {
  if (plan.keys.empty()) return path::follow(old, {.in_list = true, .index = index});
  if (element.form != Value::Form::Map) return {};
  std::vector<Node> key_fields(element.parts.size());
  for (std::size_t i = 0; i < key_fields.size(); ++i) {
    if (std::ranges::find(plan.keys, element.node.entries()[i].key.text()) != plan.keys.end())
      key_fields[i] = evaluate(element.parts[i], {}, nullptr).node;
  }
  yaml::Arena scratch;
  const Node wanted = assemble(element, key_fields, scratch);
  const ElementKeys keys(plan.keys);
  Node loose;
  for (const Node& item : old.items()) {
    if (keys.first(item) != keys.first(wanted) || !keys.compatible(item, wanted)) continue;
    if (keys.whole(item) == keys.whole(wanted)) return item;
    const auto has_defaults = [&](const Node& each) { return keys.has_omitted_defaults(wanted, each, plan.element); };
    if (!loose.exists() || (has_defaults(item) && !has_defaults(loose))) loose = item;
  }
  return loose;
}

Evaluator::Evaluated Evaluator::evaluate_list(const Value& value, const Node& old, const schema::Type* type) {
  const ListPlan plan = plan_for(type);
  std::vector<Node> parts(value.parts.size());
  bool all_idle = true;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Node there = counterpart(value.parts[i], i, old, plan);
    trail_.push_back({.in_list = true, .index = i, .element = there, .keys = plan.keys});
    const Evaluated part = evaluate(value.parts[i], there, plan.element);
    trail_.pop_back();
    parts[i] = part.node;
    all_idle = all_idle && part.is_idle;
  }
  if (all_idle) return {.is_idle = true};
  return {assemble(value, parts, arena_)};
}

Evaluator::Evaluated Evaluator::evaluate_join(const Value& value, const Node& old) {
  std::vector<Node> parts;
  for (const Value& each : value.parts) {
    // What is joined to an image would follow its tag.
    if (footprint_ != nullptr && rewrites(each)) note_old(path::Access::Kind::Value);
    const Evaluated part = evaluate(each, old, nullptr);
    if (part.is_idle) return part;
    // A fault in a part that was copied from the resource is the patch's.
    parts.push_back(each.is_literal() ? part.node : in_place_of(each.node, part.node));
  }
  return {assemble(value, parts, arena_).with(yaml::kDerived)};
}

std::vector<path::Place> Evaluator::find_source(const path::Path& path) const {
  if (!earlier_.exists() || yaml::shared(earlier_, resource_)) return path.find_all(resource_, here_, footprint_);
  Node place = earlier_;
  for (const yaml::Step& step : here_.trail) place = path::follow(place, step);
  // Only the present content of a string is at hand.
  return path.find_all(earlier_, {here_.trail, place.is_string() ? here_.node : place}, footprint_);
}

Evaluator::Evaluated Evaluator::evaluate_from(const Value& value, const Node& old, const schema::Type* type) {
  const path::Path& path = *value.path;
  const std::vector<path::Place> found = find_source(path);
  for (const path::Place& place : found) path::note(footprint_, path::Access::Kind::Value, place.trail);
  const auto fault = [&](std::string_view what, std::string hint) {
    const bool is_relative = path.start == path::Start::Here && !here_.trail.empty();
    return Error(Code::CannotApply, path.written.where(),
                 fmt::format("$from {} {}{}", path.text(), what, is_relative ? " in " + to_string(here_.trail) : ""),
                 std::move(hint));
  };
  if (found.size() > 1)
    throw fault(fmt::format("leads to {} places", found.size()),
                path.starts_in_pod() && path.pods_for(resource_, here_.trail).size() > 1
                    ? "the resource has several pods; with `at: $pod`, each reads from itself"
                    : "narrow it to one, with field=value or an index");
  if (found.empty() || !found.front().node.is_set()) {
    if (!value.parts.empty()) return value.parts[0].node.is_null() ? Evaluated() : evaluate(value.parts[0], old, type);
    const bool is_in_resource = path.start == path::Start::Here && !path.find(resource_).empty();
    throw fault("finds nothing", is_in_resource ? fmt::format("did you mean $root{}?", path.text())
                                                : "write a `default` beside $from, or narrow the target");
  }
  if (const yaml::Extent extent = measure(found.front().node, trail_.size(), value.node); !is_small(extent))
    arena_.charge_expansion(extent, value.node);
  const Node copy = secret::marked_copy(found.front().node, resource_, found.front().trail, arena_);
  if (guide_ == nullptr) return {copy};
  if (const Node directive = find_directive(copy); directive.exists())
    throw fault(fmt::format("would copy the directive {}", directive.text()), "copy it with a JSON patch");
  return {without_null_fields(copy, arena_)};
}

Evaluator::Evaluated Evaluator::evaluate_replace(const Value& value, const Node& old, const schema::Type* type) {
  note_old(path::Access::Kind::Presence);
  if (!old.is_set()) return {.is_idle = true};
  const Node pattern_text = evaluate(value.parts[0], old, nullptr).node;
  const Node with = evaluate(value.parts[1], old, nullptr).node;
  if (!pattern_text.exists() || !with.exists()) return {.is_idle = true};
  check_text_part(in_place_of(value.node, pattern_text), "$replace");
  check_text_part(in_place_of(value.node, with), "$replace");
  const auto pattern = value.pattern ? value.pattern : compile_pattern(in_place_of(value.parts[0].node, pattern_text));
  const Replacement replacement(*pattern, in_place_of(value.parts[1].node, with), value.expands());
  if (footprint_ != nullptr) {
    const bool reads_name = old.is_string() && keeps_any_tag(old, *pattern, replacement, arena_);
    note_old(reads_name ? path::Access::Kind::ImageName : path::Access::Kind::Value);
  }
  if (old.is_string()) return {replacement.applied_to(old, value.node, arena_)};
  if (!old.is_list() || std::ranges::any_of(old.items(), &Node::is_collection)) {
    throw Error(Code::CannotApply, value.node.where(),
                fmt::format("$replace needs a string or a list of strings, and finds {}",
                            old.is_list() ? "a list with a map or list in it" : describe(old.kind)),
                "write it under the key of the string itself");
  }
  std::vector<Node> items(old.items().begin(), old.items().end());
  for (Node& item : items) {
    if (!item.is_string()) continue;
    const Node replaced = replacement.applied_to(item, value.node, arena_);
    if (replaced.text() != item.text()) item = yaml::stand_in(item, replaced);
  }
  // A list that merges would otherwise keep the old strings beside the new.
  if (plan_for(type).merge != ListMerge::Atomic)
    items.push_back(yaml::set(arena_, {}, kPatch, yaml::make_string(arena_, "replace")));
  return {in_place_of(value.node, yaml::with_items(arena_, old, items))};
}

}  // namespace patchset::patch

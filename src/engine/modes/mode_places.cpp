#include "mode_places.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <utility>
#include <variant>

#include "mode_pass.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/modes/mode_entry.hpp"
#include "patchset/engine/record/address.hpp"
#include "patchset/engine/record/indexes.hpp"

namespace patchset::engine {
namespace {

bool looks_at_field(const path::Token& token) { return !token.field().empty(); }

/// This is empty if a filter met a map, where it is a key like any other.
std::string filtered_values(const path::Path& at, const yaml::Trail& trail) {
  std::string values;
  for (std::size_t i = 0; i < at.tokens.size(); ++i) {
    if (!looks_at_field(at.tokens[i])) continue;
    const yaml::Step& step = trail[trail.size() - at.tokens.size() + i];
    if (!step.in_list) return "";
    values.append(step.element[at.tokens[i].field()].text()).append("\n");
  }
  return values;
}

yaml::Node innermost_element(const yaml::Trail& trail) {
  const auto step = std::find_if(trail.rbegin(), trail.rend(), [](const yaml::Step& each) { return each.in_list; });
  return step != trail.rend() ? step->element : yaml::Node();
}

bool removes_its_place(const patch::Operation& operation) {
  return operation.op == patch::Operation::Op::Remove && operation.path.start == path::Start::Here &&
         operation.path.tokens.empty();
}

/// Builds the least that lets one operation's path be followed.
class ParentBuilder {
 public:
  ParentBuilder(const patch::Operation& operation, yaml::Arena& arena)
      : operation_(operation), tokens_(operation.path.tokens), arena_(arena) {}

  /// Follows the tokens from `depth` on, and adds an operation for what is missing on the way.
  void add_below(path::Place place, std::size_t depth, std::size_t here, patch::Operations& additions) const {
    for (; depth < tokens_.size(); ++depth) {
      const path::Path step{.tokens = {tokens_[depth]}};
      std::vector<path::Place> found = step.find({}, place);
      if (found.empty() || !found.front().node.is_set()) break;
      place = std::move(found.front());
    }
    if (depth == tokens_.size()) return;
    const auto add = [&](const std::string& token, const yaml::Node& value) {
      patch::Operation& addition = additions.emplace_back();
      addition.path = record::exact_path(place.trail, operation_.path, here);
      addition.path.tokens.emplace_back(token);
      addition.value.node = value;
      addition.written = operation_.written;
    };
    if (place.node.is_map() && depth + 1 < tokens_.size()) add(tokens_[depth].text(), value_for(depth + 1));
    if (!place.node.is_list()) return;
    for (const yaml::Node& element : elements_for(depth, place.node.size)) add("-", element);
  }

 private:
  [[nodiscard]] yaml::Node empty(yaml::Kind kind) const {
    return yaml::in_place_of(operation_.path.written, {.kind = kind, .style = yaml::Style::Flow});
  }

  /// Gives the elements that a list of `size` lacks for the token at `depth`.
  [[nodiscard]] std::vector<yaml::Node> elements_for(std::size_t depth, std::size_t size) const {
    constexpr std::size_t kMostElements = 100;
    const path::Token& token = tokens_[depth];
    yaml::Node element = value_for(depth + 1);
    if (token.names_elements())
      element = yaml::set(arena_, element, token.field(), yaml::make_string(arena_, token.glob()));
    if (token.is_filter()) return {element};
    const std::size_t past_end = depth + 1 == tokens_.size() && operation_.op != patch::Operation::Op::Replace ? 1 : 0;
    std::vector<yaml::Node> elements;
    while (record::is_index(token) && elements.size() < kMostElements &&
           !token.position(size + elements.size() + past_end))
      elements.push_back(element);
    return elements;
  }

  /// Gives a value in which the tokens from `depth` on can be followed.
  [[nodiscard]] yaml::Node value_for(std::size_t depth) const {
    if (depth == tokens_.size()) return empty(yaml::Kind::Map);
    const path::Token& token = tokens_[depth];
    if (token.is_filter() || token.text() == "-" || record::is_index(token))
      return yaml::with_items(arena_, empty(yaml::Kind::List), elements_for(depth, 0));
    if (depth + 1 == tokens_.size()) return empty(yaml::Kind::Map);
    return yaml::set(arena_, empty(yaml::Kind::Map), token.text(), value_for(depth + 1));
  }

  const patch::Operation& operation_;
  std::span<const path::Token> tokens_;
  yaml::Arena& arena_;
};

bool has_written_name(const patch::Value& element) {
  const yaml::Node name = element.node["name"];
  return element.form == patch::Value::Form::Map && name.is_set() && name.is_scalar();
}

/// While `is_exact`, the target of `around` is that of `value` itself.
void collect_readings(const patch::Value& value, const Reading& around, bool is_exact, std::vector<Reading>& readings) {
  using Form = patch::Value::Form;
  if (value.form == Form::From) readings.emplace_back(around).source.path = value.path;
  const bool starts_expression =
      (value.form == Form::Join || value.form == Form::Replace) && around.source.expression.empty();
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    const patch::Value& part = value.parts[i];
    if (part.is_literal()) continue;
    Reading inner = around;
    if (starts_expression) inner.source.expression = digest_of_value(value);
    if (is_exact && value.form == Form::Map) inner.target.push_back({.key = value.node.entries()[i].key.text()});
    if (is_exact && value.form == Form::List && has_written_name(part))
      inner.target.push_back({.in_list = true, .element = part.node});
    collect_readings(part, inner, inner.target.size() > around.target.size(), readings);
  }
}

/// The operation's path need not exist yet: what is missing of it is taken for keys, up to a list.
void collect_readings(const patch::Operation& operation, const yaml::Node& root, const path::Place& place,
                      Reading around, std::vector<Reading>& readings) {
  const std::vector<path::Token>& tokens = operation.path.tokens;
  path::Path existing = operation.path;
  if (!tokens.empty()) existing.tokens.pop_back();
  while (!existing.tokens.empty() && existing.find(root, place).empty()) existing.tokens.pop_back();
  for (const path::Place& parent : existing.find(root, place)) {
    around.target = parent.trail;
    bool is_exact = !parent.node.is_list();
    for (std::size_t i = existing.tokens.size(); is_exact && i < tokens.size(); ++i) {
      is_exact = tokens[i].text() != "-" && !tokens[i].is_filter();
      if (is_exact) around.target.push_back({.key = tokens[i].text()});
    }
    collect_readings(operation.value, around, is_exact, readings);
    if (around.by == Reading::By::Copy) readings.push_back(around);
  }
}

/// Tells whether one of the paths leads to the other's place or into it, as far as their text shows.
bool overlap(const path::Path& a, const path::Path& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a.tokens, b.tokens);
  return a.start == b.start && (in_a == a.tokens.end() || in_b == b.tokens.end());
}

/// A `copy` or `test` of what the same patch has written does not read the resource.
void collect_readings(std::span<const patch::Operation> operations, const yaml::Node& root, const path::Place& place,
                      const Reading& around, std::vector<Reading>& readings) {
  using Op = patch::Operation::Op;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const patch::Operation& operation = operations[i];
    if (!operation.value.is_literal()) collect_readings(operation, root, place, around, readings);
    if (operation.op != Op::Copy && operation.op != Op::Test) continue;
    const path::Path& source = operation.op == Op::Copy ? operation.from : operation.path;
    const auto writes_source = [&](const patch::Operation& each) {
      return each.op != Op::Test && overlap(each.path, source);
    };
    if (std::ranges::any_of(operations.first(i), writes_source)) continue;
    Reading reading{operation.op == Op::Copy ? Reading::By::Copy : Reading::By::Test, around.source};
    reading.source.path = std::make_shared<const path::Path>(source);
    if (operation.op == Op::Copy) {
      collect_readings(operation, root, place, reading, readings);
    } else {
      readings.push_back(std::move(reading));
    }
  }
}

void add_null_defaults(patch::Value& value, const std::set<const path::Path*>& sources) {
  for (patch::Value& part : value.parts) add_null_defaults(part, sources);
  if (value.parts.empty() && sources.contains(value.path.get()))
    value.parts.push_back({.node = yaml::Node{.kind = yaml::Kind::Null}});
}

}  // namespace

std::vector<FilteredOutPlace> filtered_out_places(const path::Path& at, const yaml::Node& root,
                                                  record::Locator& locator) {
  if (std::ranges::none_of(at.tokens, looks_at_field)) return {};
  std::set<std::string> found;
  for (const path::Place& place : at.find(root)) found.insert(path::to_pointer(place.trail));
  path::Path unfiltered = at;
  std::ranges::replace_if(unfiltered.tokens, looks_at_field, path::Token("*"));

  std::vector<FilteredOutPlace> passed;
  for (path::Place& place : unfiltered.find(root)) {
    std::string text = filtered_values(at, place.trail);
    if (text.empty() || found.contains(path::to_pointer(place.trail))) continue;
    record::Route route = locator.route(root, place.trail);
    text += record::route_text(route);
    passed.push_back({std::move(place), std::move(route), record::digest(text.append(at.text()))});
  }
  return passed;
}

bool in_same_element(const path::Place& a, const path::Place& b) {
  return yaml::same_span(innermost_element(a.trail), innermost_element(b.trail));
}

patch::Operations add_missing_parents(const patch::Operation& operation, const yaml::Node& root,
                                      const path::Place& here, yaml::Arena& arena) {
  // Up to its last filter, a path needs only one match.
  path::Path matched = operation.path;
  while (!matched.tokens.empty() && (!matched.tokens.back().is_filter() || matched.find(root, here).empty()))
    matched.tokens.pop_back();
  patch::Operations additions;
  for (const path::Place& place : matched.find(root, here))
    ParentBuilder(operation, arena).add_below(place, matched.tokens.size(), here.trail.size(), additions);
  return additions;
}

bool covers_new_places(const Patch* patch) {
  return std::ranges::any_of(patch->options.at, [](const path::Path& at) {
    return std::ranges::any_of(at.tokens, &path::Token::is_filter) || std::ranges::none_of(at.tokens, record::is_index);
  });
}

bool deletes_by_index(const Patch& patch, const path::Path& at) {
  if (at.tokens.empty() || !record::is_index(at.tokens.back())) return false;
  const auto* operations = std::get_if<patch::Operations>(&patch.body.form);
  return operations != nullptr ? std::ranges::any_of(*operations, removes_its_place)
                               : patch::says_delete(patch.body.written);
}

std::vector<Reading> readings_of(const Patch& patch, const yaml::Node& root, record::Locator& locator) {
  std::vector<Reading> readings;
  const auto* operations = std::get_if<patch::Operations>(&patch.body.form);
  const auto reads = [](const patch::Operation& each) {
    return each.op == patch::Operation::Op::Copy || each.op == patch::Operation::Op::Test;
  };
  if (!reads_resource(patch) && (operations == nullptr || std::ranges::none_of(*operations, reads))) return readings;
  for (const path::Place& place : places_of(patch, root, locator)) {
    const Reading around{.source = {.place = locator.route(root, place.trail)}, .target = place.trail};
    if (operations != nullptr) {
      collect_readings(*operations, root, place, around, readings);
    } else {
      collect_readings(std::get<patch::Merge>(patch.body.form).patch, around, true, readings);
    }
  }
  return readings;
}

std::string ValueSource::key() const { return record::digest(std::string(path->text()) + record::route_text(place)); }

std::optional<path::Place> ValueSource::place_in(const yaml::Node& root, record::Locator& locator) const {
  path::Place here{{}, root};
  for (const record::Hop& hop : place) {
    const yaml::Node parent = locator.contents(here.node);
    const std::size_t position = locator.find(parent, hop);
    here.node = record::child_at(parent, position);
    if (!here.node.exists()) break;
    here.trail.push_back(hop.is_key() ? yaml::Step{.key = parent.entries()[position].key.text()}
                                      : yaml::named_step(position, here.node));
  }
  if (here.node.is_string()) here.node = locator.contents(here.node);
  std::vector<path::Place> found = path->find(root, here);
  if (found.size() != 1 || !found.front().node.is_set()) return std::nullopt;
  return std::move(found.front());
}

yaml::Node ValueSource::value_in(const yaml::Node& root, record::Locator& locator) const {
  const std::optional<path::Place> found = place_in(root, locator);
  return found ? found->node : yaml::Node();
}

std::string digest_of_reading(const yaml::Node& value) { return value.exists() ? record::digest_of(value) : "-"; }

record::Route route_to_target(const Reading& reading, const yaml::Node& root, record::Locator& locator) {
  record::Route route;
  for (const yaml::Step& step : reading.target) {
    const yaml::Node parent = locator.contents(locator.resolve(root, route));
    if (!step.in_list) {
      route.push_back(record::Hop::to_key(step.key));
      continue;
    }
    const yaml::Node name = step.element["name"];
    const auto is_meant = [&](const yaml::Node& item) {
      return name.is_set() ? yaml::equal(item["name"], name) : yaml::same_span(item, step.element);
    };
    const auto item = std::ranges::find_if(parent.items(), is_meant);
    if (item == parent.items().end()) return {};
    const auto position = static_cast<std::size_t>(item - parent.items().begin());
    route.push_back({locator.address(parent, yaml::named_step(position, *item), false)});
  }
  return locator.resolve(root, route).exists() ? route : record::Route();
}

void make_optional(Patch& patch, const std::set<const path::Path*>& sources) {
  if (auto* merge = std::get_if<patch::Merge>(&patch.body.form)) return add_null_defaults(merge->patch, sources);
  for (patch::Operation& operation : std::get<patch::Operations>(patch.body.form))
    add_null_defaults(operation.value, sources);
}

}  // namespace patchset::engine

#include "patchset/core/patch/value.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/schema/type.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/origin.hpp"
#include "replacement.hpp"

namespace patchset::patch {
namespace {

void add_extent(const yaml::Node& node, std::size_t depth, yaml::Extent& extent) {
  ++extent.nodes;
  extent.bytes += node.text().size();
  if (node.is_collection()) extent.depth = std::max(extent.depth, depth + 1);
  for (const yaml::Node& item : node.items()) add_extent(item, depth + 1, extent);
  for (const yaml::MapEntry& entry : node.entries()) {
    add_extent(entry.key, depth + 1, extent);
    add_extent(entry.value, depth + 1, extent);
  }
}

using yaml::Node;
using Form = Value::Form;

constexpr std::array<std::string_view, 4> kExpressionKeys = {"$param", "$from", "$join", "$replace"};

/// Gives the first of the four keys that `node` has, or empty.
std::string_view expression_key(const Node& node) {
  const auto found = std::ranges::find_first_of(node.entries(), kExpressionKeys, {},
                                                [](const yaml::MapEntry& entry) { return entry.key.text(); });
  return found != node.entries().end() ? found->key.text() : std::string_view();
}

Error malformed(const Node& place, std::string_view owner, std::string_view fault) {
  const std::string_view example = owner == "$param"  ? "{$param: NAME}"
                                   : owner == "$from" ? "{$from: /metadata/name, default: none}"
                                   : owner == "$join" ? "{$join: [A, B]}"
                                                      : "{$replace: {pattern: ^old, with: new}}";
  return {Code::InvalidPatch, place.where(), fmt::format("{} {}", owner, fault),
          fmt::format("write it like {}", example)};
}

void allow_only(const Node& map, std::string_view owner, std::initializer_list<std::string_view> keys) {
  for (const yaml::MapEntry& entry : map.entries()) {
    if (std::ranges::find(keys, entry.key.text()) != keys.end()) continue;
    Diagnostic fault = malformed(entry.key, owner, fmt::format("takes no {}", entry.key.text())).diagnostic();
    if (const std::string_view meant = nearest(entry.key.text(), keys); !meant.empty())
      fault.hint = fmt::format("did you mean {}?", meant);
    throw Error(std::move(fault));
  }
}

/// Works out as much of `value` as its literal parts allow.
Value simplify(Value value, yaml::Arena& arena) {
  if (value.form == Form::Join || value.form == Form::Replace) {
    for (const Value& part : value.parts) {
      const bool is_known = part.is_literal() || part.node.is_list() || part.form == Form::Map;
      if (is_known) check_text_part(part.node, value.form == Form::Join ? "$join" : "$replace");
    }
  }
  if (value.form == Form::Replace && !value.pattern && value.parts[0].is_literal() && value.parts[0].node.exists())
    value.pattern = compile_pattern(value.parts[0].node);
  if (value.pattern && value.expands() && value.parts[1].is_literal())
    static_cast<void>(Replacement(*value.pattern, value.parts[1].node, true));
  const bool is_composite = value.form == Form::Map || value.form == Form::List || value.form == Form::Join;
  if (!is_composite || !std::ranges::all_of(value.parts, &Value::is_literal)) return value;
  std::vector<Node> nodes(value.parts.size());
  std::ranges::transform(value.parts, nodes.begin(), &Value::node);
  return {.node = assemble(value, nodes, arena)};
}

Value read_expression(const Node& written, std::string_view key, yaml::Arena& arena) {
  const Node operand = written[key];
  const auto wrong_operand = [&](std::string_view wanted) {
    return malformed(operand, key, fmt::format("needs {}, not {}", wanted, describe(operand.kind)));
  };
  Value value{.node = written};
  const auto add_part = [&](const Node& part) { value.parts.push_back(read_value(part, Values::AreRead, arena)); };
  allow_only(written, key, {key, key == "$from" ? "default" : key});
  if (key == "$param") {
    if (operand.text().empty()) throw wrong_operand("a parameter's name");
    value.form = Form::Param;
  } else if (key == "$from") {
    if (!operand.is_string()) throw wrong_operand("a path");
    value.form = Form::From;
    value.path = std::make_shared<const path::Path>(path::Path::parse(operand));
    if (written["default"].exists()) add_part(written["default"]);
  } else if (key == "$join") {
    if (!operand.is_list()) throw wrong_operand("a list");
    value.form = Form::Join;
    std::ranges::for_each(operand.items(), add_part);
  } else {
    if (!operand.is_map()) throw wrong_operand("a map");
    value.form = Form::Replace;
    allow_only(operand, key, {"pattern", "with", "expand"});
    if (value.expands() && operand["with"].exists()) throw malformed(operand, key, "takes with or expand, not both");
    for (const std::string_view field : {"pattern", value.expands() ? "expand" : "with"}) {
      if (!operand[field].is_set()) throw malformed(operand, key, fmt::format("has no {}", field));
      add_part(operand[field]);
    }
  }
  return value;
}

void collect_parameters(const Node& node, std::vector<Node>& names) {
  if (const Node name = node["$param"]; name.is_scalar()) names.push_back(name);
  for (const Node& item : node.items()) collect_parameters(item, names);
  for (const yaml::MapEntry& entry : node.entries()) collect_parameters(entry.value, names);
}

void reject_resource_values(const Value& value, std::string_view what) {
  if (value.form == Form::From || value.form == Form::Replace) {
    throw Error(Code::InvalidArgument, value.node.where(),
                fmt::format("{} cannot be used in {}", expression_key(value.node), what),
                "use it in the patch of the fragment that needs it");
  }
  for (const Value& part : value.parts) reject_resource_values(part, what);
}

/// Gives a pattern that is built from an argument the place of that argument, if it is no pattern by itself.
/// Should the whole turn out to be none either, the error is then reported there.
void blame_bad_argument(const Value& written, const Arguments& arguments, Value& pattern) {
  if (written.is_literal() || written.form == Form::Param) return;
  for (const Node& name : parameters_in(written.node)) {
    const auto argument = arguments.find(name.text());
    if (argument == arguments.end()) continue;
    if (Diagnostics().attempt([&] { static_cast<void>(compile_pattern(argument->second)); })) continue;
    pattern.node = in_place_of(argument->second, pattern.node);
    return;
  }
}

}  // namespace

yaml::Extent measure(const yaml::Node& value, std::size_t depth, const yaml::Node& cause) {
  yaml::Extent extent;
  add_extent(value, depth, extent);
  if (std::max(depth, extent.depth) > kMaxDepth) {
    throw Error(Code::Limit, cause.where(), "the result would be nested deeper than the limit of 256 levels",
                "look for an operation that copies a value into itself");
  }
  return extent;
}

bool is_small(const yaml::Extent& extent) {
  constexpr std::size_t kFewNodes = 256;
  constexpr std::size_t kFewBytes = std::size_t{16} << 10U;
  return extent.nodes <= kFewNodes && extent.bytes <= kFewBytes;
}

void check_text_part(const Node& part, std::string_view owner) {
  if (!part.exists() || (part.is_scalar() && part.is_set())) return;
  throw Error(Code::InvalidPatch, part.where(), fmt::format("{} takes text, not {}", owner, describe(part.kind)),
              "give it a string, a number or a boolean");
}

Node assemble(const Value& value, std::span<const Node> parts, yaml::Arena& arena) {
  if (value.form == Value::Form::Join) {
    std::string text;
    std::size_t longest = 0;
    for (const Node& part : parts) {
      check_text_part(part, "$join");
      longest = std::max(longest, part.text().size());
      check_string_growth(longest, text.size() + part.text().size(), value.node);
      text += part.text();
    }
    if (const yaml::Extent extent{.bytes = text.size()}; !is_small(extent)) arena.charge_expansion(extent, value.node);
    return yaml::make_string(arena, text, value.node);
  }
  if (value.form == Value::Form::List) {
    std::vector<Node> items;
    std::ranges::copy_if(parts, std::back_inserter(items), &Node::exists);
    return yaml::with_items(arena, value.node, items);
  }
  std::vector<yaml::MapEntry> entries;
  entries.reserve(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].exists()) entries.push_back({value.node.entries()[i].key, parts[i]});
  }
  return yaml::with_entries(arena, value.node, entries);
}

std::shared_ptr<const RE2> compile_pattern(const Node& text) {
  auto pattern = std::make_shared<const RE2>(std::string(text.text()), RE2::Quiet);
  if (pattern->ok()) return pattern;
  // RE2 ends its complaint with a part of the pattern, which may have been copied from a Secret.
  const std::string_view complaint = pattern->error();
  throw Error(Code::InvalidPatch, text.where(),
              fmt::format("invalid pattern in $replace: {}", complaint.substr(0, complaint.find(": "))),
              schema::looks_around(text.text())
                  ? "RE2 cannot look ahead or behind: match the text to replace, and narrow `at` with field=value"
                  : "write it in RE2's syntax, with a backslash before punctuation that is meant literally");
}

Node without_null_fields(const Node& data, yaml::Arena& arena) {
  if (data.is_list()) {
    std::vector<Node> items(data.items().begin(), data.items().end());
    for (Node& item : items) item = without_null_fields(item, arena);
    return yaml::with_items(arena, data, items);
  }
  std::vector<yaml::MapEntry> entries;
  for (const auto& [key, value] : data.entries()) {
    if (value.is_set()) entries.push_back({key, without_null_fields(value, arena)});
  }
  return yaml::with_entries(arena, data, entries);
}

bool is_expression(const Node& node) { return !expression_key(node).empty(); }

Value read_value(const Node& written, Values values, yaml::Arena& arena) {
  if (values == Values::AreData || !written.is_collection()) return {.node = written};
  if (const std::string_view key = expression_key(written); !key.empty())
    return simplify(read_expression(written, key, arena), arena);
  Value value{.form = written.is_map() ? Form::Map : Form::List, .node = written};
  for (const Node& item : written.items()) value.parts.push_back(read_value(item, values, arena));
  for (const auto& [key, child] : written.entries()) {
    // A directive's operand stays as written, so that no argument can say what the patch does.
    value.parts.push_back(read_value(child, is_directive(key.text()) ? Values::AreData : values, arena));
  }
  return simplify(std::move(value), arena);
}

std::vector<Node> parameters_in(const Node& written) {
  std::vector<Node> names;
  collect_parameters(written, names);
  return names;
}

Value bind(const Value& value, const Arguments& arguments, yaml::Arena& arena) {
  if (value.is_literal()) return value;
  if (value.form == Form::Param) {
    const auto argument = arguments.find(value.node["$param"].text());
    return {.node = argument != arguments.end() && argument->second.is_set() ? argument->second : Node()};
  }
  Value bound{.form = value.form, .node = value.node, .path = value.path, .pattern = value.pattern};
  bound.parts.reserve(value.parts.size());
  for (const Value& part : value.parts) bound.parts.push_back(patch::bind(part, arguments, arena));
  if (value.form == Form::Replace) blame_bad_argument(value.parts[0], arguments, bound.parts[0]);
  return simplify(std::move(bound), arena);
}

Node bind_argument(const Node& written, const Arguments& arguments, yaml::Arena& arena, std::string_view what) {
  const Value value = read_value(written, Values::AreRead, arena);
  reject_resource_values(value, what);
  return patch::bind(value, arguments, arena).node;
}

void set_pod_templates(Value& value, const std::shared_ptr<const path::PodTemplates>& declared) {
  for (Value& part : value.parts) set_pod_templates(part, declared);
  if (!value.path || !value.path->starts_in_pod()) return;
  auto source = std::make_shared<path::Path>(*value.path);
  source->pod_templates = declared;
  value.path = std::move(source);
}

void check_literal_groups(const Value& value, Diagnostics& diagnostics) {
  for (const Value& part : value.parts) check_literal_groups(part, diagnostics);
  if (value.form != Form::Replace || value.expands()) return;
  const auto written_text = [](const Value& part) {
    std::string text(part.node.text());
    for (const Value& each : part.parts) text += each.node.text();
    return text;
  };
  const std::string with = written_text(value.parts[1]);
  if (with.find('$') == std::string::npos) return;
  if (const RE2 pattern(written_text(value.parts[0]), RE2::Quiet); !pattern.ok() || !mentions_a_group(pattern, with))
    return;
  diagnostics.warn(Code::NoEffect, value.node["$replace"]["with"].where(),
                   "with is literal text, so a $1 or ${name} in it does not stand for a group of the pattern",
                   "write `expand` in the place of `with`; there, $$ is a dollar sign");
}

void check_argument(const Node& argument) {
  const Node directive = find_directive(argument);
  if (!directive.exists()) return;
  throw Error(Code::InvalidArgument, directive.where(),
              fmt::format("an argument is data, and cannot hold the directive {}", directive.text()),
              "remove it, or write a patch of your own after the fragment");
}

}  // namespace patchset::patch

#include "judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/rules/validate.hpp"
#include "patchset/core/schema/check.hpp"
#include "patchset/core/schema/near_miss.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::library {

/// Works out what a patch writes. What is not known without a resource is left out, after a look at the name of its
/// field and, where that is declared, at its type.
class KnownValue {
 public:
  KnownValue(const Binding& binding, bool is_merge, yaml::Arena& arena, std::vector<schema::Finding>& findings)
      : binding_(binding), is_merge_(is_merge), arena_(arena), findings_(findings) {}

  /// Gives `value` as plain data, for a place of this type, which may be null, at the end of `trail`. It is Absent if
  /// nothing of it is known. Throws Error for an argument that a `$join` cannot take.
  [[nodiscard]] yaml::Node of(const patch::Value& value, const schema::Type* type, yaml::Trail& trail);

 private:
  [[nodiscard]] yaml::Node of_map(const patch::Value& map, const schema::Type* type, yaml::Trail& trail);
  [[nodiscard]] yaml::Node of_list(const patch::Value& list, const schema::Type* type, yaml::Trail& trail);
  [[nodiscard]] yaml::Node as_data(const yaml::Node& literal) const;
  void check_type_of_unknown(const patch::Value& value, const schema::Type* type, const yaml::Trail& trail);

  const Binding& binding_;
  bool is_merge_;
  yaml::Arena& arena_;
  std::vector<schema::Finding>& findings_;
};

namespace {

using Need = TouchedPath::Need;
using Op = patch::Operation::Op;

TouchedPath extended(const TouchedPath& here, const path::Path& path, Need need, bool has_wildcards) {
  TouchedPath touched = path.start == path::Start::Here ? here : TouchedPath{.starts_in_pod = path.starts_in_pod()};
  const auto add = [&](path::Token token) {
    touched.steps.push_back({std::move(token), path.written, need, has_wildcards});
  };
  if (path.start == path::Start::Containers) {
    add(path::Token("spec"));
    add(path::Token("containers"));
  }
  for (const path::Token& token : path.tokens) add(token);
  return touched;
}

void add_operation(const patch::Operation& operation, const TouchedPath& here, const patch::Options& options,
                   std::vector<TouchedPath>& paths) {
  // A patch may well remove a field that should never have been there.
  const bool writes = operation.op != Op::Remove && operation.op != Op::Test;
  const Need to_write = options.allow_missing.value_or(false) ? Need::Should : Need::Must;
  TouchedPath& touched = paths.emplace_back(extended(here, operation.path, writes ? to_write : Need::May, false));
  if (operation.op == Op::Add || operation.op == Op::Replace) touched.value = &operation.value;
  if (operation.op == Op::Copy) paths.push_back(extended(here, operation.from, Need::May, false));
}

/// Adds the paths that the value's `$from`s read.
void add_sources_in(const patch::Value& value, const TouchedPath& here, std::vector<TouchedPath>& paths) {
  if (value.path) paths.push_back(extended(here, *value.path, Need::May, true));
  for (const patch::Value& part : value.parts) add_sources_in(part, here, paths);
}

void add_paths_read(const engine::Patch& patch, const TouchedPath& here, std::vector<TouchedPath>& paths) {
  for (const patch::ListRule& rule : patch.options.lists) paths.push_back(extended(here, rule.path, Need::May, true));
  for (const path::Path& guard : patch.options.unless_set.value_or(std::vector<path::Path>()))
    paths.push_back(extended(here, guard, Need::May, true));
  if (const auto* merge = std::get_if<patch::Merge>(&patch.body.form)) return add_sources_in(merge->patch, here, paths);
  for (const patch::Operation& operation : std::get<patch::Operations>(patch.body.form))
    add_sources_in(operation.value, here, paths);
}

using schema::Type;
using yaml::Node;
using Form = patch::Value::Form;

/// Gives a value that fits wherever any value of the declared type could, or Absent if there is no such type.
Node sample_of(std::string_view declared_type) {
  const auto scalar = [](yaml::Kind kind, std::string_view text) {
    return Node{.data = text.data(), .size = static_cast<std::uint32_t>(text.size()), .kind = kind};
  };
  if (declared_type == "string") return scalar(yaml::Kind::String, "1");
  if (declared_type == "integer" || declared_type == "number") return scalar(yaml::Kind::Int, "1");
  if (declared_type == "boolean") return scalar(yaml::Kind::Bool, "true");
  if (declared_type == "array") return {.kind = yaml::Kind::List};
  return declared_type == "object" ? yaml::empty_map() : Node();
}

using schema::Shape;

/// Makes the finding for the last step of `trail`, which `object` does not have.
schema::Finding unknown_field(const yaml::Trail& trail, const Type& object, Location where) {
  return {
      .diagnostic = schema::unknown_field(yaml::to_string(trail), trail.back().key, object, nullptr, std::move(where)),
      .subject = schema::Finding::Subject::UnknownField};
}

/// Whether the type is an object that refuses this field.
bool refuses_field(const Type* type, std::string_view name) {
  return type != nullptr && type->shape == schema::Shape::Object && !type->open &&
         schema::field_type(type, name) == nullptr;
}

bool is_for_list(const path::Token& token) {
  return token.is_filter() ||
         (!token.text().empty() && token.text().find_first_not_of("-0123456789") == std::string::npos);
}

/// A wildcard in a map stands for this key. It has the form of a placeholder, so that no rule judges it.
constexpr std::string_view kAnyKey = "<key>";

class Judge {
 public:
  Judge(const TouchedPath& touched, const KindSchema& kind, Coverage coverage)
      : touched_(touched), kind_(kind), coverage_(coverage), type_(kind.type) {}

  /// Gives false where the schema ends, or has no such place.
  bool go_to_place() {
    for (const TouchedPath::Step& step : touched_.steps) {
      if (is_beyond_schema() || !take(step)) return false;
    }
    return !is_beyond_schema();
  }

  void inspect_value(const Binding& binding, const schema::Catalog& catalog) {
    const bool is_at_top = trail_.empty();
    const Type* type = is_at_top && coverage_ == Coverage::MetadataOnly ? nullptr : type_;
    std::vector<schema::Finding> findings;
    Node data = KnownValue(binding, touched_.is_merge, arena_, findings).of(*touched_.value, type, trail_);
    for (schema::Finding& finding : findings) report(std::move(finding));
    if (is_at_top) data = without_identity(data);
    if (!data.is_set()) return;
    for (schema::Finding& finding : rules::validate(catalog, {}, as_resource(data), {}, schema::Stage::Part)) {
      if (!finding.diagnostic.where.file.empty()) report(std::move(finding));
    }
  }

  [[nodiscard]] Verdict finish() && { return std::move(verdict_); }

 private:
  [[nodiscard]] bool may_be_own_field(const schema::Finding& finding) const {
    return coverage_ == Coverage::CustomPod && finding.subject == schema::Finding::Subject::UnknownField &&
           !finding.diagnostic.is_likely_typo;
  }

  void report(schema::Finding finding) {
    if (!may_be_own_field(finding)) verdict_.findings.push_back(std::move(finding.diagnostic));
  }

  [[nodiscard]] bool is_beyond_schema() const {
    if (type_ == nullptr || type_->shape == Shape::Any) return true;
    return type_->shape == Shape::String && trail_.size() == touched_.steps_of_at;
  }

  bool take(const TouchedPath::Step& step) {
    const path::Token& token = step.token;
    const std::optional<schema::NearMiss> miss = schema::find_near_miss({&token, 1}, type_);
    if (type_->shape == Shape::Array && is_for_list(token) && !miss) {
      trail_.push_back({.in_list = true});
      type_ = type_->element;
      return true;
    }
    const bool is_wildcard = token.is_star() && step.may_be_wildcard;
    if (type_->shape == Shape::Object && is_wildcard && !type_->fields.empty()) return false;
    if (type_->shape == Shape::Object && !refuses_field(type_, token.text())) {
      trail_.push_back({.key = is_wildcard ? kAnyKey : std::string_view(token.text())});
      type_ = schema::field_type(type_, token.text());
      return true;
    }
    schema::Finding finding = no_such_place(step, miss);
    if (step.need == TouchedPath::Need::Must) {
      report(std::move(finding));
    } else if (!may_be_own_field(finding)) {
      verdict_.dead_end = {std::move(finding.diagnostic), step.need, miss.has_value()};
    }
    return false;
  }

  [[nodiscard]] schema::Finding no_such_place(const TouchedPath::Step& step,
                                              const std::optional<schema::NearMiss>& miss) const {
    yaml::Trail trail = trail_;
    if (type_->shape == Shape::Array && miss) {
      trail.insert(trail.end(), {{.in_list = true}, {.key = miss->written}});
      return unknown_field(trail, *type_->element, step.path.where());
    }
    if (type_->shape == Shape::Object) {
      trail.push_back({.key = step.token.text()});
      return unknown_field(trail, *type_, step.path.where());
    }
    const bool is_list = type_->shape == Shape::Array;
    return {{Severity::Warning, Code::Validation, step.path.where(),
             fmt::format("{} is {}, and has no field {}", yaml::to_string(trail), is_list ? "a list" : "a single value",
                         step.token.text()),
             is_list ? "name its elements by an index, * or field=value" : "end the path there"}};
  }

  /// A merge patch's name and kind only say what it is for.
  Node without_identity(const Node& data) {
    if (!data.is_map()) return {};
    Node metadata = data["metadata"];
    if (metadata.is_map() && touched_.is_merge) {
      for (const char* field : {"name", "namespace"}) metadata = yaml::set(arena_, metadata, field, {});
    }
    const Node rest = coverage_ != Coverage::MetadataOnly ? data : Node();
    return yaml::set(arena_, rest, "metadata", metadata);
  }

  /// Makes a resource that has nothing but `data`, at its place.
  Node as_resource(Node data) {
    for (std::size_t i = trail_.size(); i-- > 0;) {
      data = trail_[i].in_list
                 ? yaml::with_items(arena_, {.kind = yaml::Kind::List, .style = yaml::Style::Block}, {&data, 1})
                 : yaml::set(arena_, {}, yaml::make_string(arena_, trail_[i].key, touched_.steps[i].path), data);
    }
    data = yaml::set(arena_, data, "apiVersion", yaml::make_string(arena_, kind_.api_version));
    return yaml::set(arena_, data, "kind", yaml::make_string(arena_, kind_.kind));
  }

  const TouchedPath& touched_;
  const KindSchema& kind_;
  Coverage coverage_;
  const Type* type_;  ///< This is the type at the end of `trail_`.
  yaml::Trail trail_;
  yaml::Arena arena_;
  Verdict verdict_;
};

}  // namespace

std::vector<TouchedPath> touched_paths_of(const engine::Patch& patch) {
  std::vector<TouchedPath> places;
  for (const path::Path& at : patch.options.at) {
    TouchedPath& place = places.emplace_back(extended({}, at, Need::Should, true));
    place.steps_of_at = place.steps.size();
  }
  if (places.empty()) places.emplace_back();

  std::vector<TouchedPath> paths;
  for (const TouchedPath& here : places) {
    if (const auto* merge = std::get_if<patch::Merge>(&patch.body.form)) {
      TouchedPath& touched = paths.emplace_back(here);
      touched.value = &merge->patch;
      touched.is_merge = true;
      continue;
    }
    for (const patch::Operation& operation : std::get<patch::Operations>(patch.body.form))
      add_operation(operation, here, patch.options, paths);
  }
  // With several places, a path that is wrong from one may be there for another.
  if (places.size() == 1) add_paths_read(patch, places.front(), paths);
  return paths;
}

Binding Binding::with_defaults(const engine::Fragment& fragment) {
  Binding binding{fragment};
  for (const config::DeclaredParameter& parameter : fragment.parameters) {
    if (parameter.default_value.exists() && !parameter.is_computed)
      binding.arguments[parameter.name.text()] = parameter.default_value;
  }
  return binding;
}

bool Binding::knows_all_in(const Node& written) const {
  return std::ranges::all_of(patch::parameters_in(written),
                             [&](const Node& name) { return arguments.contains(name.text()); });
}

Node KnownValue::of(const patch::Value& value, const Type* type, yaml::Trail& trail) {
  switch (value.form) {
    case Form::Literal: return as_data(value.node);
    case Form::Map: return of_map(value, type, trail);
    case Form::List: return of_list(value, type, trail);
    case Form::From: return value.parts.empty() ? Node() : of(value.parts.front(), type, trail);
    case Form::Param:
    case Form::Join:
    case Form::Replace: break;
  }
  if (binding_.knows_all_in(value.node)) {
    const patch::Value bound = patch::bind(value, binding_.arguments, arena_);
    if (bound.is_literal() && bound.node.is_set()) return as_data(bound.node);
  }
  check_type_of_unknown(value, type, trail);
  return {};
}

Node KnownValue::of_map(const patch::Value& map, const Type* type, yaml::Trail& trail) {
  if (is_merge_ && patch::says_delete(map.node)) return {};
  std::vector<yaml::MapEntry> known;
  for (std::size_t i = 0; i < map.parts.size(); ++i) {
    const Node& key = map.node.entries()[i].key;
    const patch::Value& part = map.parts[i];
    if (is_merge_ && patch::is_directive(key.text())) continue;
    trail.push_back({.key = key.text()});
    if (const Node value = of(part, schema::field_type(type, key.text()), trail); value.exists()) {
      known.push_back({key, value});
    } else if (!part.is_literal() && refuses_field(type, key.text())) {
      findings_.push_back(unknown_field(trail, *type, key.where()));
    }
    trail.pop_back();
  }
  return yaml::with_entries(arena_, map.node, known);
}

Node KnownValue::of_list(const patch::Value& list, const Type* type, yaml::Trail& trail) {
  const Type* element = type != nullptr && type->shape == schema::Shape::Array ? type->element : nullptr;
  std::vector<Node> known;
  for (const patch::Value& part : list.parts) {
    trail.push_back({.in_list = true, .index = known.size()});
    if (const Node item = of(part, element, trail); item.exists()) known.push_back(item);
    trail.pop_back();
  }
  return yaml::with_items(arena_, list.node, known);
}

/// Gives the literal without what a merge patch deletes, and without its directives.
Node KnownValue::as_data(const Node& literal) const {
  if (!is_merge_) return literal;
  if (!literal.is_set() || patch::says_delete(literal)) return {};
  if (literal.is_list()) {
    std::vector<Node> items;
    for (const Node& item : literal.items()) {
      if (const Node data = as_data(item); data.exists()) items.push_back(data);
    }
    return yaml::with_items(arena_, literal, items);
  }
  if (!literal.is_map() || literal.size == 0) return literal;
  std::vector<yaml::MapEntry> entries;
  for (const auto& [key, value] : literal.entries()) {
    const Node data = patch::is_directive(key.text()) ? Node() : as_data(value);
    if (data.exists()) entries.push_back({key, data});
  }
  return entries.empty() ? Node() : yaml::with_entries(arena_, literal, entries);
}

void KnownValue::check_type_of_unknown(const patch::Value& value, const Type* type, const yaml::Trail& trail) {
  std::string_view declared = value.form == Form::Join ? "string" : "";
  std::string hint = "a $join always gives a string";
  for (const config::DeclaredParameter& parameter : binding_.fragment.parameters) {
    if (value.form != Form::Param || parameter.name.text() != value.node["$param"].text()) continue;
    declared = parameter.declaration["type"].text();
    hint = fmt::format("the parameter {} is declared with `type: {}`", parameter.name.text(), declared);
  }
  const Node sample = sample_of(declared);
  if (type == nullptr || !sample.exists()) return;
  if (const std::optional<schema::Fault> fault = schema::check_shape(*type, sample, true)) {
    findings_.push_back({{Severity::Warning, Code::Validation, value.node.where(),
                          fmt::format("{} {}", yaml::to_string(trail), fault->message), std::move(hint)}});
  }
}

Verdict judge(const TouchedPath& touched, const Binding& binding, const KindSchema& kind, Coverage coverage,
              const schema::Catalog& catalog) {
  if (coverage == Coverage::MetadataOnly && !touched.steps.empty() && touched.steps.front().token.text() != "metadata")
    return {};
  Judge judge(touched, kind, coverage);
  if (judge.go_to_place() && touched.value != nullptr) judge.inspect_value(binding, catalog);
  return std::move(judge).finish();
}

}  // namespace patchset::library

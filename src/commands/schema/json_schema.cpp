#include "patchset/commands/schema/json_schema.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>

#include "patchset/core/config/fields.hpp"
#include "patchset/core/schema/parameter_keywords.hpp"

namespace patchset::commands::editor {
namespace {

using namespace config;
using SchemaJson = nlohmann::ordered_json;

constexpr std::array kDescribedKinds = {
    Field{"PatchSet", Shape::Section, "Patches for Kubernetes manifests, and where to find them.", tables::kPatchSet},
    Field{"Fragment", Shape::Section, "Patches with a name and parameters, which resources and PatchSets use.",
          tables::kFragment},
    Field{"Library", Shape::Section, "Says, as library.yaml, where a repository's fragments and schemas are.",
          tables::kLibrary},
};

SchemaJson schema_of_types(std::vector<std::string> types) { return {{"type", types}}; }

SchemaJson schema_of_list(SchemaJson items) { return {{"type", "array"}, {"items", std::move(items)}}; }

SchemaJson schema_of_map(SchemaJson values) {
  return {{"type", "object"}, {"additionalProperties", std::move(values)}};
}

SchemaJson schema_of_either(SchemaJson one, SchemaJson other) {
  return {{"anyOf", SchemaJson::array({std::move(one), std::move(other)})}};
}

SchemaJson reference_to_parameter() { return {{"$ref", "#/definitions/parameter"}}; }

SchemaJson schema_of_field(const Field& field);

SchemaJson schema_of_section(const Table& table) {
  SchemaJson section = schema_of_map(false);
  for (const Field& field : std::span(table.first, table.size)) {
    const std::string name(field.name);
    if (field.is_required) section["required"].push_back(name);
    section["properties"][name] = schema_of_field(field);
  }
  return section;
}

SchemaJson schema_of_shape(const Field& field) {
  switch (field.shape) {
    // The decoder takes the text of a number, as in `ref: 2`.
    case Shape::Text: return schema_of_types({"string", "number"});
    case Shape::Boolean: return {{"type", "boolean"}};
    case Shape::Choice:
      return {{"type", "string"}, {"enum", std::vector<std::string>(field.choices.begin(), field.choices.end())}};
    case Shape::Texts: return schema_of_list({{"type", "string"}});
    case Shape::TextOrYaml: return schema_of_types({"string", "object", "array"});
    case Shape::OpenMap: return {{"type", "object"}};
    case Shape::Section: return schema_of_section(field.fields);
    case Shape::SectionOfValues: {
      SchemaJson section = schema_of_section(field.fields);
      for (SchemaJson& each : section["properties"]) each["type"].push_back("object");
      return section;
    }
    case Shape::Sections:
      if (field.other_fields.size == 0) return schema_of_list(schema_of_section(field.fields));
      return schema_of_list(schema_of_either(schema_of_section(field.fields), schema_of_section(field.other_fields)));
    case Shape::ListRules:
      return schema_of_map(
          schema_of_either({{"enum", SchemaJson::array({"append", "replace"})}}, schema_of_list({{"type", "string"}})));
    case Shape::Parameters: break;
  }
  return schema_of_map(reference_to_parameter());
}

SchemaJson schema_of_field(const Field& field) {
  SchemaJson described = {{"description", std::string(field.description)}};
  described.update(schema_of_shape(field));
  // A list or map is null while all of its lines are commented out, and the decoder takes that for absent.
  SchemaJson& type = described["type"];
  const bool is_collection =
      type.is_string() && (type.get<std::string>() == "array" || type.get<std::string>() == "object");
  if (is_collection && !field.is_required && field.name != "allow") type = SchemaJson::array({type, "null"});
  return described;
}

SchemaJson schema_of_parameter() {
  SchemaJson keywords = SchemaJson::object();
  for (const std::string_view keyword : schema::kParameterKeywords)
    keywords[std::string(keyword)] = SchemaJson::object();
  keywords["type"]["enum"] = SchemaJson::array({"string", "integer", "number", "boolean", "array", "object"});
  keywords["items"] = reference_to_parameter();
  keywords["additionalProperties"] = schema_of_either({{"type", "boolean"}}, reference_to_parameter());
  keywords["allOf"] = schema_of_list(reference_to_parameter());
  keywords["properties"] = schema_of_map(reference_to_parameter());
  SchemaJson parameter = schema_of_types({"object", "null"});
  parameter["additionalProperties"] = false;
  parameter["properties"] = std::move(keywords);
  return parameter;
}

SchemaJson kind_among(const std::vector<std::string>& kinds) { return {{"type", "string"}, {"enum", kinds}}; }

SchemaJson schema_of_kind(const Field& kind) {
  SchemaJson document = {{"description", std::string(kind.description)}};
  document.update(schema_of_section(kind.fields));
  document["properties"]["kind"].update(kind_among({std::string(kind.name)}));
  return document;
}

SchemaJson schema_of_any_kind() {
  SchemaJson document = {{"description", "A PatchSet, a Fragment or a Library."}, {"type", "object"}};
  document["required"] = SchemaJson::array({"apiVersion", "kind"});
  document["properties"]["apiVersion"] = schema_of_field(tables::kApiVersionField);
  document["properties"]["kind"] = kind_among(described_kinds());
  for (const Field& kind : kDescribedKinds) {
    SchemaJson branch;
    branch["if"]["required"].push_back("kind");
    branch["if"]["properties"]["kind"]["const"] = std::string(kind.name);
    branch["then"] = schema_of_kind(kind);
    document["allOf"].push_back(std::move(branch));
  }
  return document;
}

/// Keeps what is short on one line, since users commit the schema and it would otherwise have thousands.
std::string schema_in_lines(const SchemaJson& value, const std::string& indent) {
  constexpr std::size_t kLongestLine = 200;
  std::string text = value.dump();
  if (!value.is_structured() || text.size() <= kLongestLine) return text;
  text = value.is_object() ? "{" : "[";
  const std::string inner = indent + "  ";
  for (auto each = value.begin(); each != value.end(); ++each) {
    text += (each == value.begin() ? "\n" : ",\n") + inner;
    if (value.is_object()) text += SchemaJson(each.key()).dump() + ": ";
    text += schema_in_lines(*each, inner);
  }
  return text + "\n" + indent + (value.is_object() ? "}" : "]");
}

}  // namespace

std::vector<std::string> described_kinds() {
  std::vector<std::string> names(kDescribedKinds.size());
  std::ranges::transform(kDescribedKinds, names.begin(), &Field::name);
  return names;
}

std::string json_schema(std::string_view kind) {
  const auto* found = std::ranges::find(kDescribedKinds, kind, &Field::name);
  const bool is_any = found == kDescribedKinds.end();
  SchemaJson document = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                         {"title", std::string(is_any ? "patchset" : kind)}};
  document.update(is_any ? schema_of_any_kind() : schema_of_kind(*found));
  if (is_any || kind == "Fragment") document["definitions"]["parameter"] = schema_of_parameter();
  return schema_in_lines(document, "") + "\n";
}

}  // namespace patchset::commands::editor

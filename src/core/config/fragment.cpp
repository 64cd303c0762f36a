#include "patchset/core/config/fragment.hpp"

#include <fmt/format.h>

#include "patchset/core/config/computed.hpp"
#include "patchset/core/config/fields.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/merged.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::config {
namespace {

using yaml::Node;

void check_version(const Node& root) {
  if (root["apiVersion"].text() == "patchset.dev/v1") return;
  throw Error(Code::InvalidFragment, root["apiVersion"].where(),
              fmt::format("this release knows no {} of {}", root["kind"].text(), root["apiVersion"].text()),
              "write patchset.dev/v1, or upgrade patchset");
}

Node fill_in_defaults(const Node& declaration, Node value, yaml::Arena& arena) {
  if (value.is_list() && declaration["items"].is_map()) {
    std::vector<Node> items;
    for (const Node& item : value.items()) items.push_back(fill_in_defaults(declaration["items"], item, arena));
    return yaml::with_items(arena, value, items);
  }
  if (!value.is_map()) return value;
  for (const auto& [key, property] : declaration["properties"].entries()) {
    const Node own = value[key.text()];
    const Node wanted = own.exists() || !property["default"].is_set() ? own : property["default"];
    value = yaml::set(arena, value, key, fill_in_defaults(property, wanted, arena));
  }
  return value;
}

DeclaredParameter decode_parameter(const Node& name, const Node& declaration, yaml::Arena& arena,
                                   Diagnostics& diagnostics) {
  DeclaredParameter parameter{name, declaration["description"].text(), declaration["default"],
                              schema::Parameter(declaration), declaration};
  if (!parameter.default_value.exists()) return parameter;
  patch::check_argument(parameter.default_value);
  const Node known = patch::bind_argument(parameter.default_value, {}, arena, "a default");
  parameter.is_computed = !patch::parameters_in(parameter.default_value).empty();
  if (parameter.is_computed) return parameter;
  parameter.default_value = parameter.with_inner_defaults(known, arena);
  patch::check_argument(parameter.default_value);
  for (Diagnostic& fault : parameter.rules.check(name.text(), parameter.default_value))
    diagnostics.add(std::move(fault));
  return parameter;
}

void reject_sources(const Node& entry) {
  for (const char* field : {"path", "repository", "files", "configMap"}) {
    const yaml::MapEntry* found = entry.find(field);
    if (found == nullptr) continue;
    throw Error(Code::InvalidFragment, found->key.where(),
                fmt::format("an entry of a fragment names no source, so it cannot have {}", field),
                "write the patch itself under `patch`, or make it a fragment and `use` that");
  }
}

Entry decode_known_entry(const Node& node, std::string label) {
  reject_sources(node);
  const bool is_use = node["use"].exists();
  const Section section(node, label, is_use ? std::span<const std::string_view>(kInnerUseFields) : kInnerPatchFields);
  if (section["create"].exists()) return decode_entry(section, label, decode_source(section, label, "patches"));
  if (!is_use && !section["patch"].exists())
    throw Error(Code::InvalidFragment, node.where(), fmt::format("{} has no patch", label),
                "give it `patch`, `create` or `use`");
  return decode_entry(section, label, is_use ? Source(decode_use(section)) : InlineText{section["patch"]});
}

Entry decode_inner_entry(const Node& node, std::string label, const FragmentDocument& fragment, yaml::Arena& arena) {
  Entry entry = decode_known_entry(without_arguments(node, fragment.parameters, arena), std::move(label));
  entry.written = node;
  if (entry.target) entry.target->written = node["target"];
  return entry;
}

}  // namespace

bool DeclaredParameter::takes_null() const {
  const bool has_type = declaration["type"].exists() || declaration["enum"].exists() ||
                        declaration["x-kubernetes-int-or-string"].exists();
  return default_value.exists() || !has_type || declaration["nullable"].text() == "true";
}

Node DeclaredParameter::with_inner_defaults(const Node& value, yaml::Arena& arena) const {
  return fill_in_defaults(declaration, value, arena);
}

FragmentDocument decode_fragment(const Node& written, yaml::Arena& arena, Diagnostics& diagnostics) {
  check_version(written);
  yaml::reject_duplicate_keys(written);
  const Node root = yaml::with_own_keys_winning(written, arena);
  const Section section(root, "a Fragment", kFragmentDocumentFields);
  FragmentDocument fragment{.name = root["metadata"]["name"],
                            .description = section.scalar("description").text(),
                            .deprecated = section.scalar("deprecated").text()};
  if (fragment.name.text().empty())
    throw Error(Code::InvalidFragment, root.where(), "this Fragment has no name", "add metadata.name");
  if (section["deprecated"].kind == yaml::Kind::Bool) {
    throw Error(Code::InvalidFragment, section["deprecated"].where(), "deprecated must be text, not a boolean",
                "say what to use instead, or remove the field");
  }
  if (section.list("patches").empty()) {
    throw Error(Code::InvalidFragment, root.where(),
                fmt::format("the fragment {} has no patches", fragment.name.text()),
                "list at least one entry under `patches`");
  }

  for (const yaml::MapEntry& each : section.map("parameters"))
    fragment.parameters.push_back(decode_parameter(each.key, each.value, arena, diagnostics));
  static_cast<void>(order_computed_defaults(fragment.parameters));
  std::size_t position = 0;
  for (const Node& entry : section.list("patches")) {
    const std::string label = fmt::format("patches[{}] of the fragment {}", position++, fragment.name.text());
    diagnostics.attempt([&] { fragment.patches.push_back(decode_inner_entry(entry, label, fragment, arena)); });
  }
  return fragment;
}

std::vector<Node> decode_library(std::span<const yaml::Document> documents, const std::string& file,
                                 std::string_view field) {
  const std::vector<Node> roots = yaml::roots_of(documents);
  if (roots.size() != 1 || !krm::is_library(krm::Identity::of(roots[0]))) {
    throw Error(Code::InvalidConfig, {.file = file}, "this file must hold one Library, and nothing else",
                "start it with `apiVersion: patchset.dev/v1` and `kind: Library`");
  }
  check_version(roots[0]);
  yaml::reject_duplicate_keys(roots[0]);
  std::vector<Node> paths;
  const Section library(roots[0], "a Library", kLibraryFields);
  for (const Node& entry : library.list(field))
    paths.push_back(Section(entry, "an entry of a Library", kLibraryEntryFields).required("path"));
  for (const Node& entry : library.list("podTemplates")) static_cast<void>(decode_pod_template(entry));
  return paths;
}

std::vector<Node> library_files(std::span<const yaml::Document> documents, const std::string& file,
                                std::string_view field) {
  std::vector<Node> paths = decode_library(documents, file, field);
  const Node own_name{.data = kLibraryFile.data(), .size = kLibraryFile.size(), .kind = yaml::Kind::String};
  for (const yaml::Document& document : documents) {
    if (document.root["podTemplates"].size > 0) paths.push_back(yaml::in_place_of(document.root, own_name));
  }
  return paths;
}

}  // namespace patchset::config

#include "patchset/core/config/entry.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "patchset/base/diag/placed.hpp"
#include "patchset/core/config/fields.hpp"
#include "patchset/core/config/section.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/url.hpp"
#include "patchset/core/yaml/merged.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::config {
namespace {

using yaml::Node;

std::vector<std::string_view> source_fields_in(const Node& entry) {
  std::vector<std::string_view> present;
  for (const std::string_view field : {"patch", "files", "path", "configMap", "fromInput", "use", "create"}) {
    const bool switched_off =
        field == "fromInput" && entry[field].kind == yaml::Kind::Bool && entry[field].text().find_first_of("fF") == 0;
    if (entry[field].is_set() && !switched_off) present.push_back(field);
  }
  return present;
}

BundledFiles decode_files(const Section& entry) {
  BundledFiles bundled;
  for (const Node& item : entry.list("files")) {
    const Section file(item, "an element of files", kFileFields);
    const std::string_view origin = file.required("origin").text();
    if (!file.scalar("text").exists())
      throw Error(Code::InvalidConfig, item.where(), fmt::format("the file {} has no text", origin), "add `text`");
    bundled.files.push_back({origin, file["text"].text()});
  }
  return bundled;
}

template <typename Local>
Source url_or(std::string_view path) {
  const source::Address address = source::split_address(path);
  switch (address.kind) {
    case source::Address::Kind::Git: return GitUrl{address.url, address.ref, address.path};
    case source::Address::Kind::Download: return Download{address.url};
    case source::Address::Kind::Local: break;
  }
  return Local{std::string(path)};
}

Source decode_path(const Section& entry) {
  const Node path = entry.required("path");
  if (entry["repository"].exists()) return RepositoryPath{std::string(path.text())};
  return placed_at(path, [&] { return url_or<LocalPath>(path.text()); });
}

ConfigMapKeys decode_config_map_keys(const Node& node) {
  const Section section(node, "configMap", kConfigMapFields);
  return {section.required("name").text(), section.scalar("namespace").text(), section.scalar("key")};
}

patch::ListRule decode_list_rule(const yaml::MapEntry& entry) {
  patch::ListRule rule{path::Path::parse(entry.key)};
  const Node& how = entry.value;
  const bool names_keys = !how.items().empty() && std::ranges::all_of(how.items(), &Node::is_string);
  if (!names_keys && how.text() != "append" && how.text() != "replace") {
    throw Error(Code::InvalidConfig, how.where(),
                fmt::format("lists cannot merge {} by {}", entry.key.text(),
                            how.text().empty() ? describe(how.kind) : how.text()),
                "write append, replace, or the key fields in brackets, as in [name]");
  }
  rule.merge = names_keys               ? patch::ListMerge::Keyed
               : how.text() == "append" ? patch::ListMerge::Append
                                        : patch::ListMerge::Atomic;
  for (const Node& key : how.items()) rule.keys.push_back(key.text());
  return rule;
}

match::BoundPattern decode_bound_pattern(const Node& node) {
  const Section section(node, "a pattern of allow or deny", kBoundFields);
  const auto glob = [&](std::string_view part) {
    const Node value = section.scalar(part);
    if (part == "namespace" && value.exists() && value.text().empty()) return match::Pattern::exact(krm::kNoNamespace);
    return value.exists() ? match::Pattern::glob(value.text()) : match::Pattern();
  };
  if (section["group"].text().find('/') != std::string_view::npos) {
    throw Error(Code::InvalidConfig, section["group"].where(), "a group has no /, so this pattern matches nothing",
                "give the version a field of its own");
  }
  if (section["kind"].text().find('.') != std::string_view::npos) {
    throw Error(Code::InvalidConfig, section["kind"].where(), "a kind has no dot, so this pattern matches nothing",
                "allow and deny take globs: write * for any characters");
  }
  if (section["namespace"].text().find_first_of(".|?") != std::string_view::npos) {
    throw Error(
        Code::InvalidConfig, section["namespace"].where(),
        "a namespace has no dot, | or ?, so this pattern matches nothing",
        "allow and deny take globs: write * for any characters, and give each alternative a pattern of its own");
  }
  match::BoundPattern pattern{{glob("group"), glob("version"), glob("kind"), glob("name"), glob("namespace")}};
  if (!node["fields"].exists()) return pattern;
  if (section.list("fields").empty()) {
    throw Error(Code::InvalidConfig, node["fields"].where(), "fields names no path",
                "list paths such as /spec/replicas, or remove it to speak of whole resources");
  }
  pattern.fields = path::Path::parse_all(section["fields"], "fields");
  return pattern;
}

/// The fragment's own entries say where and how each patch applies.
void check_use(const Section& section) {
  if (section["at"].exists()) {
    throw Error(Code::InvalidConfig, section["at"].where(), "at does not go with use",
                "write it on the fragment's own entries; a target narrows a use");
  }
  for (const auto& [option, value] : section["options"].entries()) {
    if (option.text() == "onNoMatch" || option.text() == "ifExists") continue;
    throw Error(Code::InvalidConfig, option.where(), fmt::format("the option {} does not go with use", option.text()),
                "write it in the fragment, or on the entry of `fragments` that loads it");
  }
}

NewResource decode_new_resource(const Section& entry) {
  const Node resource = entry["create"];
  if (resource.is_map()) return {resource};
  throw Error(Code::InvalidConfig, resource.where(),
              fmt::format("create must be a map, not {}", describe(resource.kind)),
              resource.is_list() ? "give each resource an entry of its own"
                                 : "write the resource itself below it, as YAML and without `|`");
}

void check_creation(const Section& section) {
  if (section["mode"].exists()) {
    throw Error(Code::InvalidConfig, section["mode"].where(), "mode does not go with create",
                "remove it; with `options: {ifExists: keep}`, the resource is created once and then left alone");
  }
  if (section["at"].exists()) {
    throw Error(Code::InvalidConfig, section["at"].where(), "at does not go with create",
                "select the resources with a target, and read from them with $from");
  }
  for (const auto& [option, value] : section["options"].entries()) {
    if (option.text() == "ifExists" || option.text() == "onNoMatch" || option.text() == "unlessSet") continue;
    throw Error(Code::InvalidConfig, option.where(),
                fmt::format("the option {} does not go with create", option.text()),
                "remove it; create takes ifExists, onNoMatch and unlessSet");
  }
}

}  // namespace

Node source_field(const Node& entry) {
  const std::vector<std::string_view> present = source_fields_in(entry);
  return present.empty() ? entry : entry[present.front()];
}

Source decode_patch_file(std::string_view argument) { return url_or<PatchFileArgument>(argument); }

FragmentUse decode_use(const Section& entry) {
  if (entry["use"].is_list()) {
    throw Error(Code::InvalidConfig, entry["use"].where(), "use must be text, not a list",
                "give each fragment an entry of its own");
  }
  const Node name = entry.required("use");
  static_cast<void>(entry.map("with"));
  return {name, entry["with"]};
}

Source decode_source(const Section& entry, std::string_view label, std::string_view list) {
  const bool from_input = entry.boolean("fromInput").value_or(false);
  const std::vector<std::string_view> present = source_fields_in(entry.node());
  if (present.empty() && entry["repository"].exists() && list != "patches") return LibraryList{list};
  if (present.empty()) {
    throw Error(Code::InvalidConfig, entry.node().where(), fmt::format("{} has no source", label),
                list == "patches" ? "give it one of path, patch, use, create, files and configMap"
                                  : "give it one of path, patch, files and configMap");
  }
  if (present.size() > 1) {
    throw Error(Code::InvalidConfig, entry[present[1]].where(),
                fmt::format("{} has both {} and {}", label, present[0], present[1]),
                "give each source an entry of its own");
  }
  if (from_input) return InputSchemas{};
  if (present[0] == "use") return decode_use(entry);
  if (present[0] == "create") return decode_new_resource(entry);
  const bool is_yaml = entry["patch"].is_collection() && list != "data";
  if (is_yaml && entry["patch"].size == 0) {
    throw Error(Code::InvalidPatch, entry["patch"].where(), fmt::format("the patch of {} is empty", label),
                "remove the entry");
  }
  if (present[0] == "patch") return InlineText{is_yaml ? entry["patch"] : entry.required("patch")};
  if (present[0] == "files") return decode_files(entry);
  if (present[0] == "path") return decode_path(entry);
  return decode_config_map_keys(entry["configMap"]);
}

patch::Options decode_options(const Node& node) {
  if (!node.is_set()) return {};
  const Section section(node, "options", kOptionFields);
  patch::Options options{.allow_name_change = section.boolean("allowNameChange"),
                         .allow_kind_change = section.boolean("allowKindChange"),
                         .on_no_match = section.choice<patch::OnNoMatch>("onNoMatch", {"error", "warn", "ignore"}),
                         .list_order = section.choice<patch::ListOrder>("listOrder", {"patch", "resource"}),
                         .overwrite = section.boolean("overwrite"),
                         .create_parents = section.boolean("createParents"),
                         .allow_missing = section.boolean("allowMissing"),
                         .if_exists = section.choice<patch::IfExists>("ifExists", {"error", "keep"})};
  if (const Node lists = section["lists"]; lists.exists() && !lists.is_map()) {
    throw Error(Code::InvalidConfig, lists.where(), fmt::format("lists must be a map, not {}", describe(lists.kind)),
                "write it like {/spec/syncWindows: append}");
  }
  for (const yaml::MapEntry& entry : section["lists"].entries()) options.lists.push_back(decode_list_rule(entry));
  if (section["unlessSet"].exists()) {
    std::vector<path::Path>& paths = options.unless_set.emplace();
    for (const Node& text : section.list("unlessSet")) paths.push_back(path::Path::parse(text));
  }
  return options;
}

patch::Options document_options(const Node& document, yaml::Arena& arena) {
  const Node annotation = krm::annotations(document)[krm::kOptions];
  if (!annotation.is_string()) return decode_options(annotation);
  SourceText& text = arena.add_source("", std::string(annotation.text()));
  text.set_relabel([annotation](std::size_t /*offset*/, Location& where) { where = annotation.where(); });
  const yaml::Stream stream = yaml::parse(text, arena);
  if (stream.documents.empty()) return {};
  if (stream.documents.size() > 1)
    throw Error(Code::InvalidConfig, annotation.where(), "patchset.dev/options must be one YAML map", "remove the ---");
  yaml::reject_duplicate_keys(stream.documents[0].root);
  return decode_options(yaml::with_own_keys_winning(stream.documents[0].root, arena));
}

match::Bounds decode_bounds(const Section& owner) {
  if (owner.node()["allow"].is_null()) {
    throw Error(Code::InvalidConfig, owner.node()["allow"].where(), "allow has no value",
                "remove it to allow everything, or write [] to allow nothing");
  }
  match::Bounds bounds{.has_allow = owner["allow"].exists(), .written = owner.node()};
  for (const Node& pattern : owner.list("allow")) bounds.allow.push_back(decode_bound_pattern(pattern));
  for (const Node& pattern : owner.list("deny")) bounds.deny.push_back(decode_bound_pattern(pattern));
  return bounds;
}

match::Bounds decode_allow_create(const Section& repository) {
  match::Bounds bounds{.has_allow = true, .written = repository.node()};
  for (const Node& pattern : repository.list("allowCreate")) bounds.allow.push_back(decode_bound_pattern(pattern));
  return bounds;
}

path::PodTemplate decode_pod_template(const Node& node) {
  const Section section(node, "an entry of podTemplates", kPodTemplateFields);
  path::PodTemplate declared{.kind = section.required("kind").text(), .written = node};
  if (section.scalar("group").exists()) declared.group = section["group"].text();
  for (const auto& [field, foreign] : {std::pair("group", "/*|"), {"kind", "/*|."}}) {
    if (section[field].text().find_first_of(foreign) == std::string_view::npos) continue;
    throw Error(Code::InvalidConfig, section[field].where(),
                fmt::format("no {} is called {}", field, section[field].text()),
                "name one group and one kind, without a version or a pattern");
  }
  if (!section["paths"].exists()) {
    throw Error(Code::InvalidConfig, node.where(), "an entry of podTemplates has no paths",
                "list the maps that have spec.containers, as in paths: [/spec/worker/template]");
  }
  declared.paths = path::Path::parse_all(section["paths"], "paths");
  for (path::Path& each : declared.paths) {
    if (each.starts_in_pod()) {
      throw Error(Code::InvalidPath, each.written.where(), "a path of podTemplates cannot start in a pod",
                  "start it with a slash, as in /spec/worker/template");
    }
    // The resource may lie inside another, as in an OpenShift Template.
    each.start = path::Start::Here;
  }
  return declared;
}

match::Selector decode_target(const Section& section) {
  for (const std::string_view field : kTargetFields) static_cast<void>(section.scalar(field));
  return match::Selector::of_target(section.node());
}

Entry decode_entry(const Section& section, std::string label, Source source) {
  Entry entry{.label = std::move(label),
              .name = section.scalar("name").text(),
              .mode = section.choice<Mode>("mode", {"ApplyOnce", "ApplyAlways"}),
              .source = std::move(source),
              .options = decode_options(section["options"]),
              .bounds = decode_bounds(section),
              .written = section.node()};
  if (section["target"].exists()) entry.target = decode_target(Section(section["target"], "a target", kTargetFields));
  if (section.node()["at"].exists()) entry.options.at = path::Path::parse_all(section.node()["at"], "at");
  if (std::holds_alternative<NewResource>(entry.source)) check_creation(section);
  if (std::holds_alternative<FragmentUse>(entry.source)) {
    check_use(section);
  } else if (section["with"].exists()) {
    throw Error(Code::InvalidConfig, section["with"].where(), "with goes with use", "only a fragment takes arguments");
  }
  return entry;
}

}  // namespace patchset::config

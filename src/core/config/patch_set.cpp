#include "patchset/core/config/patch_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "patchset/base/text/suggest.hpp"
#include "patchset/core/config/fields.hpp"
#include "patchset/core/config/section.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/krm/resource_list.hpp"
#include "patchset/core/yaml/merged.hpp"

namespace patchset::config {
namespace {

using yaml::Node;

void check_directory(const Section& repository) {
  for (const char* field : {"url", "ref", "pin"}) {
    if (!repository[field].exists()) continue;
    throw Error(Code::InvalidConfig, repository[field].where(), fmt::format("{} does not go with directory", field),
                "a directory is read as it is on disk; remove one of the two");
  }
}

Repository decode_repository(const Node& node) {
  const Section section(node, "a repository", kRepositoryFields);
  Repository repository{.name = section.required("name").text(),
                        .url = section.scalar("url").text(),
                        .directory = section.scalar("directory").text(),
                        .ref = section.scalar("ref").text(),
                        .bounds = decode_bounds(section),
                        .may_create = decode_allow_create(section),
                        .written = node};
  if (!repository.directory.empty()) check_directory(section);
  // kustomize turns 1.10 into 1.1 and 2.0 into 2 before we see them, and those may well be other tags.
  const Node ref = section["ref"];
  if (ref.text().ends_with("T00:00:00Z") || (ref.exists() && !ref.is_string() && ref.where().line == 0)) {
    throw Error(Code::InvalidConfig, ref.where(),
                fmt::format("the ref {} was not quoted, so it may not have arrived as it was written", ref.text()),
                "quote it");
  }
  if (!section["pin"].exists()) return repository;
  const Section pin(section["pin"], "a pin", kPinFields);
  repository.pinned_ref = pin.scalar("ref").text();
  repository.commit = pin.required("commit").text();
  return repository;
}

std::size_t find_repository(const Node& name, const Source& source, const std::vector<Repository>& repositories) {
  const auto found = std::ranges::find(repositories, name.text(), &Repository::name);
  if (found == repositories.end()) {
    std::vector<std::string_view> names(repositories.size());
    std::ranges::transform(repositories, names.begin(), &Repository::name);
    throw Error(
        Code::InvalidConfig, name.where(), fmt::format("there is no repository named {}", name.text()),
        names.empty() ? "declare it under `repositories`" : suggest(name.text(), names, "the repositories are"));
  }
  const bool is_path = std::holds_alternative<RepositoryPath>(source) || std::holds_alternative<LibraryList>(source);
  if (!is_path && !std::holds_alternative<BundledFiles>(source)) {
    throw Error(Code::InvalidConfig, name.where(), "repository goes with path",
                "name a file, directory or glob inside the repository");
  }
  if (is_path && found->url.empty() && found->directory.empty()) {
    throw Error(Code::InvalidConfig, found->written.where(), fmt::format("the repository {} has no url", found->name),
                "add `url`, or `directory` for one in this checkout");
  }
  return found - repositories.begin();
}

Entry decode_listed_entry(const Node& node, const std::string& label, std::string_view list,
                          std::span<const std::string_view> fields, const PatchSet& patch_set) {
  const Section section(node, label, fields);
  Entry entry = decode_entry(section, label, decode_source(section, label, list));
  if (const Node name = section.scalar("repository"); name.exists())
    entry.repository = find_repository(name, entry.source, patch_set.repositories);
  return entry;
}

void check_names(const PatchSet& patch_set, Diagnostics& diagnostics) {
  std::unordered_set<std::string_view> repositories;
  for (const Repository& each : patch_set.repositories) {
    if (repositories.insert(each.name).second) continue;
    diagnostics.error(Code::InvalidConfig, each.written["name"].where(),
                      fmt::format("two repositories are named {}", each.name), "rename one");
  }
  std::unordered_set<std::string_view> entries;
  for (const Entry& entry : patch_set.patches) {
    if (!entry.mode) continue;
    if (entry.name.empty() || entry.name.starts_with("use:")) {
      diagnostics.error(Code::InvalidConfig, entry.written.where(),
                        fmt::format("{} has a mode, so it needs a name", entry.label),
                        "the record on each resource goes by it; add a name that is unique, does not start with use: "
                        "and will not change");
    } else if (!entries.insert(entry.name).second) {
      diagnostics.error(Code::InvalidConfig, entry.written["name"].where(),
                        fmt::format("two entries with a mode have the name {}", entry.name), "give each a unique name");
    }
  }
}

void decode_patch_set(const Node& root, PatchSet& patch_set, Diagnostics& diagnostics) {
  // Unknown fields are reported apart, so that one stray field does not hide the faults in the others.
  report_unknown_fields(root, "the PatchSet", kPatchSetFields, diagnostics);
  std::vector<std::string_view> present;
  for (const yaml::MapEntry& entry : root.entries()) present.push_back(entry.key.text());
  const Section section(root, "the PatchSet", present);
  diagnostics.attempt([&] { patch_set.strict = section.boolean("strict"); });
  for (const Node& item : section.list("repositories")) {
    if (diagnostics.attempt([&] { patch_set.repositories.push_back(decode_repository(item)); })) continue;
    patch_set.repositories.push_back({.name = item["name"].text(), .url = "(faulty)", .written = item});
  }
  for (const Node& item : section.list("podTemplates"))
    diagnostics.attempt([&] { patch_set.pod_templates.push_back(decode_pod_template(item)); });
  const auto decode_entries = [&](std::string_view field, std::span<const std::string_view> fields,
                                  std::vector<Entry>& entries) {
    std::size_t position = 0;
    for (const Node& item : section.list(field)) {
      diagnostics.attempt([&] {
        entries.push_back(
            decode_listed_entry(item, fmt::format("{}[{}]", field, position++), field, fields, patch_set));
      });
    }
  };
  decode_entries("schemas", kSchemaFields, patch_set.schemas);
  decode_entries("fragments", kFragmentFields, patch_set.fragments);
  decode_entries("patches", kPatchFields, patch_set.patches);
  check_names(patch_set, diagnostics);
}

void decode_config_map(const Node& root, PatchSet& patch_set) {
  const Node data = root["data"];
  if (!data.is_set() || data.size == 0) {
    throw Error(Code::InvalidConfig, root.where(), "the ConfigMap that serves as the config has no data",
                "give it path or patch, as in `-- path=patch.yaml`");
  }
  const Section section(data, "the config's data", kDataFields);
  Entry entry{.label = "patch", .source = decode_source(section, "the config's data", "data"), .written = data};
  if (std::ranges::any_of(kTargetFields, [&](std::string_view field) { return section[field].exists(); })) {
    entry.target = decode_target(section);
  }
  patch_set.patches.push_back(std::move(entry));
  patch_set.strict = section.choice<bool>("strict", {"false", "true"});
}

std::size_t find_config(const yaml::Stream& stream) {
  std::vector<std::size_t> filled;
  std::vector<std::size_t> patch_sets;
  for (std::size_t i = 0; i < stream.documents.size(); ++i) {
    if (stream.documents[i].root.is_set()) filled.push_back(i);
    if (krm::is_patch_set(stream.documents[i].root)) patch_sets.push_back(i);
  }
  const std::vector<std::size_t>& candidates = patch_sets.empty() ? filled : patch_sets;
  if (candidates.empty())
    throw Error(Code::InvalidConfig, {.file = stream.source->name()}, "this config file is empty",
                "it should hold a PatchSet");
  if (patch_sets.size() > 1 || (patch_sets.empty() && filled.size() > 1)) {
    throw Error(Code::InvalidConfig, stream.documents[candidates[1]].root.where(),
                "a config file must hold one PatchSet, and this is a second document",
                "give each PatchSet a file of its own, or pass a file of patches with --patch-file");
  }
  return candidates[0];
}

}  // namespace

std::vector<const Entry*> PatchSet::all_entries() const {
  std::vector<const Entry*> entries;
  for (const auto* list : {&schemas, &fragments, &patches}) {
    for (const Entry& entry : *list) entries.push_back(&entry);
  }
  return entries;
}

PatchSet decode(const Node& written, Diagnostics& diagnostics, const std::shared_ptr<yaml::Arena>& memory) {
  const krm::Identity id = krm::Identity::of(written);
  const std::vector<std::string_view> earlier = krm::split_list(krm::annotations(written)[krm::kPreviousNames].text());
  PatchSet patch_set{.name = earlier.empty() ? id.name : earlier.front(), .written = written, .memory = memory};
  diagnostics.belong_to(std::string(patch_set.name));
  diagnostics.attempt([&] {
    yaml::reject_duplicate_keys(written);
    const Node root = yaml::with_own_keys_winning(written, *memory);
    if (krm::is_config_map(id)) return decode_config_map(root, patch_set);
    if (!krm::is_patch_set(root) || (id.group() == krm::kOwnGroup && id.version() != "v1")) {
      throw Error(
          Code::InvalidConfig, root.where(),
          fmt::format(
              "the config must be a patchset.dev/v1 PatchSet or a v1 ConfigMap, not {}",
              id.kind.empty() ? std::string("a document without kind") : fmt::format("{} {}", id.api_version, id.kind)),
          "start it with `apiVersion: patchset.dev/v1` and `kind: PatchSet`; a file of patches goes with --patch-file");
    }
    decode_patch_set(root, patch_set, diagnostics);
  });
  return patch_set;
}

void check_pins(const PatchSet& patch_set, Diagnostics& diagnostics) {
  for (const Repository& each : patch_set.repositories) {
    const std::string_view pinned = each.pinned_ref.empty() ? "HEAD" : each.pinned_ref;
    if (each.commit.empty() || pinned == each.ref_or_head()) continue;
    diagnostics.error(
        Code::NotPinned, each.written["pin"].where(),
        fmt::format("the repository {} is pinned for {}, but its ref is {}", each.name, pinned, each.ref_or_head()),
        "run `patchset update -c FILE` to move the pin");
  }
}

ConfigFile parse_config_file(std::string name, std::string bytes, Author author, Diagnostics& diagnostics) {
  const auto arena = std::make_shared<yaml::Arena>();
  SourceText& text = arena->add_source(std::move(name), std::move(bytes));
  ConfigFile file{.stream = yaml::parse(text, *arena)};
  file.document = find_config(file.stream);
  const yaml::Node& root = file.stream.documents[file.document].root;
  if (author == Author::Caller) krm::relabel_config(text, root);
  file.patch_set = decode(root, diagnostics, arena);
  return file;
}

}  // namespace patchset::config

#include "reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string_view>

#include "patchset/base/diag/redact.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/config/entry.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/secret/patches.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/engine/plan/roles.hpp"

namespace patchset::engine {
namespace {

/// Gives the position of the one ConfigMap that has, or once had, the name. Throws Error at `written`.
std::size_t find_config_map(std::span<const yaml::Node> items, std::span<const krm::Role> roles,
                            const krm::Scopes& scopes, const config::ConfigMapKeys& wanted, const yaml::Node& written) {
  const auto is_wanted = [&](const krm::Name& each) {
    return each.name == wanted.name && (wanted.ns.empty() || each.ns == wanted.ns);
  };
  std::vector<std::size_t> found;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (krm::is_tooling(roles[i]) || !krm::is_config_map(krm::Identity::of(items[i]))) continue;
    const krm::Resource config_map = krm::Resource::of(items[i], scopes);
    names.push_back(config_map.history.empty() ? config_map.name.name : config_map.history.front().name);
    if (config_map.any_name(is_wanted)) found.push_back(i);
  }
  if (found.size() == 1) return found[0];

  if (found.size() > 1) {
    const auto name = [&](std::size_t i) { return to_string(krm::Identity::of(items[found[i]]).ref()); };
    throw Error(Code::AmbiguousMatch, written.where(),
                fmt::format("several ConfigMaps are named {}: {} and {}", wanted.name, name(0), name(1)),
                "add `namespace`, or use the name that only one of them has");
  }
  std::string hint = suggest(wanted.name, names, "its ConfigMaps are");
  if (names.empty()) hint = "list it among the resources, or generate it with configMapGenerator";
  if (std::ranges::find(names, wanted.name) != names.end()) hint = "there is one in another namespace";
  throw Error(Code::SourceNotFound, written.where(),
              fmt::format("the input has no ConfigMap named {}{}", wanted.name,
                          wanted.ns.empty() ? "" : fmt::format(" in the namespace {}", wanted.ns)),
              hint);
}

/// Gives the text of the wanted key, or of every key. Throws Error at `written`.
std::map<std::string_view, std::string_view> chosen_keys(const yaml::Node& config_map,
                                                         const config::ConfigMapKeys& wanted,
                                                         const yaml::Node& written) {
  const auto is_chosen = [&](const yaml::Node& key) { return !wanted.key.exists() || key.text() == wanted.key.text(); };
  for (const auto& [key, value] : config_map["binaryData"].entries()) {
    if (!is_chosen(key)) continue;
    throw Error(Code::SourceNotFound, written.where(),
                fmt::format("the ConfigMap {} holds {} as binaryData", wanted.name, key.text()),
                "save that file as UTF-8");
  }

  std::map<std::string_view, std::string_view> chosen;
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : config_map["data"].entries()) {
    keys.push_back(key.text());
    if (!is_chosen(key)) continue;
    if (value.is_collection()) {
      throw Error(Code::SourceNotFound, value.where(),
                  fmt::format("the key {} of the ConfigMap {} is not text", key.text(), wanted.name),
                  "write `|` after the key");
    }
    chosen[key.text()] = value.text();
  }
  if (!chosen.empty()) return chosen;

  if (!wanted.key.exists()) {
    throw Error(Code::SourceNotFound, written.where(), fmt::format("the ConfigMap {} has no data", wanted.name),
                "give it a key for each file");
  }
  std::ranges::sort(keys);
  throw Error(Code::SourceNotFound, wanted.key.where(),
              fmt::format("the ConfigMap {} has no key {}", wanted.name, wanted.key.text()),
              suggest("", keys, "its keys are"));
}

using yaml::Node;

/// A patch that is applied `at` a Secret's data has nothing in its own text to show that its values are secret.
bool aims_at_secret(const config::Entry& entry) {
  const std::string_view kind = entry.target ? std::string_view(entry.target->identity.kind.text()) : "";
  return std::ranges::any_of(entry.options.at,
                             [&](const path::Path& at) { return secret::is_aimed_at_data(kind, at.text()); });
}

/// The lines of a `|` block are lines of the file that holds it, so places can point there.
void point_into_block(const Node& block, Location& where) {
  if (block.style != yaml::Style::Literal || block.has(yaml::kAlias)) return;
  const Location header = block.where();
  if (header.line == 0) return;
  const yaml::Lines lines(block.source->text());
  std::size_t first = lines.next_line(block.begin);
  while (first < block.end && (lines.at(first) == ' ' || yaml::is_break(lines.at(first)))) ++first;
  where.file = header.file;
  where.line += header.line;
  where.column += lines.column(first);
}

const std::string* local_path(const config::Source& source) {
  if (const auto* local = std::get_if<config::LocalPath>(&source)) return &local->path;
  const auto* argument = std::get_if<config::PatchFileArgument>(&source);
  return argument != nullptr ? &argument->path : nullptr;
}

}  // namespace

Documents parse_inline(const config::Entry& entry, Plan& plan) {
  const Node& text = std::get<config::InlineText>(entry.source).text;
  if (text.is_collection()) return {{.root = text}};
  const std::string& label = entry.label;
  const std::string_view trimmed = text.text().substr(0, text.text().find_last_not_of(" \t\r\n") + 1);
  if (trimmed.empty())
    throw Error(Code::InvalidPatch, text.where(), fmt::format("the patch of {} is empty", label), "remove the entry");
  SourceText& source = plan.arena.add_source(label, std::string(trimmed));
  source.set_relabel([text, is_secret = aims_at_secret(entry)](std::size_t /*offset*/, Location& where) {
    point_into_block(text, where);
    if (is_secret) where.excerpt.clear();
  });
  if (const auto origin = plan.git_origins.find(text.source); origin != plan.git_origins.end())
    plan.git_origins[&source] = origin->second;
  return yaml::parse(source, plan.arena).documents;
}

Reader::Reader(Plan& plan, source::Sources& sources)
    : plan_(plan), fetcher_(plan.patch_set, plan.settings, sources, plan.diagnostics), input_files_(*plan.input) {
  if (input_files_.sent_by_caller())
    config_directory_ = find_config_directory(*plan.input, input_files_, plan.patch_set.written);
  fetcher_.prefetch();
}

std::vector<Documents> Reader::read(const config::Entry& entry, krm::Role role) {
  Files files;
  plan_.diagnostics.attempt([&] {
    if (std::holds_alternative<config::InlineText>(entry.source)) {
      files = {parse_inline(entry, plan_)};
    } else if (const auto* bundled = std::get_if<config::BundledFiles>(&entry.source)) {
      files = read_bundled(entry, *bundled);
    } else if (const auto* config_map = std::get_if<config::ConfigMapKeys>(&entry.source)) {
      files = read_config_map(entry, *config_map);
    } else if (std::holds_alternative<config::InputSchemas>(entry.source)) {
      files = read_input_schemas();
    } else if (std::optional<Files> sent = read_sent_files(entry)) {
      files = std::move(*sent);
    } else {
      files = read_fetched(entry, role);
    }
  });
  return files;
}

void Reader::parse_into(const config::Entry& entry, SourceText& text, Files& files) {
  if (aims_at_secret(entry)) text.set_relabel([](std::size_t /*offset*/, Location& where) { where.excerpt.clear(); });
  plan_.diagnostics.attempt([&] { files.push_back(yaml::parse(text, plan_.arena).documents); });
}

Reader::Files Reader::read_bundled(const config::Entry& entry, const config::BundledFiles& bundled) {
  Files files;
  for (const auto& [origin, text] : bundled.files)
    parse_into(entry, plan_.arena.add_source(std::string(origin), std::string(text)), files);
  return files;
}

Reader::Files Reader::read_config_map(const config::Entry& entry, const config::ConfigMapKeys& wanted) {
  if (!roles_) roles_ = assign_roles(*plan_.input, input_files_, plan_);
  const Node written = config::source_field(entry.written);
  const std::size_t position = find_config_map(plan_.input->items(), *roles_, plan_.scopes(), wanted, written);
  plan_.patch_holders.push_back(position);
  Files files;
  for (const auto& [key, text] : chosen_keys(plan_.input->items()[position], wanted, written))
    parse_into(entry, plan_.arena.add_source(fmt::format("ConfigMap/{}/{}", wanted.name, key), std::string(text)),
               files);
  return files;
}

Reader::Files Reader::read_input_schemas() const {
  Files files;
  for (const Node& item : plan_.input->items()) {
    if (item["kind"].text() == "CustomResourceDefinition") files.push_back({{.root = item}});
  }
  return files;
}

Documents Reader::documents_of(const FileIndex::File& file) const {
  Documents documents;
  for (const std::size_t position : file.items)
    documents.push_back({.root = plan_.input->items()[position], .marked = true});
  return documents;
}

/// Gives the names that the entry's files would have among those that a caller sent.
std::optional<Reader::Names> Reader::sent_names(const config::Entry& entry) const {
  if (const std::string* path = local_path(entry.source)) return Names{input_files_.name_of(config_directory_, *path)};
  const config::Repository* repository = plan_.patch_set.repository_of(entry);
  if (repository == nullptr || repository->directory.empty() || fetcher_.override_of(*repository) != nullptr)
    return std::nullopt;

  const auto inside = [&](std::string_view path) {
    return source::normalise(path) ? input_files_.name_of(config_directory_ / repository->directory, path) : "";
  };
  if (const auto* path = std::get_if<config::RepositoryPath>(&entry.source)) return Names{inside(path->path)};
  const FileIndex::File* library = input_files_.find(inside(config::kLibraryFile));
  if (library == nullptr) return std::nullopt;
  Names names;
  const std::string_view field = std::get<config::LibraryList>(entry.source).field;
  for (const Node& path : config::library_files(documents_of(*library), library->name, field))
    names.push_back(inside(path.text()));
  return names;
}

/// `fn run` and kpt send a package's files as items, a container's only way to them. This gives nothing unless they
/// sent all that the entry names.
std::optional<Reader::Files> Reader::read_sent_files(const config::Entry& entry) {
  const std::optional<Names> names = input_files_.sent_by_caller() ? sent_names(entry) : std::nullopt;
  if (!names) return std::nullopt;
  Files files;
  std::set<const FileIndex::File*> seen;
  for (const std::string& name : *names) {
    const std::vector<const FileIndex::File*> selected = input_files_.select(name);
    if (selected.empty()) return std::nullopt;
    for (const FileIndex::File* file : selected) {
      if (seen.insert(file).second) files.push_back(documents_of(*file));
    }
  }
  const bool names_only_files =
      std::ranges::all_of(*names, [&](const std::string& name) { return input_files_.find(name) != nullptr; });
  if (!names_only_files && has_more_on_disk(entry, seen)) return std::nullopt;
  return files;
}

/// A caller does not send what a `.krmignore` lists, which is how a JSON patch gets past it.
bool Reader::has_more_on_disk(const config::Entry& entry, const std::set<const FileIndex::File*>& sent) {
  FetchedFiles on_disk;
  Diagnostics out_of_sight;
  out_of_sight.attempt([&] { on_disk = fetcher_.fetch(entry, config_directory_); });
  const auto is_on_disk = [&](const FileIndex::File* file) {
    return std::ranges::any_of(on_disk.files,
                               [&](const source::File& each) { return each.path.ends_with("/" + file->name); });
  };
  return on_disk.files.size() > sent.size() && std::ranges::all_of(sent, is_on_disk);
}

Reader::Files Reader::read_fetched(const config::Entry& entry, krm::Role role) {
  FetchedFiles fetched = fetcher_.fetch(entry, config_directory_);
  Files files;
  for (source::File& file : fetched.files) {
    SourceText& text = plan_.arena.add_source(std::move(file.origin), std::move(file.bytes));
    if (!fetched.commit.empty()) {
      plan_.git_origins[&text] = {fetched.repository, fetched.commit, file.path};
    } else if (!file.path.empty()) {
      plan_.local_files.emplace(file.path, role);
    }
    parse_into(entry, text, files);
  }
  return files;
}

}  // namespace patchset::engine

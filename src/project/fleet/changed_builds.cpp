#include "patchset/project/fleet/changed_builds.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <variant>
#include <vector>

#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/fleet/changed_files.hpp"
#include "patchset/project/fleet/consumers.hpp"

namespace patchset::fleet {
namespace {

namespace fs = std::filesystem;

/// Follows absolute paths as the system does, and tells whether they meet a changed one. As a tree, it has the files
/// on disk and those that were deleted, so that a glob finds both.
class ChangeFinder final : public source::Tree {
 public:
  explicit ChangeFinder(const std::set<std::string>& changed) : changed_(changed) {}

  /// What is missing may have been a directory, so whatever has changed below it counts.
  [[nodiscard]] bool in_file(const fs::path& path) const {
    const Way way = follow(path);
    return way.meets_change || has_changes_below(way.end);
  }

  /// Whether the directory is another one than it was, whatever has become of the files in it.
  [[nodiscard]] bool on_way_to(const fs::path& directory) const { return follow(directory).meets_change; }

  [[nodiscard]] bool in_directory(const fs::path& directory) const {
    bool is_changed = in_file(directory);
    const auto visit = [&](const os::DirectoryEntry& entry) {
      is_changed = is_changed || (entry.is_symlink && in_file(entry.path));
      return !is_changed;
    };
    if (!is_changed) os::walk(directory, visit, [](const fs::path&, const std::error_code&) {});
    return is_changed;
  }

  /// The path is that of an entry, and names a file, a directory's manifests or a glob.
  [[nodiscard]] bool in_source(const fs::path& start, std::string_view path) {
    start_ = start;
    has_listed_change_ = false;
    std::vector<std::string> files;
    if (!Diagnostics().attempt([&] { files = source::expand(*this, std::string(path)); })) return in_directory(start);
    return has_listed_change_ || on_way_to(start / path) ||
           std::ranges::any_of(files, [&](const std::string& file) { return in_file(start / file); });
  }

  Kind kind(const std::string& path) override {
    const fs::file_type type = os::disk().type_of(start_ / path);
    if (type == fs::file_type::directory) return Kind::Directory;
    if (type != fs::file_type::not_found) return Kind::File;
    const Way way = follow(start_ / path);
    return has_changes_below(way.end) ? Kind::Directory : way.meets_change ? Kind::File : Kind::Missing;
  }

  bool is_symlink(const std::string& path) override {
    std::error_code missing;
    return fs::is_symlink(start_ / path, missing);
  }

  std::vector<std::string> names(const std::string& directory) override {
    const Way way = follow(start_ / directory);
    has_listed_change_ = has_listed_change_ || way.meets_change;
    std::set<std::string> found;
    std::error_code missing;
    for (const os::DirectoryEntry& entry : os::disk().list(way.end, missing)) found.insert(entry.path.filename());
    const std::string prefix = way.end / "";
    for (auto each = changed_.lower_bound(prefix); each != changed_.end() && each->starts_with(prefix); ++each)
      found.insert(each->substr(prefix.size(), each->find('/', prefix.size()) - prefix.size()));
    return {found.begin(), found.end()};
  }

 private:
  struct Way {
    fs::path end = "/";
    bool meets_change = false;
    int links_left = 40;
  };

  void follow(const fs::path& path, Way& way) const {
    for (const fs::path& name : path) {
      if (name.empty() || name == ".") continue;
      way.end = name == ".." ? way.end.parent_path() : way.end / name;
      way.meets_change = way.meets_change || changed_.contains(way.end);
      std::error_code is_no_link;
      const fs::path target = fs::read_symlink(way.end, is_no_link);
      if (is_no_link || way.links_left-- <= 0) continue;
      way.end = way.end.parent_path();
      follow(target, way);
    }
  }

  [[nodiscard]] Way follow(const fs::path& path) const {
    Way way;
    follow(path, way);
    return way;
  }

  [[nodiscard]] bool has_changes_below(const fs::path& directory) const {
    const std::string prefix = directory / "";
    const auto first = changed_.lower_bound(prefix);
    return first != changed_.end() && first->starts_with(prefix);
  }

  const std::set<std::string>& changed_;
  fs::path start_;
  bool has_listed_change_ = false;
};

bool library_has_changed(const fs::path& directory, std::string_view field, ChangeFinder& changes) {
  const std::string file = directory / config::kLibraryFile;
  bool is_changed = changes.in_file(file);
  Diagnostics().attempt([&] {
    yaml::Arena arena;
    for (const yaml::Node& path :
         config::decode_library(yaml::parse(file, read_regular_file(file), arena).documents, file, field))
      is_changed = is_changed || changes.in_source(directory, path.text());
  });
  return is_changed;
}

bool sources_have_changed(const yaml::Node& written, const fs::path& root, ChangeFinder& changes) {
  config::PatchSet patch_set;
  Diagnostics faults;
  faults.attempt([&] { patch_set = config::decode(written, faults); });
  return std::ranges::any_of(patch_set.all_entries(), [&](const config::Entry* entry) {
    if (const auto* local = std::get_if<config::LocalPath>(&entry->source)) return changes.in_source(root, local->path);
    const config::Repository* repository = patch_set.repository_of(*entry);
    if (repository == nullptr || repository->directory.empty()) return false;
    const fs::path library = root / repository->directory;
    if (const auto* inside = std::get_if<config::RepositoryPath>(&entry->source))
      return changes.in_source(library, inside->path);
    const auto* list = std::get_if<config::LibraryList>(&entry->source);
    return list != nullptr && library_has_changed(library, list->field, changes);
  });
}

bool input_has_changed(const kustomize::BuildInput& input, const ChangeFinder& changes) {
  using Role = kustomize::BuildInput::Role;
  if (input.is_remote()) return false;
  if (input.role == Role::Chart) return changes.in_directory(input.path);
  // A kustomization answers for its own files.
  const bool is_kustomization = !kustomize::kustomization_file_in(input.path).empty();
  return is_kustomization ? changes.on_way_to(input.path) : changes.in_file(input.path);
}

bool plugin_has_changed(const kustomize::Plugin& plugin, const std::string& root, ChangeFinder& changes) {
  const fs::path directory = plugin.lister->path;
  if (plugin.is_built_in()) {
    return std::ranges::any_of(kustomize::inputs_of(*plugin.lister, plugin.config),
                               [&](const kustomize::BuildInput& input) { return input_has_changed(input, changes); });
  }
  krm::FunctionSpec spec;
  Diagnostics().attempt([&] { spec = krm::FunctionSpec::of(plugin.config); });
  // Any word of a declared command may be a path, and a config that it names has its own files beside it.
  const bool names_change = std::ranges::any_of(spec.flags, [&](const std::string& word) {
    const fs::path path = directory / word.substr(word.rfind('=') + 1);
    const fs::file_type type = os::disk().type_of(path);
    if (type == fs::file_type::not_found) return changes.in_file(path) || changes.in_source(directory, word);
    return changes.in_directory(type == fs::file_type::directory ? path : path.parent_path());
  });
  if (names_change) return true;
  if (!plugin.is_ours()) return changes.in_directory(directory) || changes.in_file(directory / spec.program);
  return sources_have_changed(plugin.config, root.empty() ? directory / spec.source_mount : fs::absolute(root),
                              changes);
}

bool own_files_have_changed(const kustomize::Directory& directory, kustomize::Store& store, const std::string& root,
                            ChangeFinder& changes) {
  const auto is_changed_input = [&](const kustomize::BuildInput& each) { return input_has_changed(each, changes); };
  if (std::ranges::any_of(kustomize::inputs_of(directory), is_changed_input)) return true;
  std::vector<kustomize::Plugin> plugins;
  Diagnostics().attempt([&] { plugins = kustomize::plugins_of(directory, store); });
  return std::ranges::any_of(plugins, [&](const auto& plugin) { return plugin_has_changed(plugin, root, changes); });
}

}  // namespace

std::set<std::string> builds_reading(const std::set<std::string>& paths, const kustomize::Graph& graph,
                                     kustomize::Store& store, const std::string& root) {
  struct Candidate {
    std::string path{};
    const kustomize::Directory* directory = nullptr;
    bool is_changed = false;
  };
  std::vector<Candidate> all;
  if (paths.empty()) return {};
  for (const auto& [path, directory] : graph.readable()) all.push_back({path, directory});
  for (const auto& [path, fault] : graph.unreadable()) all.push_back({path});
  os::in_parallel(all.size(), [&](std::size_t i) {
    Candidate& each = all[i];
    ChangeFinder changes(paths);
    const auto is_changed_name = [&](std::string_view name) { return changes.in_file(fs::path(each.path) / name); };
    each.is_changed = std::ranges::any_of(krm::kKustomizationFiles, is_changed_name) ||
                      (each.directory != nullptr && own_files_have_changed(*each.directory, store, root, changes));
  });
  std::set<std::string> builds;
  for (const Candidate& each : all) {
    if (!each.is_changed || !builds.insert(each.path).second) continue;
    for (const kustomize::Directory* user : graph.users_of(each.path)) builds.insert(user->path);
  }
  return builds;
}

bool holds_change(const std::set<std::string>& paths, const std::string& path) {
  return ChangeFinder(paths).in_directory(path);
}

bool patch_set_reads(const std::set<std::string>& paths, const yaml::Node& patch_set, const std::string& root) {
  ChangeFinder changes(paths);
  return sources_have_changed(patch_set, fs::absolute(root.empty() ? "." : root), changes);
}

std::set<std::string> deployed_and_changed(const Deployments& deployments, const std::string& ref,
                                           kustomize::Store& store, const std::string& root) {
  std::set<std::string> paths;
  for (const std::string& top : deployments.tops()) {
    const ChangedFiles files(top, ref);
    paths.insert(files.paths().begin(), files.paths().end());
  }
  std::set<std::string> builds = builds_reading(paths, deployments.graph(), store, root);
  std::erase_if(builds, [&](const std::string& path) { return !deployments.deployed().contains(path); });
  return builds;
}

}  // namespace patchset::fleet

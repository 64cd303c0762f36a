#include "patchset/engine/plan/roles.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/file_tree.hpp"

namespace patchset::engine {
namespace {

namespace fs = std::filesystem;
using krm::Role;
using yaml::Node;

/// A config from `--config`, or from kpt's `--fn-config`, says nothing of its place, so its content must tell.
bool is_the_config(const Node& item, const Node& config) {
  if (!config.exists() || krm::Identity::of(item) != krm::Identity::of(config)) return false;
  if (!krm::file_path(config).empty()) return krm::file_path(item) == krm::file_path(config);
  return std::ranges::all_of(config.entries(), [&](const yaml::MapEntry& entry) {
    return entry.key.text() == "metadata" || yaml::equal(entry.value, item[entry.key.text()]);
  });
}

/// The result is empty unless the PatchSet has a repository of that name in the same checkout.
std::string_view directory_of_repository(const Node& config, const Node& name) {
  for (const Node& repository : config["repositories"].items()) {
    if (repository["name"].text() == name.text()) return repository["directory"].text();
  }
  return {};
}

Role role_by_content(const Node& document) {
  const krm::Identity id = krm::Identity::of(document);
  if (krm::is_patch_set(document) || krm::is_fragment(id) || krm::is_library(id) || krm::is_kptfile(id) ||
      krm::is_kustomization(document, ""))
    return Role::Config;
  return id.complete() ? Role::Resource : Role::Unnamed;
}

/// Follows what the configs among the input say about its files. They are read leniently: they may be other runs'
/// configs, and faults in them are for those runs to report.
class FileRoles {
 public:
  FileRoles(const krm::Input& input, const FileIndex& files, std::vector<Role>& roles)
      : items_(input.items()), files_(files), roles_(roles) {}

  void follow_all_configs(const Node& own_config) {
    for (const FileIndex::File& file : files_.files()) {
      for (const std::size_t position : file.items) follow_item(position, file, own_config);
    }
    // A file that a generator reads may be deployed as well.
    for (const std::string& name : material_) {
      if (!listed_as_parts_.contains(name)) mark_name(name, Role::Material);
    }
  }

  void follow_patch_set(const Node& config, const fs::path& directory) {
    if (krm::is_config_map(krm::Identity::of(config))) mark(directory, config["data"]["path"].text(), Role::PatchFile);
    for (const auto& [field, role] :
         {std::pair("patches", Role::PatchFile), {"fragments", Role::PatchFile}, {"schemas", Role::SchemaFile}}) {
      for (const Node& entry : config[field].items()) {
        if (!entry["repository"].is_set()) {
          mark(directory, entry["path"].text(), role);
        } else if (const std::string_view top = directory_of_repository(config, entry["repository"]); !top.empty()) {
          mark(directory / top, entry["path"].text(), role);
        }
      }
    }
  }

  void mark(const fs::path& directory, std::string_view path, Role role) {
    mark_name(files_.name_of(directory, path), role);
  }

  void mark_name(const std::string& name, Role role) {
    if (!marked_.emplace(name, role).second) return;
    for (const FileIndex::File* file : files_.select(name)) {
      for (const std::size_t position : file->items) settle(position, role);
    }
  }

 private:
  /// The first reason why a document is no resource stands.
  void settle(std::size_t position, Role role) {
    Role& known = roles_[position];
    if (!krm::is_tooling(known) || (known == Role::Unnamed && krm::is_tooling(role))) known = role;
  }

  void follow_item(std::size_t position, const FileIndex::File& file, const Node& own_config) {
    const Node& item = items_[position];
    const krm::Identity id = krm::Identity::of(item);
    if (krm::is_own_config(item) || krm::is_library(id)) {
      settle(position, Role::Config);
      follow_patch_set(item, file.directory());
    } else if (krm::is_kustomization(item, file.base_name())) {
      settle(position, Role::Config);
      follow_kustomization(krm::Kustomization::read(item), file.directory());
    } else if (krm::is_kptfile(id)) {
      follow_kptfile(item, file.directory());
    } else if (is_the_config(item, own_config)) {
      settle(position, Role::Config);
    } else if (krm::is_built_in_plugin(item) || krm::declares_function(item)) {
      settle(position, Role::FunctionConfig);
    }
  }

  void follow_kustomization(const krm::Kustomization& kustomization, const fs::path& directory) {
    for (const std::string_view path : kustomization.patches) mark(directory, path, Role::PatchFile);
    for (const std::string_view path : kustomization.schemas) mark(directory, path, Role::SchemaFile);
    for (const std::string_view path : kustomization.material) material_.insert(files_.name_of(directory, path));
    for (const std::string_view path : kustomization.parts) listed_as_parts_.insert(files_.name_of(directory, path));
    for (const std::string_view path : kustomization.plugins)
      follow_plugins(files_.name_of(directory, path), directory);
    for (const Node& text : kustomization.inline_plugins) follow_inline_plugins(text, directory);
  }

  /// `name` is a file of configs, or a kustomization that yields some. Their own paths start at `lister`.
  void follow_plugins(const std::string& name, const fs::path& lister) {
    if (name.empty() || !followed_.emplace(name, lister).second) return;
    if (const FileIndex::File* file = files_.find(name)) {
      for (const std::size_t position : file->items) follow_plugin(items_[position], lister);
      return mark_name(name, Role::Material);
    }
    for (const FileIndex::File* file : kustomizations_in(name)) {
      for (const std::string_view part : krm::Kustomization::read(items_[file->items.front()]).parts)
        follow_plugins(files_.name_of(name, part), lister);
    }
  }

  void follow_inline_plugins(const Node& text, const fs::path& lister) {
    yaml::Arena arena;
    Diagnostics kustomize_reports_these;
    kustomize_reports_these.attempt([&] {
      const yaml::Stream stream = yaml::parse("", std::string(text.text()), arena);
      for (const yaml::Document& document : stream.documents) follow_plugin(document.root, lister);
    });
  }

  void follow_plugin(const Node& config, const fs::path& lister) {
    if (krm::is_own_config(config)) follow_patch_set(config, lister);
    if (krm::is_built_in_plugin(config)) follow_kustomization(krm::Kustomization::read_built_in_plugin(config), lister);
  }

  void follow_kptfile(const Node& kptfile, const fs::path& directory) {
    for (const char* stage : {"mutators", "validators"}) {
      for (const Node& function : kptfile["pipeline"][stage].items()) {
        const bool is_ours =
            krm::names_patchset(function["exec"].text()) || krm::names_patchset(function["image"].text());
        mark(directory, function["configPath"].text(), is_ours ? Role::Config : Role::FunctionConfig);
        if (is_ours) mark(directory, function["configMap"]["path"].text(), Role::PatchFile);
      }
    }
  }

  [[nodiscard]] std::vector<const FileIndex::File*> kustomizations_in(const fs::path& directory) const {
    std::vector<const FileIndex::File*> found;
    for (const std::string_view name : krm::kKustomizationFiles) {
      if (const FileIndex::File* file = files_.find((directory / name).lexically_normal().string()))
        found.push_back(file);
    }
    return found;
  }

  std::span<const Node> items_;
  const FileIndex& files_;
  std::vector<Role>& roles_;
  std::set<std::pair<std::string, Role>> marked_;
  std::set<std::pair<std::string, std::string>> followed_;
  std::set<std::string> material_;
  std::set<std::string> listed_as_parts_;
};

}  // namespace

FileIndex::FileIndex(const krm::Input& input) : sent_by_caller_(input.has_sent_files()) {
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (const krm::InputFile& file : input.files()) {
    if (!sent_by_caller_ && file.path.empty()) continue;
    for (std::size_t i = file.first; i < file.first + file.count; ++i) {
      const std::string name = sent_by_caller_ ? name_of({}, krm::file_path(input.items()[i])) : file.path.substr(1);
      if (!name.empty()) by_name[name].push_back(i);
    }
  }
  const auto index_as_number = [&](std::size_t item) {
    const std::string_view digits = krm::file_index(input.items()[item]);
    return std::pair(digits.size(), digits);
  };
  for (auto& [name, items] : by_name) {
    if (sent_by_caller_) std::ranges::stable_sort(items, {}, index_as_number);
    files_.push_back({name, std::move(items)});
    names_.push_back(name);
  }
}

std::string FileIndex::name_of(const std::filesystem::path& directory, std::string_view path) const {
  if (path.empty()) return {};
  if (sent_by_caller_) {
    const std::optional<std::string> inside = source::normalise((directory / path).string());
    return !inside ? "" : inside->empty() ? "." : *inside;
  }
  const std::filesystem::path absolute = "/" / directory / path;
  std::string plain = absolute.lexically_normal().relative_path();
  if (find(plain) != nullptr) return plain;
  std::error_code unreadable;
  const std::string real = std::filesystem::weakly_canonical(absolute, unreadable).relative_path();
  return source::normalise(real).value_or("");
}

const FileIndex::File* FileIndex::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(names_, name);
  return found != names_.end() && *found == name ? &files_[found - names_.begin()] : nullptr;
}

std::vector<const FileIndex::File*> FileIndex::select(std::string_view name) const {
  if (const File* file = find(name)) return {file};
  if (name.empty()) return {};
  if (name == ".") name = "";

  // Only names that start as this one does can match, and they lie side by side.
  const std::size_t wildcard = name.find_first_of("*?[\\");
  const std::string start(name.substr(0, wildcard));
  const std::string prefix = wildcard == std::string_view::npos && !name.empty() ? start + "/" : start;
  const auto first = std::ranges::lower_bound(names_, prefix);
  const auto last =
      std::partition_point(first, names_.end(), [&](const std::string& each) { return each.starts_with(prefix); });

  std::vector<const File*> selected;
  for (const std::string& each : source::select({first, last}, name)) selected.push_back(find(each));
  return selected;
}

fs::path find_config_directory(const krm::Input& input, const FileIndex& files, const Node& config) {
  // Of several copies, the one nearest the top counts.
  std::optional<std::string> nearest;
  for (const FileIndex::File& file : files.files()) {
    if (std::ranges::none_of(file.items, [&](std::size_t i) { return is_the_config(input.items()[i], config); }))
      continue;
    if (std::string directory = file.directory(); !nearest || directory.size() < nearest->size()) nearest = directory;
  }
  return nearest.value_or("");
}

std::vector<Role> assign_roles(const krm::Input& input, const FileIndex& files, const Plan& plan) {
  std::vector<Role> roles(input.items().size());
  constexpr std::size_t kBatch = 2048;
  os::in_batches(roles.size(), kBatch, [&](std::size_t i) { roles[i] = role_by_content(input.items()[i]); });

  if (!files.files().empty()) {
    const Node& config = plan.patch_set.written;
    FileRoles by_file(input, files, roles);
    if (files.sent_by_caller()) {
      const fs::path directory = find_config_directory(input, files, config);
      by_file.follow_patch_set(config, directory);
      for (const config::Entry& entry : plan.patch_set.patches) {
        if (const auto* file = std::get_if<config::PatchFileArgument>(&entry.source))
          by_file.mark(directory, file->path, Role::PatchFile);
      }
    } else {
      for (const FileIndex::File& file : files.files()) {
        if (const auto read = plan.local_files.find("/" + file.name); read != plan.local_files.end())
          by_file.mark_name(file.name, read->second);
      }
    }
    by_file.follow_all_configs(config);
  }

  if (&input == plan.input.get()) {
    for (const std::size_t position : plan.patch_holders) roles[position] = Role::PatchHolder;
  }
  return roles;
}

}  // namespace patchset::engine

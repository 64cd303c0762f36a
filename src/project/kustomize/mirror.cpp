#include "patchset/project/kustomize/mirror.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/graph.hpp"

namespace patchset::kustomize {
namespace {

using yaml::Node;

bool is_declared_ours(const Plugin& plugin) { return plugin.is_ours() && krm::declares_function(plugin.config); }

/// Rewrites a tree's kustomizations and configs. It knows the nodes to change by the address of their content.
class TreeRewriter {
 public:
  explicit TreeRewriter(const Tree& tree) {
    for (const Directory* directory : tree.directories) {
      files_.insert(directory->file);
      for (std::size_t i = 0; i < directory->inline_plugins.size(); ++i)
        inline_streams_[directory->lists.inline_plugins[i].data] = &directory->inline_plugins[i];
    }
    for (const Plugin& plugin : tree.plugins) {
      files_.insert(plugin.file);
      if (is_declared_ours(plugin)) declared_.insert(plugin.config.data);
    }
  }

  /// Makes each absolute path lead into the mirror, since kustomize reads only below a kustomization.
  void lead_into(const Mirror& mirror, const Tree& tree) {
    prefix_ = mirror.inside("/");
    prefix_.pop_back();
    for (const BuildInput& input : inputs_of(tree)) {
      if (!input.start.starts_with('/')) continue;
      if (input.role == BuildInput::Role::Chart || job::identify(mirror.inside(input.path)))
        absolute_paths_.insert(input.start.data());
    }
  }

  std::map<std::string, std::string> changed_files() {
    std::map<std::string, std::string> changed;
    for (const File* file : files_) {
      if (std::optional<std::string> text = rewritten(file->stream)) changed[file->path] = std::move(*text);
    }
    return changed;
  }

 private:
  std::optional<std::string> rewritten(const yaml::Stream& stream) {
    std::vector<Node> roots;
    roots.reserve(stream.documents.size());
    for (const yaml::Document& document : stream.documents) roots.push_back(rewritten(document.root));
    if (std::ranges::equal(roots, stream.documents, yaml::shared, {}, &yaml::Document::root)) return std::nullopt;
    return yaml::Rendered(stream, roots).str();
  }

  Node rewritten(const Node& node) {
    if (node.is_list()) {
      std::vector<Node> items(node.items().begin(), node.items().end());
      for (Node& item : items) item = rewritten(item);
      return yaml::with_items(arena_, node, items);
    }
    if (!node.is_map()) return node.is_string() ? rewritten_string(node) : node;
    if (declared_.contains(node.data)) return krm::without_function_spec(node, arena_);
    std::vector<yaml::MapEntry> entries(node.entries().begin(), node.entries().end());
    for (yaml::MapEntry& entry : entries) entry.value = rewritten(entry.value);
    return yaml::with_entries(arena_, node, entries);
  }

  Node rewritten_string(const Node& string) {
    const std::string_view text = string.text();
    if (text.empty()) return string;
    if (const auto inner = inline_streams_.find(string.data); inner != inline_streams_.end()) {
      const std::optional<std::string> configs = rewritten(*inner->second);
      return configs ? yaml::make_string(arena_, *configs) : string;
    }
    const auto path = absolute_paths_.lower_bound(text.data());
    if (path == absolute_paths_.end() || !std::less<>()(*path, text.data() + text.size())) return string;
    return yaml::make_string(arena_, std::string(text).insert(static_cast<std::size_t>(*path - text.data()), prefix_));
  }

  std::set<const File*> files_;
  std::map<const void*, const yaml::Stream*> inline_streams_;
  std::set<const void*> declared_;
  std::set<const char*> absolute_paths_;
  std::string prefix_;
  yaml::Arena arena_;
};

/// Gives the kustomizations that run a plugin of which we cannot tell what it reads.
std::set<const Directory*> listers_of_unknown_plugins(const Tree& tree) {
  std::set<const Directory*> listers;
  for (const Plugin& plugin : tree.plugins) {
    if (plugin.is_foreign()) listers.insert(plugin.lister);
  }
  if (!may_change_configs(tree)) return listers;
  for (const Directory* directory : tree.directories) {
    if (directory->plugin_files.size() != directory->lists.plugins.size()) listers.insert(directory);
  }
  return listers;
}

bool has_generated_files(const Directory* directory) {
  return !directory->compiled_files.empty() || !directory->created_files.empty();
}

/// The kustomizations stay as they are, and the files that they name get other content.
void replace_generated_files(const Tree& tree, Mirror& mirror) {
  for (const Directory* directory : tree.directories) {
    for (const auto& [source, compiled] : directory->compiled_files)
      mirror.put(compiled, os::read_file(mirror.inside(source), kMaxInputBytes));
    for (const std::string& created : directory->created_files) mirror.put(created, "");
  }
}

}  // namespace

namespace fs = std::filesystem;

std::string Mirror::inside(const fs::path& path) const { return top_.path() / path.relative_path(); }

std::string Mirror::outside(std::string text) const {
  const std::string prefix = top_.path().string() + "/";
  for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
    text.erase(at, prefix.size() - 1);
  return text;
}

fs::path Mirror::reach(const fs::path& path, int links_left) {
  fs::path real = "/";
  for (const fs::path& part : path.relative_path()) {
    if (part.empty() || part == ".") continue;
    real = part == ".." ? real.parent_path() : real / part;
    if (directories_.contains(real)) continue;
    std::error_code fault;
    const fs::file_status status = fs::symlink_status(real, fault);
    if (fs::is_symlink(status) && links_left > 0) {
      const fs::path target = reach(real.parent_path() / fs::read_symlink(real, fault), links_left - 1);
      if (!fs::is_symlink(inside(real))) fs::create_symlink(inside(target), inside(real), fault);
      os::check_temporary_write(fault, inside(real));
      real = target;
    } else if (fs::is_directory(status)) {
      fs::create_directory(inside(real), fault);
      os::check_temporary_write(fault, inside(real));
      directories_.insert(real);
    }
  }
  return real;
}

void Mirror::copy(const fs::path& path) {
  const fs::path real = reach(path);
  if (!copied_.insert(real).second) return;
  std::error_code unreadable;
  if (directories_.contains(real)) {
    for (const os::DirectoryEntry& child : os::disk().list(real, unreadable)) {
      if (child.path.filename() != ".git") copy(child.path);
    }
  } else if (fs::is_regular_file(real, unreadable) && access(real.c_str(), R_OK) == 0) {
    std::error_code fault;
    fs::copy_file(real, inside(real), fault);
    os::check_temporary_write(fault, inside(real));
  }
}

void Mirror::copy(const Tree& tree, bool with_charts) {
  for (const BuildInput& input : inputs_of(tree)) {
    if (input.is_remote()) continue;
    if (input.role == BuildInput::Role::Kustomization) {
      // kustomize refuses a directory that has more than one.
      for (const std::string_view name : krm::kKustomizationFiles) copy(path_named_by(*input.lister, name));
    } else if (input.role == BuildInput::Role::Chart ? with_charts : !directories_.contains(reach(input.path))) {
      copy(input.path);
    }
  }
}

void Mirror::put(const fs::path& path, std::string_view bytes) {
  const fs::path real = reach(path);
  const fs::path copy = inside(real);
  copied_.insert(real);
  std::error_code fault;
  fs::create_directories(copy.parent_path(), fault);
  os::check_temporary_write(os::replace_file(copy, bytes), copy);
}

void Mirror::link_contents_of(const fs::path& directory) const {
  std::error_code is_there;
  for (const os::DirectoryEntry& child : os::disk().list(directory, is_there))
    fs::create_symlink(child.path, inside(child.path), is_there);
}

void Mirror::link_the_rest() {
  for (const std::string& directory : directories_) link_contents_of(directory);
}

std::unique_ptr<Mirror> scratch_tree(const Tree& tree, const std::function<void(Mirror&)>& change) {
  // --enable-alpha-plugins turns helm on as well.
  const bool unpacks_charts = tree.has_charts();
  std::set<const File*> substitutes = {tree.top().file};
  for (const Plugin& plugin : tree.plugins) substitutes.insert(plugin.file);
  std::erase_if(substitutes, [](const File* file) { return !file->is_substitute; });
  if (!change && !unpacks_charts && substitutes.empty() && std::ranges::none_of(tree.plugins, is_declared_ours) &&
      std::ranges::none_of(tree.directories, has_generated_files))
    return nullptr;

  auto mirror = std::make_unique<Mirror>();
  mirror->copy(tree, unpacks_charts);
  const std::set<const Directory*> unknown = listers_of_unknown_plugins(tree);
  for (const Directory* lister : unknown) mirror->copy(lister->path);
  TreeRewriter rewriter(tree);
  rewriter.lead_into(*mirror, tree);
  for (const File* file : substitutes) mirror->put(file->path, file->stream.source->text());
  for (const auto& [path, text] : rewriter.changed_files()) mirror->put(path, text);
  replace_generated_files(tree, *mirror);
  if (change) change(*mirror);
  if (!unknown.empty()) mirror->link_the_rest();
  return mirror;
}

std::map<std::string, std::string> files_with_legacy_plugins(const Tree& tree) {
  if (std::ranges::none_of(tree.plugins, is_declared_ours)) return {};
  return TreeRewriter(tree).changed_files();
}

}  // namespace patchset::kustomize

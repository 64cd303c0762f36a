#include "patchset/project/kustomize/graph.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/resource.hpp"

namespace patchset::kustomize {
namespace {

using Paths = std::vector<std::string>;

std::vector<std::string> children_of(const Directory& directory) {
  std::vector<std::string> children = directory.bases;
  children.insert(children.end(), directory.plugin_directories.begin(), directory.plugin_directories.end());
  return children;
}

/// This is the one walk of the graph. It goes depth first, and reaches each path once. `enter` gives the paths that one
/// leads to, and `leave` is called when those have been walked. It gives all that it reached.
std::set<std::string> walk(
    const Paths& starts, const std::function<Paths(const std::string&)>& enter,
    const std::function<void()>& leave = [] {}) {
  std::set<std::string> reached;
  const std::function<void(const std::string&)> visit = [&](const std::string& path) {
    if (!reached.insert(path).second) return;
    std::ranges::for_each(enter(path), std::cref(visit));
    leave();
  };
  std::ranges::for_each(starts, std::cref(visit));
  return reached;
}

std::vector<std::string> paths_of(const Graph::Directories& directories) {
  std::vector<std::string> paths(directories.size());
  std::ranges::transform(directories, paths.begin(), &Directory::path);
  return paths;
}

/// `open` is the way from the top to the kustomization that has just been entered.
void refuse_cycle(const Graph::Directories& open) {
  for (const std::string& child : children_of(*open.back())) {
    const auto start = std::ranges::find(open, child, &Directory::path);
    if (start == open.end()) continue;
    std::string chain;
    for (auto each = start; each != open.end(); ++each) chain += display_path((*each)->path) + " -> ";
    throw Error(Code::BuildFailed, {.file = display_path(open.back()->file->path)},
                "these kustomizations build on each other in a cycle: " + chain + display_path(child),
                "take one of them out of the resources or components of the one before it");
  }
}

void add_plugins_of(const Directory& lister, Store& store, Tree& tree) {
  const auto add = [&](const yaml::Stream& stream, const File& file, const Directory& namer) {
    const auto compiled = namer.compiled_files.find(file.path);
    for (const yaml::Node& config : krm::unpacked(stream.documents))
      tree.plugins.push_back(
          {config, &lister, &stream, &file, compiled != namer.compiled_files.end() ? compiled->second : ""});
  };
  const auto add_remote = [&](const Directory& directory, BuildInput::Role role) {
    if (directory.remotes.empty()) return;
    for (const BuildInput& input : inputs_of(directory)) {
      if (input.role == role && input.is_remote()) tree.remote_configs.push_back(input.written);
    }
  };
  for (const std::string& path : lister.plugin_files) add(store.file(path).stream, store.file(path), lister);
  for (const yaml::Stream& stream : lister.inline_plugins) add(stream, *lister.file, lister);
  for (const Directory* configs : with_bases(lister.plugin_directories, store)) {
    tree.config_directories.push_back(configs);
    for (const std::string& path : configs->resource_files) add(store.file(path).stream, store.file(path), *configs);
    add_remote(*configs, BuildInput::Role::Part);
  }
  add_remote(lister, BuildInput::Role::Plugin);
}

void check_names_a_directory(const std::string& path, std::filesystem::file_type type) {
  if (type == std::filesystem::file_type::regular) {
    throw Error(Code::BuildFailed, {.file = path}, "this is a file, and kustomize builds a directory",
                "name the directory that has the kustomization.yaml");
  }
  if (type == std::filesystem::file_type::not_found && is_remote(path)) {
    throw Error(Code::BuildFailed, {}, "only a directory on this machine can be built, and not a URL",
                "clone it, or list it under `resources` in a kustomization of your own");
  }
}

}  // namespace

Graph::Graph(std::span<const std::string> directories, Store& store) {
  // This only fills the store, which throws any fault again during the walk.
  os::in_parallel(directories.size(), [&](std::size_t i) {
    Diagnostics().attempt([&] { std::ignore = store.directory(directories[i]); });
  });
  walk({directories.begin(), directories.end()}, [&](const std::string& path) {
    Diagnostics fault;
    if (fault.attempt([&] { readable_.emplace(path, &store.directory(path)); })) return children_of(*readable_[path]);
    unreadable_.emplace(path, fault.all().front());
    return Paths();
  });
  for (const auto& [path, directory] : readable_) link(*directory, store);
}

void Graph::link(const Directory& directory, Store& store) {
  for (const std::string& child : children_of(directory)) parents_[child].push_back(&directory);
  listers_[directory.file->path].push_back(&directory);
  for (const std::string& file : directory.plugin_files) listers_[file].push_back(&directory);
  for (const Directory* configs : with_bases(directory.plugin_directories, store)) {
    for (const std::string& file : configs->resource_files) listers_[file].push_back(&directory);
  }
}

const Graph::Directories& Graph::parents_of(const std::string& path) const {
  static const Directories none;
  const auto found = parents_.find(path);
  return found != parents_.end() ? found->second : none;
}

std::set<std::string> Graph::reach_of(const std::string& path) const {
  return walk({path}, [&](const std::string& each) {
    const auto found = readable_.find(each);
    return found != readable_.end() ? children_of(*found->second) : std::vector<std::string>();
  });
}

Graph::Directories Graph::users_of(const std::string& path) const {
  Directories users;
  for (const std::string& user : walk({path}, [&](const std::string& each) { return paths_of(parents_of(each)); })) {
    if (const auto found = readable_.find(user); found != readable_.end()) users.push_back(found->second);
  }
  return users;
}

Graph::Directories Graph::hosts_of(const Directory& lister) const {
  Directories hosts = {&lister};
  for (std::size_t next = 0; next < hosts.size(); ++next) {
    if (!hosts[next]->is_component()) continue;
    for (const Directory* parent : parents_of(hosts[next]->path)) {
      if (std::ranges::count(hosts, parent) == 0) hosts.push_back(parent);
    }
  }
  return hosts;
}

std::vector<std::string> Tree::resource_files() const {
  std::set<std::string> files;
  for (const Directory* each : directories) files.insert(each->resource_files.begin(), each->resource_files.end());
  return {files.begin(), files.end()};
}

bool Tree::has_charts() const {
  return std::ranges::count(inputs_of(*this), BuildInput::Role::Chart, &BuildInput::role) > 0;
}

std::string Tree::first_remote() const {
  const std::vector<BuildInput> inputs = inputs_of(*this);
  const auto remote = std::ranges::find_if(inputs, &BuildInput::is_remote);
  return remote != inputs.end() ? remote->written : "";
}

Tree read_tree(const std::string& directory, Store& store) {
  check_names_a_directory(directory, store.file_system().type_of(directory));
  Tree tree;
  Graph::Directories open;
  const auto enter = [&](const std::string& path) {
    open.push_back(tree.directories.emplace_back(&store.directory(path)));
    refuse_cycle(open);
    return children_of(*open.back());
  };
  walk({store.real_path(directory)}, enter, [&] {
    add_plugins_of(*open.back(), store, tree);
    open.pop_back();
  });
  return tree;
}

std::vector<Plugin> plugins_of(const Directory& lister, Store& store) {
  Tree own;
  add_plugins_of(lister, store, own);
  return std::move(own.plugins);
}

std::vector<BuildInput> inputs_of(const Tree& tree) {
  std::vector<BuildInput> inputs;
  for (const Directory* directory : tree.directories)
    std::ranges::move(inputs_of(*directory), std::back_inserter(inputs));
  for (const Plugin& plugin : tree.plugins) {
    if (plugin.is_built_in()) std::ranges::move(inputs_of(*plugin.lister, plugin.config), std::back_inserter(inputs));
  }
  return inputs;
}

Graph::Directories with_bases(const Paths& paths, Store& store,
                              const std::function<bool(const std::string&)>& stops_at) {
  Graph::Directories found;
  walk(paths, [&](const std::string& path) {
    if (!Diagnostics().attempt([&] { found.push_back(&store.directory(path)); })) return Paths();
    Paths bases = found.back()->bases;
    if (stops_at) std::erase_if(bases, stops_at);
    return bases;
  });
  return found;
}

}  // namespace patchset::kustomize

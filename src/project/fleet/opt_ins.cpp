#include "patchset/project/fleet/opt_ins.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "patchset/base/os/process.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/engine/plan/own_annotations.hpp"
#include "patchset/project/job/ignore.hpp"

namespace patchset::fleet {
namespace {

using yaml::Node;

/// The annotation may be spelt as a key, a pointer or a path of kustomize's. A record counts too: it binds a resource
/// to a fragment.
bool speaks_of_opt_ins(std::string_view text) {
  static const RE2 key(R"(patchset\\*\.dev(?:\\*/|~1)(?:use|applied))", RE2::Latin1);
  return text.find("patchset") != std::string_view::npos &&
         RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), key);
}

/// Whether the text could spell an opt-in, plainly or with escapes. Any other text need not be parsed.
bool may_spell_opt_in(std::string_view text) {
  static const RE2 escape(R"(\\[xuU\r\n])", RE2::Latin1);
  return text.find("patchset") != std::string_view::npos ||
         RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), escape);
}

void add_annotation(const Node& value, OptInScan& scan) {
  if (value.is_collection()) scan.may_be_others = true;  // A fragment works the value out.
  for (const std::string_view word : krm::split_list(value.text())) {
    if (word.find("$(") != std::string_view::npos) {
      scan.may_be_others = true;  // It is a variable of kustomize's.
    } else {
      scan.names.emplace(word);
    }
  }
}

bool is_plain_operation_on_opt_in(const Node& map) {
  const std::string_view op = map["op"].text();
  return (op == "add" || op == "replace" || op == "remove" || op == "test") &&
         map["path"].text().ends_with("/patchset.dev~1use");
}

void add_string(const Node& string, OptInScan& scan) {
  if (!may_spell_opt_in(string.text())) return;
  yaml::Arena arena;
  yaml::Stream inside;
  Diagnostics().attempt([&] { inside = yaml::read_embedded_stream(string, arena); });
  if (inside.documents.empty()) scan.add_text(string.text());
  for (const yaml::Document& document : inside.documents) {
    if (!document.root.is_collection()) return scan.add_text(string.text());
    // What an inline PatchSet writes is not kustomize's doing.
    if (!krm::is_patch_set(document.root)) scan.add_edits(document.root);
  }
}

namespace fs = std::filesystem;
using kustomize::Directory;
using InputRole = kustomize::BuildInput::Role;

/// A base with fragments of its own takes every name below it that is not addressed to another PatchSet. This gives
/// the kustomizations whose other opt-ins reach the top.
std::set<std::string> not_served_below(const kustomize::Tree& tree, kustomize::Store& store) {
  std::set<std::string> serving;
  for (const kustomize::Plugin& plugin : tree.plugins) {
    if (plugin.is_ours() && plugin.config["fragments"].size > 0 && !plugin.lister->is_component())
      serving.insert(plugin.lister->path);
  }
  std::set<std::string> reached;
  for (std::vector<std::string> waiting = {tree.top().path}; !waiting.empty();) {
    const Directory& directory = store.directory(waiting.back());
    waiting.pop_back();
    if (!reached.insert(directory.path).second) continue;
    std::ranges::copy_if(directory.bases, std::back_inserter(waiting),
                         [&](const std::string& base) { return !serving.contains(base); });
  }
  return reached;
}

/// With a chart or a kustomization there, the manifests are not what the PatchSet is given.
bool is_recipe(const fs::path& file) { return file.filename() == "Chart.yaml" || krm::is_kustomization_name(file); }

/// Gives the real paths of the files and directories that belong to some PatchSet.
std::set<fs::path> places_with_a_patch_set(const Checkouts& checkouts) {
  std::set<fs::path> places;
  std::set<std::string> built;
  std::error_code gone;
  for (const Consumer& consumer : checkouts.consumers) {
    for (const std::string& name :
         consumer.file != nullptr ? consumer.file->found().names : std::vector{consumer.path}) {
      const fs::path beside = place_of_name(name).parent_path();
      places.insert(beside);
      built.merge(checkouts.graph.reach_of(beside));
    }
    for (const config::Repository& each : consumer.patch_set.repositories) {
      if (!each.directory.empty())
        places.insert(fs::canonical(fs::path(consumer.settings.root) / each.directory, gone));
    }
    for (const Directory* lister : consumer.listers) {
      for (const Directory* host : checkouts.graph.hosts_of(*lister)) built.merge(checkouts.graph.reach_of(host->path));
    }
  }
  for (const auto& [path, directory] : checkouts.graph.readable()) {
    if (!built.contains(path)) continue;
    for (const kustomize::BuildInput& input : kustomize::inputs_of(*directory))
      places.insert(fs::canonical(input.path, gone));
  }
  return places;
}

void scan_file(const std::string& path, InputRole role, OptInScan& found) {
  std::string text = read_regular_file(path);
  if (text.find(krm::kOwnGroup) != std::string::npos) found.files.push_back(job::real_path(path));
  if (role == InputRole::Material) return found.add_text(text);
  if (!may_spell_opt_in(text)) return;
  yaml::Arena arena;
  const yaml::Stream stream = yaml::parse(kustomize::display_path(path), std::move(text), arena);
  for (const yaml::Document& each : stream.documents) {
    if (role != InputRole::Part) {
      found.add_edits(each.root);
    } else if (!krm::is_patch_set(each.root)) {
      found.add_resource(each.root);
    }
  }
}

class UseCollector {
 public:
  UseCollector(const Consumer& consumer, const OptInScan& scan, yaml::Arena& arena)
      : consumer_(consumer), scan_(scan), arena_(arena) {}

  std::vector<config::FragmentUse> collect() && {
    for (const std::string& file : scan_.files) Diagnostics().attempt([&] { add_file(file); });
    // A JSON patch, for one, sets the annotation without a map of annotations.
    for (const std::string& name : scan_.names) {
      if (std::ranges::none_of(uses_, [&](const config::FragmentUse& each) { return each.name.text() == name; }))
        uses_.push_back({yaml::make_string(arena_, name, consumer_.patch_set.written), {}});
    }
    return std::move(uses_);
  }

 private:
  void add_file(const std::string& file) {
    SourceText& text = arena_.add_source(kustomize::display_path(file), read_regular_file(file));
    const bool is_yaml = Diagnostics().attempt([&] {
      for (const yaml::Document& each : yaml::parse(text, arena_).documents) add_tree(each.root);
    });
    if (!is_yaml) add_template(file, text.text());
  }

  void add_tree(const Node& node) {
    for (const Node& item : node.items()) add_tree(item);
    for (const yaml::MapEntry& entry : node.entries()) add_tree(entry.value);
    if (node.is_map()) add_annotations(node, scan_.names);
    if (node.text().find("patchset.dev/") == std::string_view::npos) return;
    Diagnostics().attempt([&] {
      for (const yaml::Document& each : yaml::read_embedded_stream(node, arena_).documents) {
        if (each.root.is_collection()) add_tree(each.root);
      }
    });
  }

  /// A chart's template is no YAML, but the lines with our annotations mostly are. They count as one resource's.
  void add_template(const std::string& file, std::string_view text) {
    std::vector<Node> lines;
    for (const std::string_view line : os::output_lines(text)) {
      if (line.find("patchset.dev/") == std::string_view::npos) continue;
      Diagnostics().attempt([&] {
        SourceText& own = arena_.add_source("", std::string(line));
        own.set_relabel(
            [name = kustomize::display_path(file)](std::size_t, Location& where) { where = {.file = name}; });
        for (const yaml::Document& each : yaml::parse(own, arena_).documents) lines.push_back(each.root);
      });
    }
    Node arguments = yaml::empty_map();
    for (const Node& line : lines) {
      for (const auto& [key, value] : line.entries()) arguments = yaml::set(arena_, arguments, key, value);
    }
    for (const Node& line : lines) {
      const Node map =
          line["annotations"].is_map() ? line["annotations"] : yaml::set(arena_, arguments, krm::kUse, line[krm::kUse]);
      const std::vector<std::string_view> names = names_in(map);
      add_annotations(map, {names.begin(), names.end()});
    }
  }

  [[nodiscard]] std::vector<std::string_view> names_in(const Node& annotations) const {
    std::vector<std::string_view> names;
    for (const std::string_view word : krm::split_list(annotations[krm::kUse].text())) {
      if (const auto name = fragment_asked_of(consumer_.patch_set, word); !name.empty()) names.push_back(name);
    }
    return names;
  }

  /// A patch may give arguments to an opt-in that stands elsewhere.
  void add_annotations(const Node& annotations, const library::Names& counted) {
    const std::vector<std::string_view> asked = names_in(annotations);
    for (const std::string& name : counted) {
      const Node with = annotations[std::string(engine::kWithPrefix) + name];
      if (!with.is_set() && std::ranges::find(asked, name) == asked.end()) continue;
      const Node resource = yaml::set(arena_, {}, "metadata", yaml::set(arena_, {}, "annotations", annotations));
      config::FragmentUse use{yaml::make_string(arena_, name, with.is_set() ? with : annotations[krm::kUse]), {}};
      // Arguments that cannot be read become one without a name, which fails under both versions.
      if (!Diagnostics().attempt([&] { use.with = engine::read_arguments(resource, name, arena_); }))
        use.with = yaml::set(arena_, {}, "", with);
      uses_.push_back(use);
    }
  }

  const Consumer& consumer_;
  const OptInScan& scan_;
  yaml::Arena& arena_;
  std::vector<config::FragmentUse> uses_;
};

}  // namespace

std::string_view fragment_asked_of(const config::PatchSet& patch_set, std::string_view word) {
  const engine::OptIn opt_in{word, word.substr(word.find('/') + 1)};
  return opt_in.is_for(patch_set.name) ? opt_in.name : std::string_view();
}

void OptInScan::add_resource(const Node& resource) {
  if (krm::is_list(resource)) {
    for (const Node& item : resource["items"].items()) add_resource(item);
    return;
  }
  OptInScan own;
  add_annotation(krm::annotations(resource)[krm::kUse], own);
  // A replacement can copy the annotation from anywhere, as from a pod's template.
  OptInScan anywhere;
  anywhere.add_edits(resource);
  own.may_be_others = anywhere.may_be_others || !std::ranges::includes(own.names, anywhere.names);
  add(own);
}

void OptInScan::add_edits(const Node& node) {
  if (node.is_string()) return add_string(node, *this);
  if (is_plain_operation_on_opt_in(node)) return add_annotation(node["value"], *this);
  for (const Node& item : node.items()) add_edits(item);
  for (const auto& [key, value] : node.entries()) {
    if (key.text() == krm::kUse) {
      add_annotation(value, *this);
    } else {
      add_text(key.text());
      add_edits(value);
    }
  }
}

void OptInScan::add_text(std::string_view text) { may_be_others = may_be_others || speaks_of_opt_ins(text); }

void OptInScan::add_writes_of(const engine::FragmentLibrary& fragments) {
  for (const auto& [name, fragment] : fragments.all()) {
    for (const config::DeclaredParameter& parameter : fragment.parameters) add_edits(parameter.default_value);
    for (const engine::Fragment::Part& part : fragment.parts) {
      const auto* patch = std::get_if<engine::Patch>(&part);
      add_edits(patch != nullptr ? patch->body.written : std::get<engine::Inclusion>(part).use.with);
    }
  }
}

void OptInScan::add(const OptInScan& other) {
  names.insert(other.names.begin(), other.names.end());
  may_be_others = may_be_others || other.may_be_others;
  files.insert(files.end(), other.files.begin(), other.files.end());
}

const OptInSearch::ScannedFile& OptInSearch::in_file(const std::string& path, InputRole role) {
  return files_.get(fmt::format("{} {}", static_cast<int>(role), path), [&] {
    ScannedFile file;
    if (!file.faults.attempt([&] { scan_file(path, role, file.found); })) file.found.may_be_others = true;
    return file;
  });
}

const OptInSearch::Searched& OptInSearch::below(const std::string& directory) {
  return directories_.get(directory, [&] {
    Searched searched;
    Diagnostics notes;
    for (const job::FoundFile& each : job::find_manifests({.paths = {directory}, .allows_empty = true}, notes).files) {
      ScannedFile file = in_file(each.real_path, InputRole::Part);
      if (is_recipe(each.name())) file.found.may_be_others = true;
      if (file.faults.failed() && !job::reason_to_skip(each.name(), each.below).empty()) file.faults = {};
      if (file.found.may_be_others || !file.found.names.empty() || !file.found.files.empty())
        searched.emplace(each.real_path, std::move(file));
    }
    return searched;
  });
}

const std::map<std::string, library::Names>& OptInSearch::strays() {
  return strays_.get("", [&] {
    const std::set<fs::path> places = places_with_a_patch_set(checkouts_);
    std::map<std::string, library::Names> strays;
    for (const std::string& directory : checkouts_.directories) {
      for (const auto& [path, file] : below(directory)) {
        fs::path place = path;
        while (place.has_relative_path() && !places.contains(place)) place = place.parent_path();
        if (!place.has_relative_path() && !is_ignored(checkouts_.directories, path))
          strays.emplace(path, file.found.names);
      }
    }
    return strays;
  });
}

OptInSearch::Scans OptInSearch::by_kustomization(const kustomize::Tree& tree, Diagnostics& faults) {
  Scans scans;
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) {
    OptInScan& found = scans[input.lister];
    if (input.role == InputRole::Schema || input.is_replaced) continue;
    if (input.is_remote()) {
      found.may_be_others = true;
    } else if (input.role == InputRole::Chart) {
      // Its values decide which of its templates' opt-ins are rendered.
      found.may_be_others = true;
      if (!job::identify(input.path)) continue;
      for (const auto& [path, file] : below(input.path)) found.add({.files = file.found.files});
    } else if (input.role != InputRole::Plugin) {
      const ScannedFile& file = in_file(input.path, input.role);
      found.add(file.found);
      faults.append(file.faults);
    }
  }
  for (const kustomize::Plugin& plugin : tree.plugins) {
    if (plugin.is_built_in()) {
      scans[plugin.lister].add_edits(plugin.config);
      scans[plugin.lister].files.push_back(plugin.file->path);
    } else if (!plugin.is_ours()) {
      scans[plugin.lister].may_be_others = true;
    }
  }
  return scans;
}

OptInScan OptInSearch::scan(const kustomize::Tree& tree, Diagnostics& faults) {
  OptInScan all;
  for (const auto& [directory, found] : by_kustomization(tree, faults)) all.add(found);
  return all;
}

/// Nothing is fetched for this, so a patch that is no local file may write anything.
OptInScan OptInSearch::written_by(const kustomize::Plugin& patch_set) {
  OptInScan found;
  found.add_edits(patch_set.config["patches"]);
  for (const yaml::Node& entry : patch_set.config["patches"].items()) {
    if (entry["patch"].exists() || entry["use"].exists()) continue;
    const fs::path file = (fs::path(patch_set.lister->path) / entry["path"].text()).lexically_normal();
    if (std::error_code missing; entry["repository"].exists() || !fs::is_regular_file(file, missing)) {
      found.may_be_others = true;
    } else {
      found.add(in_file(file, InputRole::Patch).found);
    }
  }
  return found;
}

OptInScan OptInSearch::in_tree(const Consumer& consumer, const kustomize::Tree& tree, Diagnostics& faults) {
  Scans scans = by_kustomization(tree, faults);
  for (const kustomize::Plugin& plugin : tree.plugins) {
    const bool is_itself = plugin.file->path == consumer.file->found().real_path &&
                           plugin.config["metadata"]["name"].text() == consumer.patch_set.name;
    if (plugin.is_ours() && !is_itself) scans[plugin.lister].add(written_by(plugin));
  }
  const std::set<std::string> open = not_served_below(tree, *checkouts_.store);
  OptInScan all;
  for (auto& [directory, found] : scans) {
    if (!open.contains(directory->path))
      std::erase_if(found.names, [](const std::string& name) { return name.find('/') == std::string::npos; });
    all.add(found);
  }
  return all;
}

OptInScan OptInSearch::in_directory(const Consumer& consumer, const engine::Plan& plan, Diagnostics& faults) {
  OptInScan all;
  for (const auto& [path, file] : below(fs::path(consumer.file->found().real_path).parent_path())) {
    if (plan.local_files.contains(path)) continue;
    all.add(file.found);
    faults.append(file.faults);
  }
  return all;
}

OptInScan OptInSearch::scan(const Consumer& consumer, const engine::Plan& plan, Diagnostics& warnings) {
  if (consumer.file == nullptr || consumer.patch_set.fragments.empty()) return {};
  std::set<std::string> hosts;
  for (const Directory* lister : consumer.listers) {
    for (const Directory* host : checkouts_.graph.hosts_of(*lister)) hosts.insert(host->path);
  }
  Diagnostics faults;
  OptInScan all;
  // Argo CD gives a PatchSet that nothing lists the build of the kustomization beside it.
  const std::string beside = fs::path(consumer.file->found().real_path).parent_path();
  if (hosts.empty() && checkouts_.graph.readable().contains(beside)) hosts.insert(beside);
  if (hosts.empty()) faults.attempt([&] { all = in_directory(consumer, plan, faults); });
  for (const std::string& host : hosts)
    faults.attempt([&] { all.add(in_tree(consumer, kustomize::read_tree(host, *checkouts_.store), faults)); });

  std::set<std::string> reported;
  for (Diagnostic fault : faults.all()) {
    fault.severity = Severity::Warning;
    fault.advisory = true;
    fault.hint = "the fragments that its resources ask for are not counted";
    if (reported.insert(to_string(fault.where)).second) warnings.add(std::move(fault));
  }
  std::ranges::sort(all.files);
  all.files.erase(std::unique(all.files.begin(), all.files.end()), all.files.end());
  OptInScan own{.may_be_others = all.may_be_others || faults.failed(), .files = std::move(all.files)};
  for (const std::string_view word : all.names) {
    if (const auto name = fragment_asked_of(consumer.patch_set, word); !name.empty()) own.names.emplace(name);
  }
  return own;
}

std::vector<config::FragmentUse> opt_in_uses(const Consumer& consumer, const OptInScan& scan, yaml::Arena& arena) {
  return UseCollector(consumer, scan, arena).collect();
}

}  // namespace patchset::fleet

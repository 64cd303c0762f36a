#include "patchset/project/fleet/consumers.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/job/ignore.hpp"

namespace patchset::fleet {
namespace {

using yaml::Node;
using ByContent = std::map<const void*, Node>;

/// Looks no deeper than the elements of a document's lists, which is where PatchSets lie.
Node replaced(const Node& node, const ByContent& replacements, yaml::Arena& arena) {
  if (const auto found = replacements.find(node.data); found != replacements.end()) return found->second;
  Node result = node;
  for (const auto& [key, list] : node.entries()) {
    if (!list.is_list()) continue;
    std::vector<Node> items;
    for (const Node& item : list.items()) items.push_back(replaced(item, replacements, arena));
    result = yaml::set(arena, result, key, yaml::with_items(arena, list, items));
  }
  return result;
}

std::string text_with(const yaml::Stream& stream, const ByContent& replacements, yaml::Arena& arena) {
  std::vector<Node> roots;
  roots.reserve(stream.documents.size());
  for (const yaml::Document& document : stream.documents) roots.push_back(replaced(document.root, replacements, arena));
  return yaml::Rendered(stream, roots).str();
}

namespace fs = std::filesystem;

/// This is what one file turned out to hold.
struct Scanned {
  std::vector<Consumer> consumers{};
  Diagnostics notes{};  ///< Each says why a PatchSet there may have been missed.
};

bool declares_patch_set(std::string_view text) {
  static const RE2 kind(R"(kind["'\\]*\s*:\s*["'\\]*PatchSet\b)", RE2::Latin1);
  return text.find("PatchSet") != std::string_view::npos &&
         RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), kind);
}

std::vector<Consumer> consumers_in(const std::shared_ptr<const PatchSetFile>& file) {
  std::vector<Consumer> consumers;
  for (const yaml::Node& written : file->patch_sets()) {
    Consumer& consumer = consumers.emplace_back(Consumer{file->found().name(), file->found().name(), file});
    consumer.patch_set = config::decode(written, consumer.diagnostics, file->memory());
    if (file->patch_sets().size() > 1) consumer.label += fmt::format(" ({})", consumer.patch_set.name);
  }
  return consumers;
}

Consumer unreadable_consumer(const std::string& path, const Error& error) {
  Consumer consumer{path, path};
  consumer.diagnostics.add(error.diagnostic());
  return consumer;
}

/// A file that was named may be a pipe, a symlink, or any other config that `-c` takes.
Scanned scan_named(const job::FoundFile& found) {
  try {
    const std::string bytes = os::read_file(found.name(), kMaxSourceFileBytes);
    Scanned scanned{consumers_in(std::make_shared<PatchSetFile>(found, bytes))};
    if (!scanned.consumers.empty()) return scanned;
    Consumer& only = scanned.consumers.emplace_back(Consumer{found.name(), found.name()});
    only.patch_set = config::parse_config_file(found.name(), bytes, config::Author::User, only.diagnostics).patch_set;
    return scanned;
  } catch (const Error& error) {
    return {{unreadable_consumer(found.name(), error)}};
  }
}

/// Whoever can commit a symlink must not choose which file is written.
Scanned scan_symlink(const job::FoundFile& found) {
  Scanned scanned;
  Diagnostics().attempt([&] {
    if (!source::is_manifest_name(found.real_path) || !declares_patch_set(read_regular_file(found.real_path))) return;
    scanned.notes.add({.severity = Severity::Warning,
                       .code = Code::LeftOut,
                       .where = {.file = found.name()},
                       .message = "skipped as a symlink that leads out of the directories",
                       .hint = "to take in that PatchSet, name " + found.real_path,
                       .advisory = true});
  });
  return scanned;
}

Scanned scan_found(job::FoundFile found) {
  std::error_code gone;
  const auto own_name =
      std::ranges::find_if(found.names, [&](const std::string& each) { return !fs::is_symlink(each, gone); });
  if (own_name == found.names.end()) return scan_symlink(found);
  std::iter_swap(found.names.begin(), own_name);

  Scanned scanned;
  try {
    if (fs::is_directory(found.name(), gone)) throw Error(Code::CannotRead, {.file = found.name()}, "cannot list it");
    if (!declares_patch_set(read_regular_file(found.name()))) return scanned;
  } catch (const Error& error) {
    scanned.notes.warn(Code::LeftOut, {.file = found.name()},
                       fmt::format("skipped, with any PatchSet in it: {}", error.what()));
    return scanned;
  }
  try {
    scanned.consumers =
        consumers_in(std::make_shared<PatchSetFile>(found, os::read_file(found.name(), kMaxSourceFileBytes)));
  } catch (const Error& error) {
    const std::string_view excuse = job::reason_to_skip(found.name(), found.below);
    if (excuse.empty()) return {{unreadable_consumer(found.name(), error)}};
    scanned.notes.info(Code::LeftOut, {.file = found.name()},
                       fmt::format("skipped as {}, and not readable as YAML or JSON", excuse));
  }
  return scanned;
}

/// A path that is missing hides no other.
job::FoundFiles list_files(std::span<const std::string> paths, Diagnostics& diagnostics) {
  job::InputRequest request{.allows_empty = true};
  std::vector<std::string> directories;
  for (const std::string& path : paths) {
    std::error_code missing;
    if (fs::is_directory(path, missing)) {
      directories.push_back(path);
    } else if (diagnostics.attempt([&] { static_cast<void>(job::find_manifests({.paths = {path}}, diagnostics)); })) {
      request.paths.push_back(path);
    }
  }
  // Directories come last, so that a file which is both named and found counts as named.
  request.paths.insert(request.paths.end(), directories.begin(), directories.end());
  return job::find_manifests(request, diagnostics);
}

/// A kustomization is where its file's name is, even if that is a symlink. One beside a named file counts too.
std::vector<std::string> kustomizations_among(const std::vector<job::FoundFile>& files,
                                              std::span<const std::string> checkouts) {
  const std::vector<std::string> around = kustomize::find_kustomizations(checkouts);
  std::set<std::string> directories(around.begin(), around.end());
  for (const job::FoundFile& file : files) {
    const fs::path beside = fs::path(file.real_path).parent_path();
    if (file.below.empty() && !kustomize::kustomization_file_in(beside).empty()) directories.insert(beside);
    for (const std::string& each : file.names) {
      const fs::path name = each;
      if (krm::is_kustomization_name(name)) directories.insert(place_of_name(name).parent_path());
    }
  }
  return {directories.begin(), directories.end()};
}

/// Gives the top of the checkout around each path, unless that is the path itself.
std::vector<std::string> checkouts_around(std::span<const std::string> paths) {
  std::set<std::string> tops;
  std::error_code gone;
  for (const std::string& path : paths) {
    const fs::path real = fs::canonical(path, gone);
    if (const std::string top = top_around(real); top != real) tops.insert(top);
  }
  return {tops.begin(), tops.end()};
}

/// Gives nothing for a file that lies in none of the directories, or among git's own files.
std::optional<job::FoundFile> as_found_below(std::span<const std::string> paths, const std::string& real_path) {
  for (const std::string& path : paths) {
    if (std::error_code missing; !fs::is_directory(path, missing)) continue;
    const std::optional<fs::path> below = job::path_below(job::real_path(path), real_path);
    if (below && std::ranges::find(*below, ".git") == below->end())
      return job::FoundFile{{(path / *below).lexically_normal()}, real_path, *below};
  }
  return std::nullopt;
}

/// A link is not followed, since whoever can commit one would choose what is searched and written.
Scanned scan_linked_directory(std::span<const std::string> paths, const std::string& link) {
  std::error_code gone;
  const std::string target = fs::canonical(link, gone);
  Scanned scanned;
  if (gone || as_found_below(paths, target)) return scanned;
  scanned.notes.add({.severity = Severity::Warning,
                     .code = Code::LeftOut,
                     .where = {.file = link},
                     .message = "skipped as a symlink that leads out of the directories",
                     .hint = fmt::format("to take in what it leads to, name {} too", link),
                     .advisory = true});
  return scanned;
}

/// kustomize takes a plugin's config from a file of any name.
void add_oddly_named(std::span<const std::string> paths, const kustomize::Graph& graph,
                     std::vector<job::FoundFile>& files) {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!source::is_manifest_name(files[i].real_path)) positions.emplace(files[i].real_path, i);
  }
  for (const auto& [listed, listers] : graph.listers()) {
    std::optional<job::FoundFile> odd = source::is_manifest_name(listed) ? std::nullopt : as_found_below(paths, listed);
    if (!odd) continue;
    const auto known = positions.find(listed);
    if (known == positions.end()) {
      files.push_back(std::move(*odd));
    } else if (job::FoundFile& file = files[known->second]; file.is_only_linked()) {
      file.names.push_back(odd->name());
    }
  }
}

/// Local paths start where kustomize would run the PatchSet, unless its file was named, as for any `-c`.
void place_among(Consumer& consumer, const kustomize::Graph& graph, job::Job job) {
  job.config = consumer.path;
  if (consumer.file != nullptr) {
    const job::FoundFile& found = consumer.file->found();
    if (const auto listed = graph.listers().find(found.real_path); listed != graph.listers().end())
      consumer.listers = listed->second;
    const auto is_beside = [&](const kustomize::Directory* each) {
      return each->path == fs::path(found.real_path).parent_path();
    };
    if (job.root.empty() && !found.below.empty() && !consumer.listers.empty() &&
        std::ranges::none_of(consumer.listers, is_beside))
      job.root = kustomize::display_path(consumer.listers.front()->path);
  }
  consumer.settings = job::load_settings(job);
}

}  // namespace

PatchSetFile::PatchSetFile(job::FoundFile found, std::string bytes)
    : found_(std::move(found)), stream_(yaml::parse(found_.name(), std::move(bytes), *memory_)) {
  const std::string file_name = std::filesystem::path(found_.name()).filename();
  for (const yaml::Document& document : stream_.documents) {
    collect(document.root);
    if (!krm::is_kustomization(document.root, file_name)) continue;
    for (const Node& text : krm::Kustomization::read(document.root).inline_plugins) {
      if (text.text().find("PatchSet") == std::string_view::npos) continue;
      const yaml::Stream& inner = inline_streams_.emplace_back(text, yaml::read_embedded_stream(text, *memory_)).second;
      for (const yaml::Document& each : inner.documents) collect(each.root);
    }
  }
}

void PatchSetFile::collect(const Node& document) {
  if (krm::is_patch_set(document)) patch_sets_.push_back(document);
  if (!krm::is_list(document)) return;
  for (const Node& item : document["items"].items()) collect(item);
}

std::string PatchSetFile::with(const Replacements& replacements, yaml::Arena& arena) const {
  ByContent by_content;
  for (const auto& [old, now] : replacements) by_content[old.data] = now;
  for (const auto& [string, stream] : inline_streams_) {
    const std::string text = text_with(stream, by_content, arena);
    if (text == string.text()) continue;
    Node& changed = by_content[string.data] = string.with(yaml::kEdited);
    changed.data = arena.keep(text).data();
    changed.size = static_cast<std::uint32_t>(text.size());
  }
  return source().encode(text_with(stream_, by_content, arena));
}

fs::path place_of_name(const fs::path& name) {
  std::error_code gone;
  return fs::weakly_canonical(fs::absolute(name).parent_path(), gone) / name.filename();
}

std::string read_regular_file(const std::string& path) {
  std::error_code unreadable;
  // The files of /proc claim to be regular and empty, and some never end.
  if (!fs::is_regular_file(path, unreadable) || fs::file_size(path, unreadable) == 0) return {};
  return std::string(SourceText(path, os::read_file(path, kMaxSourceFileBytes)).text());
}

std::string directory_around(std::span<const std::string> searched, const fs::path& path) {
  const auto found =
      std::ranges::find_if(searched, [&](const std::string& each) { return job::path_below(each, path).has_value(); });
  return found != searched.end() ? *found : "";
}

bool is_ignored(std::span<const std::string> searched, const fs::path& path) {
  const fs::path checkout = os::checkout_around(path.parent_path());
  const fs::path top = checkout.empty() ? fs::path(directory_around(searched, path)) : checkout;
  return !top.empty() && job::is_in_gitignore(top, path);
}

Checkouts find_consumers(std::span<const std::string> paths, const job::Job& job, const os::Progress& progress,
                         Diagnostics& diagnostics, KustomizationSearch search) {
  job::FoundFiles listed = list_files(paths, diagnostics);
  std::vector<job::FoundFile>& files = listed.files;
  const std::vector<std::string> around =
      search == KustomizationSearch::InWholeCheckouts ? checkouts_around(paths) : std::vector<std::string>();
  Checkouts checkouts{.kustomizations = kustomizations_among(files, around)};
  for (const std::string& path : paths) {
    if (std::error_code missing; fs::is_directory(path, missing)) checkouts.directories.push_back(job::real_path(path));
  }
  checkouts.graph = kustomize::Graph(checkouts.kustomizations, *checkouts.store);
  add_oddly_named(paths, checkouts.graph, files);

  std::vector<Scanned> scanned(files.size());
  os::work_through(files.size(), "reading files", progress, [&](std::size_t position) {
    const job::FoundFile& file = files[position];
    scanned[position] = file.below.empty() ? scan_named(file) : scan_found(file);
  });
  for (const std::string& link : listed.linked_directories) scanned.push_back(scan_linked_directory(paths, link));
  for (Scanned& each : scanned) {
    for (const Diagnostic& note : each.notes.all()) {
      // What git ignores, such as the link to a build's result, is not deployed from the checkout.
      if (is_ignored(checkouts.directories, place_of_name(note.where.file))) continue;
      diagnostics.add(note);
      checkouts.unsearched.push_back(note);
    }
    for (Consumer& consumer : each.consumers) {
      place_among(consumer, checkouts.graph, job);
      checkouts.consumers.push_back(std::move(consumer));
    }
  }
  std::ranges::stable_sort(checkouts.consumers, {}, &Consumer::path);
  return checkouts;
}

}  // namespace patchset::fleet

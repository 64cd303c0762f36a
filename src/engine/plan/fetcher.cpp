#include "patchset/engine/plan/fetcher.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "patchset/base/diag/placed.hpp"
#include "patchset/base/diag/redact.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/source/file_tree.hpp"
#include "patchset/core/source/revision.hpp"

namespace patchset::engine {
namespace {

namespace fs = std::filesystem;

/// Gives the paths that the tree's Library lists under `field`. They point into `arena`.
std::vector<yaml::Node> listed_paths(const source::FileTree& tree, std::string_view field, yaml::Arena& arena) {
  source::File file = std::move(tree.read(config::kLibraryFile).front());
  const yaml::Stream stream = yaml::parse(file.origin, std::move(file.bytes), arena);
  return config::library_files(stream.documents, file.origin, field);
}

std::vector<source::File> read_inside(const source::FileTree& tree, std::string_view path, const yaml::Node& written,
                                      bool is_directory) {
  try {
    return tree.read(path);
  } catch (const Error& error) {
    Diagnostic fault = with_place(error.diagnostic(), written);
    if (fault.code == Code::OutsideRoot && is_directory)
      fault.hint = "no path or symlink may lead out of a repository; name a file inside it";
    throw Error(std::move(fault));
  }
}

/// Gives the directory without its `..`, unless a symlink gives them a meaning of their own.
fs::path shortened(const fs::path& directory) {
  std::error_code unreadable;
  const fs::path plain = (directory / "").lexically_normal().parent_path();
  return !plain.empty() && fs::equivalent(plain, directory, unreadable) ? plain : directory;
}

/// Reads the files that an entry names by its path, or that the repository's Library lists. Throws Error.
std::vector<source::File> read_from_repository(const source::FileTree& tree, const config::Entry& entry,
                                               const config::Repository& repository) {
  const bool is_directory = !repository.directory.empty();
  if (const auto* inside = std::get_if<config::RepositoryPath>(&entry.source))
    return read_inside(tree, inside->path, entry.written["path"], is_directory);

  if (!placed_at(entry.written, [&] { return tree.contains(config::kLibraryFile); })) {
    throw Error(Code::SourceNotFound, entry.written.where(),
                fmt::format("{} has no path, and the repository {} has no {} to list its files", entry.label,
                            repository.name, config::kLibraryFile),
                "add `path`, or put a `kind: Library` at the repository's top");
  }
  yaml::Arena arena;
  const std::string_view field = std::get<config::LibraryList>(entry.source).field;
  std::vector<source::File> files;
  std::set<std::string> seen;
  for (const yaml::Node& path : placed_at(entry.written, [&] { return listed_paths(tree, field, arena); })) {
    for (source::File& file : read_inside(tree, path.text(), path, is_directory)) {
      if (seen.insert(file.path).second) files.push_back(std::move(file));
    }
  }
  return files;
}

/// Opens a repository whose `directory` begins at `start`. Nothing in it may lead out of it, and it may lie outside a
/// restricted root only if it holds a Library. Throws Error.
std::unique_ptr<source::FileTree> open_library_directory(const config::Repository& repository, const fs::path& start,
                                                         const source::Root& root) {
  const yaml::Node written = repository.written["directory"];
  const fs::path directory = shortened(start / repository.directory);
  if (std::error_code unreadable; !fs::is_directory(directory, unreadable)) {
    throw Error(Code::SourceNotFound, written.where(),
                fmt::format("the repository {}: there is no directory {}", repository.name, directory.string()),
                "it starts where local paths do; in a container, mount it or use `patchset bundle`");
  }
  std::unique_ptr<source::FileTree> tree = source::open_directory({directory, true});
  if (root.admits(directory)) return tree;

  if (!placed_at(written, [&] { return tree->contains(config::kLibraryFile); })) {
    throw Error(Code::OutsideRoot, written.where(),
                fmt::format("the directory {} lies outside the root, and has no {}", repository.directory,
                            config::kLibraryFile),
                "only a library may; put a `kind: Library` at its top");
  }
  yaml::Arena arena;
  static_cast<void>(placed_at(written, [&] { return listed_paths(*tree, "fragments", arena); }));
  return tree;
}

template <typename Kind, typename... Kinds>
constexpr bool kIsOneOf = (std::is_same_v<Kind, Kinds> || ...);

bool has_kustomization(const std::filesystem::path& directory) {
  return std::ranges::any_of(krm::kKustomizationFiles, [&](std::string_view name) {
    std::error_code missing;
    return std::filesystem::exists(directory / name, missing);
  });
}

}  // namespace

bool is_fetched(const config::Source& source) {
  using namespace config;
  return std::visit(
      []<typename Kind>(const Kind& /*source*/) {
        return kIsOneOf<Kind, LocalPath, PatchFileArgument, RepositoryPath, LibraryList, GitUrl, Download>;
      },
      source);
}

Fetcher::Fetcher(const config::PatchSet& patch_set, const LoadSettings& settings, source::Sources& sources,
                 Diagnostics& diagnostics)
    : patch_set_(patch_set),
      root_{settings.root.empty() ? "." : settings.root, settings.restricted, true},
      overrides_(settings.overrides),
      sources_(sources),
      diagnostics_(diagnostics) {
  if (overrides_.empty()) return;
  if (settings.repositories_met != nullptr) settings.repositories_met->add(repositories_of(patch_set, root_.directory));
  for (const config::Repository& each : patch_set.repositories) {
    if (!each.url.empty() || !each.directory.empty()) note_override(revision(each), each.written);
  }
  for (const config::Entry* entry : patch_set.all_entries()) {
    if (const auto* url = std::get_if<config::GitUrl>(&entry->source))
      note_override(revision_of(*url, root_.directory), entry->written);
  }
}

template <typename Step>
auto Fetcher::on_behalf_of(const yaml::Node& written, Step step) {
  Diagnostics notes;
  auto value = placed_at(written, [&] { return step(notes); });
  for (const Diagnostic& note : notes.all()) diagnostics_.add(with_place(note, written));
  return value;
}

void Fetcher::note_override(const source::Revision& repository, const yaml::Node& written) {
  const Override* found = find_override(overrides_, repository);
  if (found == nullptr) return;
  const std::string version = found->ref.empty() ? "the directory " + found->directory : "ref " + found->ref;
  diagnostics_.info(Code::Overridden, written.where(),
                    fmt::format("{} is overridden with {}", source::describe(repository), version));
}

const Override* Fetcher::override_of(const config::Repository& repository) const {
  return find_override(overrides_, revision(repository));
}

source::Revision Fetcher::revision(const config::Repository& repository) const {
  return revision_of(repository, root_.directory);
}

std::optional<source::Revision> Fetcher::in_effect(source::Revision revision) const {
  if (revision.url.empty()) return std::nullopt;
  if (const Override* found = find_override(overrides_, revision)) {
    if (found->ref.empty()) return std::nullopt;
    revision.ref = found->ref;
    revision.pin.clear();
  }
  return revision;
}

void Fetcher::prefetch() {
  std::vector<source::Revision> revisions;
  for (const config::Entry* entry : patch_set_.all_entries()) {
    std::optional<source::Revision> wanted;
    if (const auto* url = std::get_if<config::GitUrl>(&entry->source))
      wanted = in_effect(revision_of(*url, root_.directory));
    const config::Repository* repository = patch_set_.repository_of(*entry);
    if (repository != nullptr && is_fetched(entry->source)) wanted = in_effect(revision(*repository));
    if (wanted) revisions.push_back(std::move(*wanted));
  }
  if (!revisions.empty()) sources_.prefetch(revisions);
}

std::string Fetcher::resolve(const source::Revision& revision, const yaml::Node& declared) {
  return on_behalf_of(declared, [&](Diagnostics& notes) { return sources_.resolve(revision, notes); });
}

FetchedFiles Fetcher::fetch_at(const config::Entry& entry, const source::Revision& revision) {
  const config::Repository& repository = *patch_set_.repository_of(entry);
  const auto tree =
      on_behalf_of(repository.written, [&](Diagnostics& notes) { return sources_.open(revision, notes); });
  return {read_from_repository(*tree, entry, repository), revision.name, resolve(revision, repository.written)};
}

FetchedFiles Fetcher::read_url(const config::GitUrl& url, const yaml::Node& written) {
  const source::Revision named = revision_of(url, root_.directory);
  const std::optional<source::Revision> wanted = in_effect(named);
  const auto tree = wanted ? on_behalf_of(written, [&](Diagnostics& notes) { return sources_.open(*wanted, notes); })
                           : source::open_directory({find_override(overrides_, named)->directory, true});
  std::vector<source::File> files = placed_at(written, [&] { return tree->read(url.path); });
  if (!wanted) return {std::move(files)};
  return {std::move(files), redact_urls(url.url), resolve(*wanted, written)};
}

FetchedFiles Fetcher::read_repository(const config::Entry& entry, const std::filesystem::path& subdirectory) {
  const config::Repository& repository = *patch_set_.repository_of(entry);
  if (const std::optional<source::Revision> wanted = in_effect(revision(repository))) return fetch_at(entry, *wanted);
  const Override* found = override_of(repository);
  if (found == nullptr) return read_directory(entry, subdirectory);
  if (!found->ref.empty()) {
    throw Error(Code::Usage, repository.written["directory"].where(),
                fmt::format("the repository {} is a directory, so it has no ref {}", repository.name, found->ref),
                "override it with another directory, which starts with . or /");
  }
  config::Repository on_disk = repository;
  on_disk.directory = found->directory;
  return {read_from_repository(*source::open_directory({found->directory, true}), entry, on_disk)};
}

FetchedFiles Fetcher::read_directory(const config::Entry& entry, const std::filesystem::path& subdirectory) const {
  const config::Repository& repository = *patch_set_.repository_of(entry);
  const std::filesystem::path root = root_.directory;
  std::error_code unreadable;
  const bool nested = std::filesystem::is_directory(root / subdirectory / repository.directory, unreadable);
  const auto tree = open_library_directory(repository, nested ? root / subdirectory : root, root_);
  return {read_from_repository(*tree, entry, repository)};
}

FetchedFiles Fetcher::read_local(const source::Root& root, const std::string& path, const yaml::Node& written) const {
  try {
    return {source::open_directory(root)->read(path)};
  } catch (const Error& error) {
    Diagnostic fault = with_place(error.diagnostic(), written);
    if (std::error_code unreadable; std::filesystem::is_empty(root.directory, unreadable)) {
      fault.hint =
          "that directory is empty; in a container, mount the files at /source (mounts: [{type: bind, src: ., dst: "
          "/source}]) or use `patchset bundle`";
    } else if (fault.code == Code::SourceNotFound && root.is_of_patch_set && has_kustomization(root.directory)) {
      if (!fault.hint.empty()) fault.hint += fault.hint.ends_with('?') ? " " : "; ";
      fault.hint += "`kustomize localize` copies no file that only a PatchSet names, so run `patchset bundle` first";
    }
    throw Error(fault);
  }
}

FetchedFiles Fetcher::fetch(const config::Entry& entry, const std::filesystem::path& subdirectory) {
  const yaml::Node written = config::source_field(entry.written);
  if (entry.repository) return read_repository(entry, subdirectory);
  if (const auto* url = std::get_if<config::GitUrl>(&entry.source)) return read_url(*url, written);
  if (const auto* download = std::get_if<config::Download>(&entry.source))
    return {{on_behalf_of(written, [&](Diagnostics& notes) { return sources_.download(download->url, notes); })}};
  if (const auto* argument = std::get_if<config::PatchFileArgument>(&entry.source))
    return read_local({".", false}, argument->path, written);

  const std::string& path = std::get<config::LocalPath>(entry.source).path;
  const std::string nested = subdirectory / path;
  return read_local(root_, nested != path && source::open_directory(root_)->contains(nested) ? nested : path, written);
}

}  // namespace patchset::engine

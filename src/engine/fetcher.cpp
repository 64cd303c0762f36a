#include "patchset/engine/fetcher.hpp"

#include <filesystem>

#include "patchset/diag/redact.hpp"
#include "patchset/source/url.hpp"

namespace patchset::engine {
namespace {

/// The place is only worked out for an error: it costs an index of the whole input, where the config may lie.
source::Address address_of(const config::Source& source) {
  try {
    return source::split_address(source.value.text(), {});
  } catch (const Error&) {
    return source::split_address(source.value.text(), source.value.where());
  }
}

}  // namespace

std::vector<const config::Entry*> all_entries(const config::PatchSet& patch_set) {
  std::vector<const config::Entry*> entries;
  for (const auto* list : {&patch_set.schemas, &patch_set.fragments, &patch_set.patches}) {
    for (const config::Entry& entry : *list) entries.push_back(&entry);
  }
  return entries;
}

Fetcher::Fetcher(const config::PatchSet& patch_set, const Settings& settings, Diagnostics& diagnostics)
    : patch_set_(patch_set),
      root_{settings.root.empty() ? "." : settings.root, settings.restricted},
      remotes_(settings.remote, diagnostics) {}

source::Revision Fetcher::revision(const config::Repository& repository) const {
  return {std::string(repository.name),   std::string(repository.url), std::string(repository.ref),
          std::string(repository.commit), repository.written.where(),  root_.directory};
}

bool Fetcher::is_local(const config::Source& source) {
  return source.kind == config::Source::Kind::Path && !source.repository &&
         address_of(source).kind == source::Address::Kind::Local;
}

Fetcher::GitPath Fetcher::git_path(const config::Source& source) const {
  if (source.kind != config::Source::Kind::Path) return {};
  if (source.repository)
    return {revision(patch_set_.repositories[*source.repository]), std::string(source.value.text())};
  const source::Address address = address_of(source);
  if (address.kind != source::Address::Kind::Git) return {};
  return {{.url = address.url, .ref = address.ref, .where = source.value.where(), .base = root_.directory},
          address.path};
}

void Fetcher::prefetch() {
  std::vector<source::Revision> revisions;
  Diagnostics reported_by_fetch;
  for (const config::Entry* entry : all_entries(patch_set_)) {
    reported_by_fetch.attempt([&] {
      if (GitPath git = git_path(entry->source); !git.revision.url.empty())
        revisions.push_back(std::move(git.revision));
    });
  }
  if (!revisions.empty()) remotes_.prefetch(revisions);
}

Fetched Fetcher::fetch(const config::Source& source, const std::string& subdirectory) {
  const std::string path(source.value.text());
  if (const GitPath git = git_path(source); !git.revision.url.empty()) {
    return {remotes_.read(git.revision, git.path, source.value.where()),
            git.revision.name.empty() ? redact_urls(git.revision.url) : git.revision.name,
            remotes_.commit(git.revision)};
  }
  if (!is_local(source)) return {{remotes_.download(address_of(source).url, source.value.where())}};
  const source::Root root = source.from_command_line ? source::Root{".", false} : root_;
  const bool nested = !subdirectory.empty() && !source.from_command_line &&
                      !source::list_local(root, subdirectory + "/" + path).empty();
  try {
    return {source::read_local(root, nested ? subdirectory + "/" + path : path, {})};
  } catch (const Error& error) {
    Diagnostic placed = error.diagnostic();
    if (placed.where.file.empty()) placed.where = source.value.where();
    std::error_code ignored;
    if (std::filesystem::is_empty(root.directory, ignored)) {
      placed.hint =
          "that directory is empty; in a container, mount the files at /source (mounts: [{type: bind, src: ., dst: "
          "/source}]) or use `patchset bundle`";
    }
    throw Error(placed);
  }
}

}  // namespace patchset::engine

#include "scope.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/project/kustomize/compiled.hpp"

namespace patchset::compile {
namespace {

using Paths = std::set<std::string>;

Paths kustomizations_in_scope(const rewrite::Checkouts& checkouts, const Request& request) {
  Paths paths;
  const auto add = [&](const std::string& path) {
    if (checkouts.covers(path) && !request.is_excluded(path)) paths.merge(checkouts.graph().reach_of(path));
  };
  for (const auto& [path, directory] : checkouts.graph().readable()) add(path);
  for (const auto& [path, fault] : checkouts.graph().unreadable()) add(path);
  std::erase_if(paths, request.is_excluded);
  return paths;
}

/// A kustomization that cannot be read is an error only if it may list what the request is about.
void report_unreadable(const std::string& directory, Diagnostic fault, Goal goal, Diagnostics& diagnostics) {
  const std::string file = kustomize::kustomization_file_in(directory);
  if (file.empty()) return;
  std::string text;
  Diagnostics().attempt([&] { text = SourceText(file, os::read_file(file, kMaxInputBytes)).text(); });
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  const bool may_matter = text.empty() || has(".compiled.yaml") || (goal != Goal::Check && has("transformers"));
  if (!may_matter) fault.severity = Severity::Warning;
  if (fault.hint.empty()) fault.hint = "mend it, or skip its kustomization with --exclude";
  diagnostics.add(std::move(fault));
}

/// Adds a source without listings for each compiled file in the directory whose source is gone.
void add_orphans(const std::string& directory, std::vector<Source>& sources) {
  std::error_code unreadable;
  for (const os::DirectoryEntry& entry : os::disk().list(directory, unreadable)) {
    std::string path = entry.is_symlink ? "" : kustomize::source_of_compiled(entry.path);
    if (!path.empty() && !is_on_disk(path) && std::ranges::count(sources, path, &Source::path) == 0)
      sources.push_back({.path = std::move(path)});
  }
}

}  // namespace

std::vector<Source> sources_in_scope(const rewrite::Checkouts& checkouts, const Request& request,
                                     kustomize::Store& store, Diagnostics& diagnostics) {
  const Paths scope = kustomizations_in_scope(checkouts, request);
  const bool is_for_pending = !request.pending.empty();
  const auto on_unreadable = [&](const std::string& path, const Diagnostic& fault) {
    if (scope.contains(path) && !is_for_pending) report_unreadable(path, fault, request.goal, diagnostics);
  };
  kustomize::Graph::Directories all;
  for (const auto& [path, directory] : checkouts.graph().readable()) all.push_back(directory);
  for (const auto& [path, fault] : checkouts.graph().unreadable()) on_unreadable(path, fault);
  std::vector<Source> sources = find_sources(
      all, store,
      [&](const kustomize::Directory& lister, const Diagnostic& fault) { on_unreadable(lister.path, fault); });

  const auto is_in_scope = [&](const Listing& each) { return scope.contains(each.holder->path); };
  const auto counts = [&](const Listing& each) {
    if (request.goal == Goal::Eject) return is_in_scope(each);
    // All that list a generated file depend on its new text, wherever they are.
    return each.is_generated || (is_in_scope(each) && request.goal == Goal::Compile && !is_for_pending);
  };
  for (Source& source : sources) {
    std::erase_if(source.listings, std::not_fn(counts));
    std::erase_if(source.created_listings, std::not_fn(counts));
  }
  std::erase_if(sources, [&](const Source& each) {
    if (is_for_pending) return !request.pending.contains(each.path) || each.listings.empty();
    return std::ranges::none_of(each.is_left() ? each.created_listings : each.listings, is_in_scope);
  });
  if (is_for_pending || diagnostics.failed()) return sources;

  for (const std::string& directory : scope) {
    if (checkouts.covers(directory)) add_orphans(directory, sources);
  }
  std::ranges::sort(sources, {}, &Source::path);
  return sources;
}

}  // namespace patchset::compile

#include "source.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::compile {
namespace {

bool holds_patch_set(const yaml::Stream& stream) {
  return std::ranges::any_of(krm::unpacked(stream.documents), krm::is_own_config);
}

class SourceFinder {
 public:
  explicit SourceFinder(kustomize::Store& store) : store_(store) {}

  /// Throws Error for a plugin's file that cannot be read.
  void add_those_of(const kustomize::Directory& lister) {
    for (const Listing& listing : entries_of(lister, lister, "resources")) add_resource(listing);
    for (const char* field : krm::kPluginFields) {
      for (const Listing& listing : entries_of(lister, lister, field)) add_plugin(listing);
    }
    for (const kustomize::Directory* holder : kustomize::with_bases(lister.plugin_directories, store_)) {
      for (const char* field : {"resources", "bases"}) {
        for (const Listing& listing : entries_of(lister, *holder, field)) add_plugin(listing);
      }
    }
  }

  std::vector<Source> take() {
    std::vector<Source> sources;
    sources.reserve(by_path_.size());
    for (auto& [path, source] : by_path_) sources.push_back(std::move(source));
    return sources;
  }

 private:
  static std::vector<Listing> entries_of(const kustomize::Directory& lister, const kustomize::Directory& holder,
                                         std::string_view field) {
    std::vector<Listing> listings(holder.field(field).items().size());
    for (std::size_t i = 0; i < listings.size(); ++i) listings[i] = {&lister, &holder, field, i};
    return listings;
  }

  static Listing generated(Listing listing) {
    listing.is_generated = true;
    return listing;
  }

  /// Gives an empty string unless the entry names a regular file.
  [[nodiscard]] std::string file_named_by(const Listing& listing) const {
    const std::string path = kustomize::path_named_by(*listing.holder, listing.entry().text());
    return store_.file_system().type_of(path) == std::filesystem::file_type::regular ? store_.real_path(path) : "";
  }

  Source& at(const std::string& path) { return by_path_.try_emplace(path, Source{.path = path}).first->second; }

  void add_resource(const Listing& listing) {
    const std::string named = file_named_by(listing);
    const std::string created_by = kustomize::source_of_created(named, store_.file_system());
    if (created_by.empty()) return;
    const bool is_run = std::ranges::count(listing.lister->created_files, named) > 0;
    Source& source = at(is_run ? created_by : named);
    source.created_listings.push_back(generated(listing));
    if (is_run) return;
    // Taking it out would delete resources from a cluster, which is for the user to decide.
    source.leave(listing.entry().where(), "the PatchSet that this file was generated from no longer runs here",
                 "take the entry out and compile again, or rename the file to keep its resources");
  }

  void add_inline(const Listing& listing) {
    const kustomize::Directory& holder = *listing.holder;
    const auto found = std::ranges::find(holder.lists.inline_plugins, listing.entry().data, &yaml::Node::data);
    if (found == holder.lists.inline_plugins.end()) return;
    const yaml::Stream& stream = holder.inline_plugins[found - holder.lists.inline_plugins.begin()];
    if (!holds_patch_set(stream)) return;
    const auto is_taken = [&](const std::string& stem) {
      const std::string path = stem + ".yaml";
      return by_path_.contains(path) || os::is_on_disk(path) || os::is_on_disk(kustomize::compiled_path(path)) ||
             os::is_on_disk(kustomize::created_path(path));
    };
    Source& source = at(rewrite::first_free(holder.path + "/patchset", is_taken) + ".yaml");
    source.is_inline = true;
    source.stream = &stream;
    source.listings = {listing};
  }

  void add_plugin(const Listing& listing) {
    if (krm::is_inline_text(listing.entry().text())) return add_inline(listing);
    const std::string named = file_named_by(listing);
    if (named.empty()) return;
    const std::string compiled_from = kustomize::source_of_compiled(named, store_.file_system());
    const kustomize::File& file = store_.file(compiled_from.empty() ? named : store_.real_path(compiled_from));
    if (compiled_from.empty() && !holds_patch_set(file.stream)) return;
    Source& source = at(compiled_from.empty() ? named : compiled_from);
    source.stream = &file.stream;
    source.listings.push_back(compiled_from.empty() ? listing : generated(listing));
  }

  kustomize::Store& store_;
  std::map<std::string, Source> by_path_;
};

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

/// Tells whether an edit below the given directories may change what the entry's plugin is given.
bool gets_input_from_given(const Listing& listing, const rewrite::Checkouts& checkouts, const Request& request) {
  const auto is_given = [&](const std::string& path) { return checkouts.covers(path) && !request.is_excluded(path); };
  return !request.is_excluded(listing.lister->path) &&
         std::ranges::any_of(checkouts.graph().hosts_of(*listing.lister), [&](const kustomize::Directory* host) {
           return std::ranges::any_of(checkouts.graph().reach_of(host->path), is_given);
         });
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
    if (!path.empty() && !os::is_on_disk(path) && std::ranges::count(sources, path, &Source::path) == 0)
      sources.push_back({.path = std::move(path)});
  }
}

}  // namespace

bool Source::is_compiled() const { return std::ranges::any_of(listings, &Listing::is_generated); }

void Source::leave(Diagnostic reason) {
  if (is_left()) return;
  if (reason.where.file.empty()) reason.where.file = kustomize::display_path(file());
  translation = {.refusal = std::move(reason)};
}

void Source::leave(Location where, std::string message, std::string hint) {
  leave({Severity::Error, Code::NotCompiled, std::move(where), std::move(message), std::move(hint)});
}

std::vector<Source> find_sources(
    std::span<const kustomize::Directory* const> listers, kustomize::Store& store,
    const std::function<void(const kustomize::Directory&, const Diagnostic&)>& on_unreadable) {
  SourceFinder finder(store);
  for (const kustomize::Directory* lister : listers) {
    if (Diagnostics fault; !fault.attempt([&] { finder.add_those_of(*lister); }))
      on_unreadable(*lister, fault.all().front());
  }
  return finder.take();
}

std::vector<Source> sources_in(const kustomize::Tree& tree, kustomize::Store& store) {
  return find_sources(tree.directories, store,
                      [](const kustomize::Directory& /*lister*/, const Diagnostic& fault) { throw Error(fault); });
}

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
    return std::ranges::none_of(each.is_left() ? each.created_listings : each.listings, [&](const Listing& listing) {
      return is_in_scope(listing) || gets_input_from_given(listing, checkouts, request);
    });
  });
  if (is_for_pending || diagnostics.failed()) return sources;

  for (const std::string& directory : scope) {
    if (checkouts.covers(directory)) add_orphans(directory, sources);
  }
  std::ranges::sort(sources, {}, &Source::path);
  return sources;
}

}  // namespace patchset::compile

#include "source.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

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
      return by_path_.contains(path) || is_on_disk(path) || is_on_disk(kustomize::compiled_path(path)) ||
             is_on_disk(kustomize::created_path(path));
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

bool is_on_disk(const std::string& path) {
  std::error_code missing;
  return std::filesystem::exists(std::filesystem::symlink_status(path, missing));
}

}  // namespace patchset::compile

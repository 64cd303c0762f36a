#include "edits.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::compile {
namespace {

namespace fs = std::filesystem;

/// This is what becomes of the lists of one kustomization.
struct ListEdits {
  /// Each field has the new text of some entries by their positions. An entry that goes has none.
  std::map<std::string_view, std::map<std::size_t, std::optional<std::string>>> entries{};
  std::vector<std::string> new_resources{};
};

/// Names a file that lies beside the source, the way that the listing names the source if that leads there.
std::string entry_for(const std::string& file, const kustomize::Directory& from, const Listing& listing) {
  const std::string_view written = listing.entry().text();
  const std::string alike = std::string(written.substr(0, written.rfind('/') + 1)) + fs::path(file).filename().string();
  std::error_code missing;
  const fs::path directory = fs::canonical(fs::path(kustomize::path_named_by(from, alike)).parent_path(), missing);
  const bool leads_there = !krm::is_inline_text(written) && directory == fs::path(file).parent_path();
  return leads_there ? alike : fs::path(file).lexically_relative(from.path).string();
}

/// kustomize runs inline configs before those in files, so one that becomes a file goes ahead of the other files.
std::vector<yaml::Node> edited_items(const yaml::Node& list,
                                     const std::map<std::size_t, std::optional<std::string>>& entries,
                                     yaml::Arena& arena) {
  std::vector<yaml::Node> items;
  std::optional<std::ptrdiff_t> first_file;
  for (std::size_t position = 0; position < list.items().size(); ++position) {
    const yaml::Node old = list.items()[position];
    const bool was_inline = krm::is_inline_text(old.text());
    if (!was_inline && !first_file) first_file = std::ssize(items);
    const auto edit = entries.find(position);
    if (edit == entries.end()) {
      items.push_back(old);
    } else if (const std::optional<std::string>& text = edit->second) {
      yaml::Node fresh = yaml::make_string(arena, *text);
      if (!was_inline && (old.style == yaml::Style::SingleQuoted || old.style == yaml::Style::DoubleQuoted))
        fresh.style = old.style;
      if (was_inline && first_file) {
        items.insert(items.begin() + (*first_file)++, fresh);
      } else {
        items.push_back(yaml::stand_in(old, fresh));
      }
    }
  }
  return items;
}

std::string edited_kustomization(const kustomize::Directory& directory, const ListEdits& edits) {
  const SourceText& old = *directory.file->stream.source;
  rewrite::DocumentEdit document(old.name(), std::string(old.text()));
  const auto key_of = [&](std::string_view field) { return std::string(krm::folded_key(document.root(), field)); };
  for (const auto& [field, entries] : edits.entries) {
    const yaml::Node list = document.root()[key_of(field)];
    const std::vector<yaml::Node> items = edited_items(list, entries, document.arena());
    const yaml::Node now = items.empty() ? yaml::Node() : yaml::with_items(document.arena(), list, items);
    document.set_root(yaml::set(document.arena(), document.root(), key_of(field), now));
  }
  for (const std::string& entry : edits.new_resources)
    document.add(key_of("resources"), rewrite::scalar_text(entry), key_of("transformers"));
  return old.encode(document.text());
}

class ChangeCollector {
 public:
  void add(const Source& source) {
    if (source.listings.empty()) return;
    const std::string created = source.translation.created.empty() ? "" : put_created(source);
    list_created(source, created);

    const std::string transformers =
        source.settings.ejects ? ejected_path(source, "transformers") : kustomize::compiled_path(source.path);
    put(source, transformers, source.translation.transformers, source.is_compiled());
    for (const Listing& each : source.listings) {
      if (source.settings.ejects || !each.is_generated)
        lists_[each.holder].entries[each.field][each.position] = entry_for(transformers, *each.holder, each);
    }
    if (source.settings.ejects) return;
    if (source.is_inline) changes_[source.path] = in_style_of(source, source.stream->source->text());
    const std::string old = kustomize::created_path(source.path);
    if (created.empty() && !kustomize::source_of_created(old).empty()) changes_[old] = std::nullopt;
  }

  rewrite::Changes take() {
    for (const auto& [directory, edits] : lists_)
      changes_[directory->file->path] = edited_kustomization(*directory, edits);
    return std::move(changes_);
  }

 private:
  /// A new file has the line breaks of the kustomization.
  static std::string in_style_of(const Source& source, std::string_view text) {
    const std::string_view model = source.listings.front().holder->file->stream.source->text();
    return rewrite::with_line_breaks(text, yaml::Lines(model).line_break(0));
  }

  /// Gives a free name like the source's, which does not mention patchset.
  [[nodiscard]] std::string ejected_path(const Source& source, const std::string& word) const {
    static const RE2 kOwnName("(?i)[-_.]?patch-?sets?(?:-\\d+$)?", RE2::Latin1);
    const fs::path path = source.path;
    std::string stem = path.stem();
    RE2::GlobalReplace(&stem, kOwnName, "");
    stem.erase(0, stem.find_first_not_of("-_."));
    const auto is_taken = [&](const std::string& each) {
      return os::is_on_disk(each + ".yaml") || changes_.contains(each + ".yaml");
    };
    return rewrite::first_free(path.parent_path() / (stem.empty() ? word : stem + "-" + word), is_taken) + ".yaml";
  }

  /// Git may have changed the line breaks of a file, which is then still up to date.
  void put(const Source& source, const std::string& path, const std::string& documents, bool is_ours) {
    const std::string text = source.settings.ejects ? documents : kustomize::generated_head(source.path) + documents;
    if (os::is_on_disk(path) || changes_.contains(path)) {
      std::error_code missing;
      const bool is_plain = !changes_.contains(path) && fs::is_regular_file(fs::symlink_status(path, missing));
      const SourceText old(path, is_plain ? os::read_file(path, kMaxInputBytes) : "");
      std::string_view found = old.text();
      if (found.starts_with(kBom)) found.remove_prefix(kBom.size());
      if (rewrite::with_line_breaks(found) == rewrite::with_line_breaks(text)) return;
      if (!is_plain || !(is_ours || kustomize::has_generated_head(old))) {
        throw Error(Code::NotCompiled, {.file = kustomize::display_path(path)},
                    "this name is needed for a generated file, and another file has it",
                    "rename that file, or the PatchSet's");
      }
    }
    changes_[path] = in_style_of(source, text);
  }

  std::string put_created(const Source& source) {
    std::string path =
        source.settings.ejects ? ejected_path(source, "resources") : kustomize::created_path(source.path);
    put(source, path, source.translation.created, false);
    return path;
  }

  /// Has those list the file that run the source, and no others. The path is empty if nothing is created.
  void list_created(const Source& source, const std::string& path) {
    const auto runs_it = [&](const Listing& each) {
      return !path.empty() && std::ranges::count(source.listings, each.lister, &Listing::lister) > 0;
    };
    std::set<const kustomize::Directory*> served;
    for (const Listing& each : source.created_listings) {
      if (!runs_it(each) || !served.insert(each.lister).second) {
        lists_[each.holder].entries[each.field][each.position] = std::nullopt;
      } else if (source.settings.ejects) {
        lists_[each.holder].entries[each.field][each.position] = entry_for(path, *each.holder, each);
      }
    }
    for (const Listing& each : source.listings) {
      if (runs_it(each) && served.insert(each.lister).second)
        lists_[each.lister].new_resources.push_back(entry_for(path, *each.lister, each));
    }
  }

  rewrite::Changes changes_;
  std::map<const kustomize::Directory*, ListEdits> lists_;
};

}  // namespace

rewrite::Changes changes_for(std::span<const Source* const> sources) {
  ChangeCollector collector;
  for (const Source* source : sources) collector.add(*source);
  return collector.take();
}

std::set<std::string> files_to_remove(std::span<const Source* const> sources,
                                      const rewrite::FileReferences& references) {
  std::set<std::string> gone;
  std::set<std::string> own_files;
  for (const Source* source : sources) {
    std::set<std::string> generated;
    if (const std::string path = kustomize::compiled_path(source->path); !kustomize::source_of_compiled(path).empty())
      generated.insert(path);
    if (const std::string path = kustomize::created_path(source->path); !kustomize::source_of_created(path).empty())
      generated.insert(path);
    std::set<std::string> leavers = generated;
    leavers.insert(source->path);
    for (const auto* listings : {&source->listings, &source->created_listings}) {
      for (const Listing& each : *listings) leavers.insert(each.holder->file->path);
    }
    const auto is_unread = [&](const std::string& path) { return references.other_reader(path, {}, leavers).empty(); };
    // A generated file that stays needs its source.
    if (!std::ranges::all_of(generated, is_unread)) continue;
    gone.merge(generated);
    if (source->listings.empty() || source->is_inline || !is_unread(source->path)) continue;
    gone.insert(source->path);
    own_files.insert(source->own_files.begin(), source->own_files.end());
  }
  std::erase_if(own_files, [&](const std::string& path) { return !references.other_reader(path, {}, gone).empty(); });
  gone.merge(own_files);
  return gone;
}

}  // namespace patchset::compile

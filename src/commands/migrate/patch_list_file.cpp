#include "patch_list_file.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "patch_occurrence.hpp"
#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/krm/kustomization.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;

/// An element of `patchesStrategicMerge` is a path, or the patch itself.
Entry with_source_field(const Entry& bare, yaml::Arena& arena) {
  const bool is_inline = kustomize::inline_patch_of(bare.node).exists();
  const std::size_t start = bare.node.begin;
  const std::size_t rest = yaml::Lines(bare.text).next_line(start);
  std::string text = bare.text.substr(0, rest).insert(start, is_inline ? "patch: " : "path: ");
  return Entry::of(bare.lead, text + indented(bare.text.substr(rest), yaml::Lines(bare.text).column(start)), arena);
}

/// Writes anew an item that cannot be copied line by line, since it is in brackets or shares an anchor with others.
Entry rewritten_entry(const Node& item, std::span<const std::string_view> comments, yaml::Arena& arena) {
  const std::string text = block_text("", item);
  const std::size_t dash = yaml::Lines(text).skip_trivia(0);
  std::string lead;
  for (const std::string_view comment : comments) {
    if (text.find(comment, dash) == std::string::npos) lead.append(comment).append("\n");
  }
  return Entry::of(lead, text.substr(dash), arena);
}

class EntryReader {
 public:
  EntryReader(const Node& document, yaml::Arena& arena)
      : document_(document), lines_(document.source->text()), arena_(arena) {}

  void read(std::string_view field) {
    const Node items = document_[field];
    const Node key = document_.find(field)->key;
    FieldLines place{key.begin, key.begin, lines_.line_end(items.end)};
    if (yaml::is_block_collection(document_)) place = FieldLines::of(document_, field);
    (list_.entries.empty() ? list_.heading : list_.trailer) +=
        dedented(lines_.between(place.begin, place.key), lines_.column(key.begin));
    yaml::is_block_collection(items) ? read_block(key, items, place) : read_flow(items, place);
  }

  EntryList finish() && { return std::move(list_); }

 private:
  void read_block(const Node& key, const Node& items, const FieldLines& place) {
    const std::size_t column = lines_.column(yaml::content_begin(items));
    if (list_.entries.empty()) list_.indent = column - lines_.column(key.begin);
    std::size_t done = lines_.next_line(key.end);
    keep_comments(place.key, done);
    const std::vector<yaml::Block> blocks = yaml::find_blocks(items, yaml::written_children(items), done);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const std::size_t start = lines_.line_start(blocks[i].begin);
      list_.trailer += dedented(lines_.between(done, start), column);
      done = blocks[i].tail;
      const Node& item = items.items()[i];
      add(item, item.has(yaml::kLinked) ? rewritten_entry(item, comments(start, done), arena_)
                                        : Entry::of("", dedented(lines_.between(start, done), column), arena_));
    }
    list_.trailer += dedented(lines_.between(done, place.end), column);
  }

  void read_flow(const Node& items, const FieldLines& place) {
    std::size_t done = place.key;
    for (const Node& item : items.items()) {
      const std::size_t end = std::max(done, std::min(lines_.line_end(item.end), place.end));
      add(item, rewritten_entry(item, comments(done, end), arena_));
      done = end;
    }
    keep_comments(done, place.end);
  }

  void add(const Node& written, Entry entry) {
    entry.lead.insert(0, std::exchange(list_.trailer, ""));
    list_.entries.push_back(entry.node.is_string() ? with_source_field(entry, arena_) : std::move(entry));
    list_.entries.back().written = written;
  }

  [[nodiscard]] std::vector<std::string_view> comments(std::size_t from, std::size_t to) const {
    return comments_in(*document_.source, {&document_, 1}, from, to);
  }

  void keep_comments(std::size_t from, std::size_t to) {
    for (const std::string_view comment : comments(from, to)) list_.trailer.append(comment).append("\n");
  }

  Node document_;
  yaml::Lines lines_;
  yaml::Arena& arena_;
  EntryList list_;  ///< Its trailer becomes the lead of the next entry.
};

using FieldNames = std::set<std::string_view>;

/// kustomize applies `patchesJson6902` after `namespace`, the name's affixes, labels and annotations, and before
/// `replicas`, `images` and `replacements`. No function can run there, so an entry has to choose a side. That choice
/// goes by what the entry touches, since `kustomize edit` may add any of those fields later.
struct Side {
  bool needs_early = false;
  bool needs_late = false;
};

bool has_field_among(const Node& value, const FieldNames& names) {
  return std::ranges::any_of(value.items(), [&](const Node& item) { return has_field_among(item, names); }) ||
         std::ranges::any_of(value.entries(), [&](const yaml::MapEntry& field) {
           return names.contains(field.key.text()) || has_field_among(field.value, names);
         });
}

/// Tells whether the pointer leads to or into one of the `fields`, or ends at one of their `parents`.
bool touches(std::vector<std::string> tokens, const FieldNames& fields, const FieldNames& parents) {
  if (std::ranges::any_of(tokens, [&](const std::string& token) { return fields.contains(token); })) return true;
  if (!tokens.empty() && tokens.back().find_first_not_of("-0123456789") == std::string::npos) tokens.pop_back();
  return tokens.empty() || parents.contains(tokens.back());
}

void add_needs_of(const Node& operation, Side& side) {
  static const FieldNames kSetAfter = {"image", "replicas"};
  static const FieldNames kAboveThoseAfter = {"spec", "template", "jobTemplate", "containers", "initContainers"};
  static const FieldNames kSetBefore = {"namespace", "labels", "annotations", "selector", "matchLabels"};
  static const FieldNames kAboveThoseBefore = {"spec",     "template", "jobTemplate",
                                               "metadata", "subjects", "volumeClaimTemplates"};
  // The steps before the entry go by the old kind and name, and `replicas` selects by the new ones.
  static const FieldNames kIdentity = {"/kind", "/metadata", "/metadata/name"};
  if (operation["op"].text() != "test" && kIdentity.contains(operation["path"].text())) side = {true, true};
  for (const Node& pointer : {operation["path"], operation["from"]}) {
    if (!pointer.exists()) continue;
    const std::vector<std::string> tokens = pointer_tokens(pointer.text());
    side.needs_early = side.needs_early || touches(tokens, kSetAfter, kAboveThoseAfter) ||
                       has_field_among(operation["value"], kSetAfter);
    side.needs_late = side.needs_late || touches(tokens, kSetBefore, kAboveThoseBefore) ||
                      has_field_among(operation["value"], kSetBefore) || kIdentity.contains(pointer.text());
  }
}

Side side_of(const Entry& entry, const PatchListFile& list_file, kustomize::Store& store, yaml::Arena& arena) {
  std::vector<Node> documents;
  // A patch that cannot be read stays where it is, for the build to report.
  Diagnostics().attempt([&] { documents = roots_of(list_file.read_patch(entry, store, arena)); });
  if (documents.empty()) return {true, true};
  const Node target = entry.node["target"];
  Side side{.needs_early = !list_file.directory->field("replacements").items().empty(),
            .needs_late = target["labelSelector"].is_set() || target["annotationSelector"].is_set()};
  for (const Node& operation : documents.front().items()) add_needs_of(operation, side);
  return side;
}

/// Divides the entries of `patchesJson6902`, which end the early list, and returns false if one needs both sides. One
/// that needs neither goes late unless an early one follows it, since it must still run after a patch added later.
bool choose_sides(PatchListFile& list_file, kustomize::Store& store, yaml::Arena& arena) {
  auto& [early, late] = list_file.lists;
  const std::size_t first = early.entries.size() - list_file.directory->field("patchesJson6902").items().size();
  bool early_one_follows = false;
  for (std::size_t end = early.entries.size(); end > first; --end) {
    const auto entry = early.entries.begin() + static_cast<std::ptrdiff_t>(end - 1);
    const Side side = side_of(*entry, list_file, store, arena);
    if (side.needs_early && side.needs_late) return false;
    early_one_follows = early_one_follows || side.needs_early;
    if (early_one_follows && !side.needs_late) continue;
    if (!early_one_follows && late.entries.empty()) late.trailer = std::exchange(early.trailer, "");
    late.entries.insert(late.entries.begin(), std::move(*entry));
    early.entries.erase(entry);
  }
  late.indent = early.indent;
  if (early.entries.empty()) late.heading = std::exchange(early.heading, "");
  return true;
}

}  // namespace

Entry Entry::of(std::string lead, std::string text, yaml::Arena& arena) {
  const Node item = roots_of(yaml::parse("an entry", text, arena)).at(0).items()[0];
  return {std::move(lead), std::move(text), item};
}

std::string Entry::comment() const {
  static const RE2 kLastParagraph(R"((?:^|\n)((?: *#.*\n)*)$)", RE2::Latin1);
  static const RE2 kDisabledEntry(R"(# *- +(?:(?:path|patch|target|use):|\S+\.ya?ml\n))", RE2::Latin1);
  std::string paragraph;
  RE2::PartialMatch(lead, kLastParagraph, &paragraph);
  return RE2::PartialMatch(paragraph, kDisabledEntry) ? "" : paragraph;
}

std::string EntryList::text() const {
  std::string items;
  for (const Entry& entry : entries) items += entry.lead + entry.text;
  return heading + "patches:\n" + indented(items + trailer, indent);
}

EntryList read_entries(const Node& document, std::span<const std::string_view> fields, yaml::Arena& arena) {
  EntryReader reader(document, arena);
  for (const std::string_view field : fields) reader.read(field);
  return std::move(reader).finish();
}

Error json6902_stays(const kustomize::Directory& directory) {
  return Error(Code::NotMigrated, {.file = kustomize::display_path(directory.file->path)},
               "its `patchesJson6902` stay, since an entry has to run after `namespace`, `namePrefix` and `labels` but "
               "before `replicas`, `images` and `replacements`, where no PatchSet can",
               "split that entry, or move it to `patches` and compare the build; then run this again");
}

bool merges_a_list(const Node& patch) {
  return std::ranges::any_of(
      patch.entries(), [](const yaml::MapEntry& field) { return field.value.is_list() || merges_a_list(field.value); });
}

PatchListFile PatchListFile::of(const kustomize::Directory& directory, bool keeps_json6902, kustomize::Store& store,
                                yaml::Arena& arena) {
  if (std::ranges::any_of(directory.field("patches").items(), &Node::is_string)) {
    throw Error(Code::NotMigrated, {.file = kustomize::display_path(directory.file->path)},
                "its `patches` lists a bare file name, which kustomize 5 refuses", "write each as `- path: FILE`");
  }
  std::vector<std::string_view> fields = patch_fields_of(directory.document);
  if (keeps_json6902) fields.pop_back();
  if (fields.empty()) throw json6902_stays(directory);
  PatchListFile list_file{
      &directory, directory.file, {read_entries(directory.document, fields, arena)}, fields, keeps_json6902};
  if (keeps_json6902 || choose_sides(list_file, store, arena)) return list_file;
  return of(directory, true, store, arena);
}

bool PatchListFile::could_keep_json6902() const {
  return !keeps_json6902 && fields.size() > 1 && !directory->field("patchesJson6902").items().empty();
}

std::string PatchListFile::file_of(const Entry& entry) const {
  return entry.node["repository"].exists() ? "" : kustomize::patch_file_of(*directory, entry.node);
}

yaml::Stream PatchListFile::read_patch(const Entry& entry, kustomize::Store& store, yaml::Arena& arena) const {
  return kustomize::read_patch(*directory, entry.node["repository"].exists() ? Node() : entry.node, store, arena);
}

}  // namespace patchset::commands::migrate

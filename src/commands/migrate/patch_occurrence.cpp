#include "patch_occurrence.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/secret_patch.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;

/// Spells the structure of a patch, without the values that a parameter could stand for.
std::string shape_of(const Node& node, const KeyTrail& trail, bool hides_lists) {
  const bool is_hidden = node.is_list() ? hides_lists && !is_container_list(trail.back()) : !node.is_map();
  if (is_hidden && can_be_argument(node))
    return node.is_list() ? "<list>" : node.kind == yaml::Kind::Bool ? "<switch>" : "<value>";
  if (!node.is_collection()) return yaml::canonical_json(node) + (node.style == yaml::Style::Plain ? "bare" : "");
  std::string items;
  for (const Node& item : node.items()) items += shape_of(item, extended(trail, item["name"].text()), hides_lists);
  std::set<std::string> fields;
  for (const yaml::MapEntry& field : node.entries()) {
    const std::string_view key = field.key.text();
    // Patches of two variables or volumes are different patches. A container is often named after its workload.
    const bool names_element = key == "name" && trail.size() > 1 && trail.back() == field.value.text() &&
                               !is_container_list(trail[trail.size() - 2]);
    fields.insert(yaml::quoted(key) + (names_element || is_structural(trail, field)
                                           ? yaml::canonical_json(field.value)
                                           : shape_of(field.value, extended(trail, key), hides_lists)));
  }
  return node.is_list() ? "[" + items + "]" : fmt::format("{{{}}}", fmt::join(fields, ""));
}

std::string shape_of(const PatchOccurrence& occurrence, bool hides_lists) {
  std::string shape = yaml::canonical_json(occurrence.options()) + (occurrence.has_target() ? "aimed" : "");
  for (const auto& [field, value] : occurrence.target)
    shape += field + (field == "name" || field == "namespace" ? "" : yaml::quoted(value));
  for (const Node& body : occurrence.bodies) {
    if (body.is_map()) shape += shape_of(body, {}, hides_lists);
    for (const Node& operation : body.items()) {
      for (const char* field : {"op", "path", "from"}) shape += yaml::quoted(operation[field].text());
      const KeyTrail trail = pointer_tokens(operation["path"].text());
      shape += trail.empty() ? yaml::canonical_json(operation) : shape_of(operation["value"], trail, hides_lists);
    }
  }
  return shape;
}

bool has_only(const Node& map, std::initializer_list<std::string_view> fields) {
  return std::ranges::all_of(
      map.entries(), [&](const yaml::MapEntry& each) { return std::ranges::count(fields, each.key.text()) > 0; });
}

/// Tells whether kustomize's `patches` could have this entry.
bool is_plain_entry(const Node& entry) {
  return has_only(entry, {"path", "patch", "target", "options"}) &&
         has_only(entry["options"], {"allowNameChange", "allowKindChange"});
}

/// Comment lines that follow one another are one paragraph.
void add_comments(const yaml::Stream& stream, PatchOccurrence& occurrence) {
  const std::string_view text = stream.source->text();
  const yaml::Lines lines(text);
  std::size_t continuation = std::string::npos;
  for (const std::string_view comment : comments_in(stream)) {
    const std::size_t at = comment.data() - text.data();
    if (at != continuation) occurrence.comments.emplace_back();
    occurrence.comments.back().append(comment).append("\n");
    continuation = lines.skip_blanks(lines.next_line(at));
  }
}

/// A target's values are regular expressions.
std::string as_pattern(std::string_view literal) {
  std::string pattern;
  for (const char c : literal) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

Target target_named_by(const Node& patch) {
  const krm::Identity id = krm::Identity::of(patch);
  Target target = {{"kind", std::string(id.kind)}, {"name", as_pattern(id.name)}};
  if (!id.ns.empty()) target["namespace"] = id.ns;
  return target;
}

void separate_target_and_bodies(PatchOccurrence& occurrence, yaml::Arena& arena) {
  const Node written = krm::folded_field(occurrence.entry->node, "target");
  const Node& first = occurrence.documents.front();
  occurrence.target = read_target(written);
  occurrence.bodies = occurrence.documents;
  if (occurrence.documents.size() > 1 || !first.is_map() || occurrence.options().size > 0) return;
  const Node body = without_identity(first, arena);
  const bool has_glob = (std::string(first["kind"].text()) + std::string(first["metadata"]["name"].text())).find('*') !=
                        std::string::npos;
  if (body.size == 0 || (!written.is_set() && has_glob)) return;
  occurrence.bodies = {body};
  occurrence.is_named = !written.is_set();
  if (occurrence.is_named) occurrence.target = target_named_by(first);
}

/// Every guarded PatchSet has this entry, and a guard must not depend on a library.
bool deletes_the_guard(const PatchOccurrence& occurrence) {
  return occurrence.is_deletion() && field_of(occurrence.target, "name") == "patchset-guard";
}

PatchOccurrence read_occurrence(const PatchListFile& list_file, const Entry& entry, kustomize::Store& store,
                                yaml::Arena& arena) {
  PatchOccurrence occurrence{&list_file, &entry, list_file.file_of(entry)};
  occurrence.lines = count_lines(entry.comment() + entry.text);
  if (!entry.comment().empty()) occurrence.comments.push_back(dedented(entry.comment(), std::string::npos));
  // A patch that cannot be read stays where it is, for the build to report.
  Diagnostics().attempt([&] {
    const yaml::Stream& source = occurrence.source = list_file.read_patch(entry, store, arena);
    add_comments(yaml::parse("an entry", entry.text, arena), occurrence);
    add_comments(source, occurrence);
    occurrence.documents = roots_of(source);
  });
  if (!std::ranges::all_of(occurrence.documents, &Node::is_collection)) occurrence.documents.clear();
  if (occurrence.documents.empty()) return occurrence;

  separate_target_and_bodies(occurrence, arena);
  occurrence.shape = shape_of(occurrence, false);
  occurrence.outline = shape_of(occurrence, true);
  occurrence.content = occurrence.shape;
  for (const auto& [field, value] : occurrence.target) occurrence.content += yaml::quoted(value);
  for (const Node& body : occurrence.bodies) occurrence.content += yaml::canonical_json(body);
  // A library has more readers than the repository that it came from.
  const auto is_secret = [&](const Node& patch) { return is_secret_patch(entry.node, patch); };
  occurrence.is_shareable = is_plain_entry(entry.node) && !entry.written.has(yaml::kLinked) &&
                            std::ranges::none_of(occurrence.documents, is_secret) && !deletes_the_guard(occurrence);
  return occurrence;
}

/// A comment in the plural is a heading for the entries down to the next comment, blank line or change of sort.
void find_headings(Occurrences& list) {
  static const RE2 kPlural(R"((?i)\b(?:these|following|patches|below)\b)", RE2::Latin1);
  for (std::size_t i = 0; i < list.size(); ++i) {
    PatchOccurrence& own = list[i];
    if (RE2::PartialMatch(own.entry->comment(), kPlural)) {
      own.heading = own.comments.front();
      own.comments.erase(own.comments.begin());
    } else if (i > 0 && own.entry->lead.empty() && own.is_deletion() == list[i - 1].is_deletion()) {
      own.heading = list[i - 1].heading;
    }
  }
}

}  // namespace

std::vector<Occurrences> read_occurrences(const std::list<PatchListFile>& list_files, kustomize::Store& store,
                                          yaml::Arena& arena) {
  std::vector<Occurrences> lists;
  std::map<std::string, std::ptrdiff_t> namers;
  for (const PatchListFile& list_file : list_files) {
    Occurrences& list = lists.emplace_back();
    for (const Entry& entry : list_file.lists.early.entries)
      ++namers[list.emplace_back(read_occurrence(list_file, entry, store, arena)).file];
    find_headings(list);
  }
  for (Occurrences& list : lists) {
    for (PatchOccurrence& each : list) {
      if (each.is_shareable && !each.file.empty())
        each.lines += count_lines(store.file(each.file).stream.source->text()) / namers[each.file];
    }
  }
  return lists;
}

KeyTrail extended(KeyTrail trail, std::string_view step) {
  if (!step.empty()) trail.emplace_back(step);
  return trail;
}

bool is_structural(const KeyTrail& trail, const yaml::MapEntry& field) {
  const std::string_view key = field.key.text();
  if (trail.empty() && (key == "apiVersion" || key == "kind")) return true;
  return key.starts_with('$') || (trail == KeyTrail{"metadata"} && (key == "name" || key == "namespace"));
}

bool can_be_argument(const Node& node) {
  if (!node.is_set() || node.has(yaml::kTagged | yaml::kLinked)) return false;
  if (node.is_collection()) {
    return std::ranges::all_of(node.items(), can_be_argument) &&
           std::ranges::all_of(node.entries(), [](const yaml::MapEntry& field) {
             return !field.key.text().starts_with('$') && can_be_argument(field.key) && can_be_argument(field.value);
           });
  }
  if (!node.is_string()) return yaml::canonical(node) == node.text();
  if (node.style == yaml::Style::Plain && yaml::yaml11_boolean(node.text())) return false;
  // Text that is written over several lines would become one long line.
  const std::string_view written =
      node.source != nullptr ? node.source->text().substr(node.begin, node.end - node.begin) : "";
  return written.find('\n') == std::string_view::npos && node.text().find('\n') == std::string_view::npos;
}

std::vector<std::string> pointer_tokens(std::string_view pointer) {
  std::vector<std::string> tokens;
  for (std::size_t i = 0; i < pointer.size(); ++i) {
    if (pointer[i] == '/' || tokens.empty()) tokens.emplace_back();
    if (pointer[i] == '~' && i + 1 < pointer.size()) {
      tokens.back() += pointer[++i] == '1' ? '/' : '~';
    } else if (pointer[i] != '/') {
      tokens.back() += pointer[i];
    }
  }
  return tokens;
}

bool PatchOccurrence::is_deletion() const {
  return std::ranges::all_of(documents, [](const Node& patch) { return patch["$patch"].text() == "delete"; });
}

Target read_target(const Node& target) {
  Target fields;
  for (const auto& [key, value] : target.entries()) {
    if (!value.text().empty()) fields.emplace(key.text(), value.text());
  }
  return fields;
}

std::string field_of(const Target& target, const std::string& field) {
  const auto found = target.find(field);
  return found != target.end() ? found->second : "";
}

std::string literal_of(const Target& target, const std::string& field) {
  std::string value = field_of(target, field);
  if (value.find_first_of("+*?()|[]{}^$") != std::string::npos) return "";
  std::erase(value, '\\');
  return value;
}

Node without_identity(const Node& patch, yaml::Arena& arena) {
  const Node metadata = yaml::set(arena, yaml::set(arena, patch["metadata"], "name", {}), "namespace", {});
  const Node body = yaml::set(arena, yaml::set(arena, patch, "apiVersion", {}), "kind", {});
  return yaml::set(arena, body, "metadata", metadata.size > 0 ? metadata : Node());
}

}  // namespace patchset::commands::migrate

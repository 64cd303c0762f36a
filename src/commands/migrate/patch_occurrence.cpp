#include "patch_occurrence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/scalar.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/secret_patch.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::commands::migrate {
namespace {

using yaml::Node;
using Trail = std::vector<std::string>;

Trail extended(Trail trail, std::string_view step) {
  if (!step.empty()) trail.emplace_back(step);
  return trail;
}

/// Some fields say what the patch is, not what it sets.
bool is_structural(const Trail& trail) {
  static const std::vector<Trail> kIdentity = {
      {"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}};
  return std::ranges::find(kIdentity, trail) != kIdentity.end();
}

class ShapeReader {
 public:
  explicit ShapeReader(PatchOccurrence& occurrence) : occurrence_(occurrence) {}

  void read_operation(const Node& operation) {
    for (const char* field : {"op", "path", "from"}) occurrence_.shape += yaml::quoted(operation[field].text());
    read(operation["value"], pointer_tokens(operation["path"].text()), false);
  }

  void read(const Node& node, const Trail& trail, bool is_merge) {
    if (node.is_map()) return read_map(node, trail, is_merge);
    if (node.is_list()) {
      occurrence_.shape += '[';
      for (const Node& item : node.items()) read(item, extended(trail, item["name"].text()), is_merge);
      occurrence_.shape += ']';
    } else if (can_be_argument(node) && !trail.empty() && !(is_merge && is_structural(trail))) {
      occurrence_.shape += node.kind == yaml::Kind::Bool ? "<switch>" : "<value>";
      occurrence_.values.push_back({node, trail});
    } else {
      add_fixed(node);
    }
  }

 private:
  void add_fixed(const Node& node) {
    const bool is_bare_word = node.style == yaml::Style::Plain && yaml::yaml11_boolean(node.text());
    occurrence_.shape += std::string(is_bare_word ? "bare" : yaml::describe(node.kind)) + yaml::quoted(node.text());
  }

  void read_map(const Node& map, const Trail& trail, bool is_merge) {
    std::vector<yaml::MapEntry> entries(map.entries().begin(), map.entries().end());
    std::ranges::sort(entries, {}, [](const yaml::MapEntry& each) { return each.key.text(); });
    occurrence_.shape += '{';
    for (const auto& [key, value] : entries) {
      occurrence_.shape += yaml::quoted(key.text());
      // Patches of two variables or volumes are different patches. A container is often named after its workload.
      const bool names_element = key.text() == "name" && trail.size() > 1 && trail.back() == value.text() &&
                                 trail[trail.size() - 2] != "containers";
      if (key.text().starts_with('$') || names_element) {
        occurrence_.shape += yaml::canonical_json(value);
      } else {
        read(value, extended(trail, key.text()), is_merge);
      }
    }
    occurrence_.shape += '}';
  }

  PatchOccurrence& occurrence_;
};

/// Adds the structure of one body of a patch to its `shape`, and the rest to its `values`.
void add_shape(const Node& body, PatchOccurrence& occurrence) {
  ShapeReader reader(occurrence);
  if (body.is_map()) reader.read(body, {}, true);
  for (const Node& operation : body.items()) reader.read_operation(operation);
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

void add_comments(const yaml::Stream& stream, PatchOccurrence& occurrence) {
  for (const std::string_view comment : comments_in(stream)) occurrence.comments.emplace_back(comment);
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
  const Node written = occurrence.entry->node["target"];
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

bool writes_to(const PatchOccurrence& occurrence, std::string_view path) {
  return std::ranges::any_of(occurrence.documents.front().items(),
                             [&](const Node& operation) { return operation["path"].text() == path; });
}

void note_what_is_touched(PatchOccurrence& occurrence) {
  if (occurrence.options()["allowKindChange"].exists() || writes_to(occurrence, "/kind")) return;
  occurrence.touched_kind = literal_of(occurrence.target, "kind");
  if (!occurrence.options()["allowNameChange"].exists() && !writes_to(occurrence, "/metadata/name"))
    occurrence.touched_name = literal_of(occurrence.target, "name");
}

/// Every guarded PatchSet has this entry, and a guard must not depend on a library.
bool deletes_the_guard(const PatchOccurrence& occurrence) {
  return occurrence.is_deletion() && field_of(occurrence.target, "name") == "patchset-guard";
}

}  // namespace

bool can_be_argument(const Node& node) {
  if (!node.is_scalar() || node.is_null() || node.has(yaml::kTagged | yaml::kLinked)) return false;
  if (!node.is_string()) return yaml::canonical(node) == node.text();
  const bool is_ambiguous = node.style == yaml::Style::Plain && yaml::yaml11_boolean(node.text());
  return !is_ambiguous && node.text().find('\n') == std::string_view::npos;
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

std::string Value::text() const {
  yaml::Arena arena;
  return node.is_string() ? yaml::spell(yaml::make_string(arena, node.text()), {}, true) : std::string(node.text());
}

bool PatchOccurrence::is_deletion() const {
  return std::ranges::all_of(documents, [](const Node& patch) { return patch["$patch"].text() == "delete"; });
}

PatchOccurrence read_occurrence(const PatchListFile& list_file, const EntryList& list, const Entry& entry,
                                kustomize::Store& store, yaml::Arena& arena) {
  PatchOccurrence occurrence{&list_file, &list, &entry, list_file.file_of(entry)};
  if (!is_plain_entry(entry.node)) return occurrence;
  // A patch that cannot be read stays where it is, for the build to report.
  Diagnostics ignored;
  ignored.attempt([&] {
    const yaml::Stream source = list_file.read_patch(entry, store, arena);
    add_comments(yaml::parse("an entry", entry.lead + entry.text, arena), occurrence);
    add_comments(source, occurrence);
    occurrence.documents = roots_of(source);
  });
  if (occurrence.documents.empty() || !std::ranges::all_of(occurrence.documents, &Node::is_collection))
    return occurrence;

  occurrence.place = fmt::format("{}\n{}", list_file.file->path,
                                 occurrence.file.empty() ? fmt::to_string(fmt::ptr(&entry)) : occurrence.file);
  separate_target_and_bodies(occurrence, arena);
  note_what_is_touched(occurrence);
  occurrence.shape = yaml::quoted(field_of(occurrence.target, "kind")) +
                     (occurrence.options().size > 0 ? yaml::canonical_json(occurrence.options()) : "");
  for (const Node& body : occurrence.bodies) add_shape(body, occurrence);
  // A library has more readers than the repository that it came from.
  const auto is_secret = [&](const Node& patch) { return is_secret_patch(entry.node, patch); };
  occurrence.is_shareable = std::ranges::none_of(occurrence.documents, is_secret) && !deletes_the_guard(occurrence) &&
                            !(list_file.keeps_list_merges && std::ranges::any_of(occurrence.documents, merges_a_list));
  return occurrence;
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

bool commute(const PatchOccurrence& a, const PatchOccurrence& b) {
  const auto differ = [](const std::string& x, const std::string& y) { return !x.empty() && !y.empty() && x != y; };
  return differ(a.touched_kind, b.touched_kind) || differ(a.touched_name, b.touched_name);
}

}  // namespace patchset::commands::migrate

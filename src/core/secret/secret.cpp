#include "patchset/core/secret/secret.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <string>
#include <vector>

#include "patchset/base/diag/redact.hpp"
#include "patchset/base/text/suggest.hpp"
#include "patchset/core/secret/patches.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::secret {
namespace {

using yaml::Node;

/// A misspelt field holds a secret all the same.
bool is_data_field(std::string_view key) {
  return edit_distance(key, "data", 2) < 2 || edit_distance(key, "stringData", 3) < 3;
}

/// kubectl's annotation repeats the data, arguments may become it, and a record's digests let a guess be checked.
bool is_telling_annotation(std::string_view key) {
  return key == "kubectl.kubernetes.io/last-applied-configuration" || key == "patchset.dev/applied" ||
         key.starts_with("patchset.dev/with.");
}

Node child_at(const Node& parent, const yaml::Step& step) {
  if (!step.in_list) return parent[step.key];
  if (step.element.exists()) return step.element;
  return step.index < parent.items().size() ? parent.items()[step.index] : Node();
}

Node marked(const Node& value, Zone zone, yaml::Arena& arena) {
  if (!value.is_collection()) return zone == Zone::Value && value.is_set() ? value.with(yaml::kDerived) : value;
  if (zone == Zone::Outside && !contains_secret(value)) return value;
  std::vector<Node> items(value.items().begin(), value.items().end());
  std::vector<yaml::MapEntry> entries(value.entries().begin(), value.entries().end());
  for (Node& item : items) item = marked(item, zone_below(zone, {}, item), arena);
  for (auto& [key, child] : entries) child = marked(child, zone_below(zone, key.text(), child), arena);
  return value.is_list() ? yaml::with_items(arena, value, items) : yaml::with_entries(arena, value, entries);
}

void gather_marked(const Node& node, std::vector<std::string_view>& texts) {
  if (node.has(yaml::kDerived) && !node.text().empty()) texts.push_back(node.text());
  for (const Node& item : node.items()) gather_marked(item, texts);
  for (const yaml::MapEntry& entry : node.entries()) gather_marked(entry.value, texts);
}

/// Masks `word` wherever it is not a part of a longer one.
void mask_word(std::string& text, std::string_view word) {
  const auto is_letter_at = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at > 0 && is_letter_at(at - 1)) || is_letter_at(at + word.size())) continue;
    text.replace(at, word.size(), kMask);
    at += kMask.size() - 1;
  }
}

bool has_marked_part(const Node& value, const Node& resource) {
  const auto has_one = [&](const Node& child) { return has_marked_part(child, resource); };
  return is_marked(value, resource) || std::ranges::any_of(value.items(), has_one) ||
         std::ranges::any_of(value.entries(), has_one, &yaml::MapEntry::value);
}

}  // namespace

Zone zone_of(const Node& root) {
  if (root.is_string()) return spells_out_secret(root.text()) ? Zone::Value : Zone::Outside;
  const std::string_view kind = root["kind"].text();
  if (is_secret_kind(kind) || root["stringData"].exists()) return Zone::Secret;
  return kind == "SecretList" ? Zone::List : Zone::Outside;
}

Zone zone_below(Zone parent, std::string_view key, const Node& child) {
  switch (parent) {
    case Zone::List:
      if (key == "items") return Zone::Items;
      break;
    case Zone::Items:
      if (child["kind"].text().empty()) return Zone::Secret;
      break;
    case Zone::Secret:
      if (is_data_field(key)) return child.is_map() || !child.is_set() ? Zone::Data : Zone::Value;
      if (key == "metadata") return Zone::Metadata;
      break;
    case Zone::Metadata:
      if (key == "annotations") return Zone::Annotations;
      break;
    case Zone::Annotations:
      if (is_telling_annotation(key)) return Zone::Value;
      break;
    case Zone::Data:
    case Zone::Value: return Zone::Value;
    case Zone::Outside: break;
  }
  return zone_of(child);
}

bool contains_secret(const Node& node) {
  return is_secret(node) || std::ranges::any_of(node.items(), contains_secret) ||
         std::ranges::any_of(node.entries(), contains_secret, &yaml::MapEntry::value);
}

Destination follow(const Node& root, std::span<const yaml::Step> trail, Zone at_least) {
  Destination reached{std::max(zone_of(root), at_least)};
  Node node = root;
  for (const yaml::Step& step : trail) {
    if (reached.zone == Zone::Value) break;
    // All data is secret, so a long map of it need not be searched.
    node = reached.zone == Zone::Data ? Node() : child_at(node, step);
    reached = {zone_below(reached.zone, step.key, node), reached.visible_steps + 1};
  }
  return reached;
}

Node marked_copy(const Node& value, const Node& root, std::span<const yaml::Step> trail, yaml::Arena& arena) {
  return marked(value, std::max(follow(root, trail).zone, zone_of(value)), arena);
}

void mask_marked(Diagnostic& diagnostic, const Node& tree, const Node& resource) {
  std::vector<std::string_view> texts;
  gather_marked(tree, texts);
  if (texts.empty() || !contains_secret(resource)) return;
  // One text may be a part of another, which must not be left half masked.
  std::ranges::sort(texts, std::greater(), &std::string_view::size);
  for (const std::string_view text : texts) {
    mask_word(diagnostic.message, text);
    mask_word(diagnostic.hint, text);
  }
}

bool has_secret_part(const Node& value, const Node& resource, std::span<const yaml::Step> trail) {
  std::vector<Node> secrets;
  add_values(value, std::max(follow(resource, trail).zone, zone_of(value)), secrets);
  return std::ranges::any_of(secrets, &Node::is_set) || has_marked_part(value, resource);
}

}  // namespace patchset::secret

#include "patchset/core/schema/visit.hpp"

#include <algorithm>
#include <utility>

#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/pairing.hpp"

namespace patchset::schema {
namespace {

using yaml::Node;
using yaml::Origin;

template <typename Key>
Node cause_for(const std::map<Key, Node>& causes, const Key& key) {
  const auto found = causes.find(key);
  return found != causes.end() ? found->second : Node();
}

}  // namespace

namespace {

/// Whether the node is written in the resource as it came, from where a patch has copied it.
bool is_from_resource(const Node& node, const Visit& visit) {
  if (visit.parent != nullptr) return is_from_resource(node, *visit.parent);
  const Node& original = visit.old;
  return node.source != nullptr && node.source == original.source && node.begin >= original.begin &&
         node.end <= original.end;
}

}  // namespace

Visit visit_child(const Visit& parent, const yaml::MapEntry& now, const yaml::MapEntry& old, std::size_t index) {
  const bool is_version =
      same_origin(old.value, now.value) && (now.value.is_collection() || shared(old.value, now.value));
  return {.parent = &parent,
          .key = now.key,
          .value = now.value,
          .index = index,
          .old = is_version ? old.value : Node(),
          .is_new_key = !same_origin(old.key, now.key)};
}

std::vector<Visit> touched_children(const Visit& visit) {
  std::vector<Visit> children;
  const auto add = [&](const yaml::MapEntry& now, const yaml::MapEntry& old, std::size_t index) {
    const Visit child = visit_child(visit, now, old, index);
    if (child.touched()) children.push_back(child);
  };
  const std::span<const yaml::MapEntry> old = visit.old.entries();
  const std::span<const yaml::MapEntry> now = visit.value.entries();
  constexpr std::size_t kUsualCount = 4;
  children.reserve(kUsualCount);
  const yaml::KeyIndex old_keys(old);
  for (std::size_t i = 0; i < now.size(); ++i) {
    const bool is_aligned = i < old.size() && shared(old[i].key, now[i].key) && same_span(old[i].key, now[i].key);
    if (is_aligned && shared(old[i].value, now[i].value) && same_span(old[i].value, now[i].value)) continue;
    const std::size_t place = is_aligned ? i : old_keys.find(now[i].key);
    add(now[i], place != yaml::KeyIndex::kNone ? old[place] : yaml::MapEntry(), 0);
  }
  if (!visit.value.is_list()) return children;
  const std::vector<std::size_t> from = yaml::pair_items(visit.old, visit.value);
  for (std::size_t i = 0; i < from.size(); ++i)
    add({{}, visit.value.items()[i]}, {{}, from[i] != yaml::kUnpaired ? visit.old.items()[from[i]] : Node()}, i);
  return children;
}

Node made_up_string(std::string_view name) {
  return {.data = name.data(), .size = static_cast<std::uint32_t>(name.size()), .kind = yaml::Kind::String};
}

std::string path_of(const Visit& visit, bool hides_values, std::string_view field) {
  yaml::Trail path;
  if (!field.empty()) path.push_back({.key = field});
  for (const Visit* at = &visit; at->parent != nullptr; at = at->parent) {
    const Type* holder = hides_values ? nullptr : at->parent->type;
    path.push_back({.key = at->key.text(),
                    .in_list = !at->key.exists(),
                    .index = at->index,
                    .element = at->value,
                    .keys = holder != nullptr ? holder->keys : std::span<const std::string_view>()});
  }
  std::reverse(path.begin(), path.end());
  return path.empty() ? "the resource" : yaml::to_string(path);
}

std::string gist_of(const Visit& visit, std::string_view fault) {
  std::string gist(fault);
  for (const Visit* at = &visit; at != nullptr; at = at->parent) gist.insert(0, " ").insert(0, at->key.text());
  return gist;
}

std::string lasting_path_of(const Visit& visit, std::string_view field) {
  std::string path;
  if (visit.parent != nullptr) {
    const Type* holder = visit.parent->type;
    const bool is_keyed = !visit.key.exists() && holder != nullptr && !holder->keys.empty();
    path =
        lasting_path_of(*visit.parent).append("/").append((is_keyed ? visit.value[holder->keys[0]] : visit.key).text());
  }
  return field.empty() ? path : path.append("/").append(field);
}

/// Gives the part of a patch that brought the value here, by itself or in what holds it, if its own place is elsewhere.
Node Blame::carrier_of(const Visit& visit) const {
  for (const Visit* at = &visit; at != nullptr && at->written(); at = at->parent) {
    if (const Node carrier = history_.carrier(at->value); carrier.exists()) return carrier;
    const bool came_with_parent = at->parent != nullptr && at->value.source == at->parent->value.source;
    if (at->value.source != nullptr && !came_with_parent) break;
  }
  return {};
}

Location Blame::value_place(const Visit& visit) const {
  const Node carrier = carrier_of(visit);
  if (carrier.exists()) return carrier.where();
  if (!is_from_resource(visit.value, visit)) return visit.value.where();
  if (visit.key.source != nullptr && !is_from_resource(visit.key, visit)) return visit.key.where();
  return visit.parent != nullptr && visit.parent->written() ? value_place(*visit.parent) : visit.value.where();
}

Location Blame::key_place(const Visit& visit) const {
  const bool in_patch = visit.is_new_key && visit.key.source != nullptr && !carrier_of(visit).exists();
  return in_patch && !is_from_resource(visit.key, visit) ? visit.key.where() : value_place(visit);
}

std::optional<Location> Blame::first_written_place(const Visit& visit) const {
  if (visit.written()) return key_place(visit);
  for (const Visit& child : touched_children(visit)) {
    if (auto where = first_written_place(child)) return where;
  }
  return {};
}

std::optional<Location> Blame::cause(const Visit& visit) const {
  if (!visit.value.is_set()) return cause_of_absence(visit);
  if (visit.written()) return visit.value.is_scalar() ? value_place(visit) : key_place(visit);
  if (!visit.touched()) return {};
  if (const Node remover = history_.remover(visit.value); remover.exists()) return remover.where();
  for (const Visit& child : touched_children(visit)) {
    if (auto where = cause(child)) return where;
  }
  return {};
}

std::optional<Location> Blame::cause_of_absence(const Visit& visit) const {
  const Visit& holder = *visit.parent;
  if (!holder.value.is_set()) return cause_of_absence(holder);
  if (!holder.written() && !holder.old[visit.key.text()].is_set()) return {};
  const Node remover = history_.remover(holder.value, visit.key.text());
  return remover.exists() ? remover.where() : cause(holder);
}

History::Facts& History::facts() {
  if (!facts_) facts_ = std::make_unique<Facts>();
  return *facts_;
}

void History::add(std::span<const yaml::Change> changes) {
  for (const yaml::Change& change : changes) {
    if (change.op == yaml::Change::Op::Reorder || change.path.empty()) continue;
    const Node place = in_place_of(change.cause, {.kind = yaml::Kind::Null});
    const Origin parent = Origin::of(change.parent);
    if (!change.after.exists()) facts().child_removers[parent] = place;
    if (change.before.exists() && !change.after.is_set() && !change.path.back().in_list)
      facts().key_removers[{parent, change.path.back().key}] = place;
    const bool is_carried = change.after.source != change.cause.source || same_span(change.after, change.before);
    if (change.after.is_set() && is_carried && !change.is_argument) facts().carriers[Origin::of(change.after)] = place;
  }
}

void History::append(History later) {
  if (!later.facts_) return;
  // Where both know a place, `merge` leaves the later one's answer.
  later.facts_->child_removers.merge(facts().child_removers);
  later.facts_->key_removers.merge(facts().key_removers);
  later.facts_->carriers.merge(facts().carriers);
  facts_ = std::move(later.facts_);
}

Node History::remover(const Node& collection) const {
  return facts_ ? cause_for(facts_->child_removers, Origin::of(collection)) : Node();
}

Node History::remover(const Node& map, std::string_view key) const {
  return facts_ ? cause_for(facts_->key_removers, {Origin::of(map), key}) : Node();
}

Node History::carrier(const Node& value) const {
  return facts_ ? cause_for(facts_->carriers, Origin::of(value)) : Node();
}

}  // namespace patchset::schema

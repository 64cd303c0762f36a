#include "patchset/schema/history.hpp"

#include <utility>

namespace patchset::schema {

History::Origin History::origin_of(const yaml::Node& node) {
  if (node.source == nullptr) return {reinterpret_cast<std::uintptr_t>(node.data), 0, node.size, node.is_map()};
  return {reinterpret_cast<std::uintptr_t>(node.source), node.begin, node.end, node.is_map()};
}

void History::index() {
  if (std::exchange(indexed_, true)) return;
  for (const yaml::Change& change : changes_) {
    if (change.op == yaml::Change::Op::Reorder) continue;
    if (change.after.exists()) by_result_[origin_of(change.after)] = &change;
    if (change.parent.exists()) by_parent_[origin_of(change.parent)].push_back(&change);
  }
}

const yaml::Change* History::writer_of(const yaml::Node& node) {
  index();
  const auto found = by_result_.find(origin_of(node));
  return found != by_result_.end() ? found->second : nullptr;
}

std::span<const yaml::Change* const> History::within(const yaml::Node& collection) {
  index();
  const auto found = by_parent_.find(origin_of(collection));
  if (found == by_parent_.end()) return {};
  return found->second;
}

yaml::Node History::last_cause() const { return changes_.empty() ? yaml::Node() : changes_.back().cause; }

}  // namespace patchset::schema

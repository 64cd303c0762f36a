#include "patchset/record/upkeep.hpp"

#include <algorithm>
#include <vector>

#include "patchset/record/address.hpp"
#include "patchset/record/digest.hpp"
#include "patchset/yaml/edit.hpp"

namespace patchset::record {
namespace {

using yaml::Node;

/// Calls `visit(addresses, old, now, mark)` for each value that is as marked in `old` and differs in `now`.
/// A mark for which it returns false is removed.
template <typename Visit>
void for_each_disturbed(const Node& old, const Node& now, Mark& parent, Locator& locator,
                        std::vector<std::string>& addresses, Visit& visit) {
  for (auto each = parent.children.begin(); each != parent.children.end();) {
    auto& [address, mark] = *each;
    const Node old_child = child_at(old, locator.find(old, address));
    const Node new_child = child_at(now, locator.find(now, address));
    bool keep = true;
    if (old_child.exists() && !yaml::shared(old_child, new_child)) {
      addresses.push_back(address);
      if (mark.digest.empty()) {
        for_each_disturbed(old_child, new_child, mark, locator, addresses, visit);
      } else if (mark.digest == digest_of(old_child) && !yaml::equal(old_child, new_child)) {
        keep = visit(addresses, old_child, new_child, mark);
      }
      addresses.pop_back();
    }
    each = keep ? std::next(each) : parent.children.erase(each);
  }
}

template <typename Visit>
void for_each_disturbed(const Node& old, const Node& now, Mark& marks, Visit visit) {
  Locator locator;
  std::vector<std::string> addresses;
  for_each_disturbed(old, now, marks, locator, addresses, visit);
}

}  // namespace

Node put_at(const Node& root, std::span<const std::string> addresses, const Node& value, const Node& donor,
            yaml::Arena& arena) {
  if (addresses.empty()) return value;
  const std::string& address = addresses.front();
  if (!root.is_collection() || root.is_map() != address.starts_with('.')) return root;
  Locator locator;
  const std::size_t position = locator.find(root, address);
  const std::size_t in_donor = locator.find(donor, address);
  const Node donated = child_at(donor, in_donor);
  const Node child = position == Locator::kMissing
                         ? donated
                         : put_at(child_at(root, position), addresses.subspan(1), value, donated, arena);
  if (root.is_map()) return yaml::set(arena, root, std::string_view(address).substr(1), child);
  std::vector<Node> items(root.items().begin(), root.items().end());
  if (position == Locator::kMissing) {
    items.insert(items.begin() + static_cast<std::ptrdiff_t>(std::min(in_donor, items.size())), child);
  } else {
    items[position] = child;
  }
  std::erase_if(items, [](const Node& item) { return !item.exists(); });
  return yaml::with_items(arena, root, items);
}

Node reassert(const Node& original, const Node& current, Mark& marks, yaml::Arena& arena) {
  Node result = current;
  for_each_disturbed(original, current, marks,
                     [&](const auto& addresses, const Node& old, const Node& /*now*/, const Mark& /*mark*/) {
                       result = put_at(result, addresses, old, original, arena);
                       return true;
                     });
  return result;
}

bool track(const Node& left, const Node& result, Mark& marks) {
  bool changed = false;
  for_each_disturbed(left, result, marks,
                     [&](const auto& /*addresses*/, const Node& /*old*/, const Node& now, Mark& mark) {
                       changed = true;
                       if (now.exists()) mark.digest = digest_of(now);
                       return now.exists();
                     });
  return changed;
}

}  // namespace patchset::record

#include "draft.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::patch {

using yaml::Node;

namespace {

bool is_name(const Node& key) { return key.is_set() && key.is_scalar(); }

}  // namespace

struct Draft::Fields {
  explicit Fields(std::pmr::memory_resource* memory) : all(memory), converted(memory), by_key(memory) {}

  std::pmr::vector<Draft*> all;             ///< It holds null for each entry of the map that nothing has asked for.
  std::pmr::vector<std::size_t> converted;  ///< These have keys that kubectl reads as other text.
  std::pmr::unordered_map<std::string_view, std::size_t> by_key;
  std::size_t indexed = 0;  ///< So many of `all` have been entered in `by_key`.
};

struct Draft::Elements {
  explicit Elements(std::pmr::memory_resource* memory) : all(memory), gaps(memory), indexes(memory), changed(memory) {}

  /// Gives the first element from `from` on that has at least this rank.
  auto with_rank(std::size_t rank, std::size_t from) {
    // In a list that has neither gained nor lost elements, the rank is the position.
    if (rank >= from && rank > 0 && rank < all.size() && all[rank]->rank_ == rank && all[rank - 1]->rank_ < rank)
      return all.begin() + static_cast<std::ptrdiff_t>(rank);
    return std::ranges::lower_bound(all.begin() + static_cast<std::ptrdiff_t>(from), all.end(), rank, {},
                                    &Draft::rank_);
  }

  std::pmr::deque<Draft*> all;
  std::pmr::vector<Draft*> gaps;  ///< These have been made Absent.

  /// Each field's index pairs the hash of every text that an element has had there with the element's rank.
  std::pmr::map<std::string_view, std::pmr::set<std::pair<std::size_t, std::size_t>>> indexes;
  std::pmr::vector<Draft*> changed;  ///< These must be entered in the indexes again.
  std::size_t searches = 0;
};

Draft* Draft::make_child(const Node& key, const Node& value) {
  auto* child = std::pmr::polymorphic_allocator<>(memory_).new_object<Draft>(value, *memory_);
  child->key_ = key;
  child->parent_ = this;
  child->is_element_ = is_list();
  return child;
}

Draft::Fields& Draft::fields() {
  if (fields_ != nullptr) return *fields_;
  fields_ = std::pmr::polymorphic_allocator<>(memory_).new_object<Fields>(memory_);
  const std::span<const yaml::MapEntry> entries = value_.entries();
  fields_->all.resize(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].key.has(yaml::kConverted)) fields_->converted.push_back(i);
  }
  return *fields_;
}

Draft::Elements& Draft::elements() {
  if (elements_ != nullptr) return *elements_;
  elements_ = std::pmr::polymorphic_allocator<>(memory_).new_object<Elements>(memory_);
  for (std::size_t i = 0; i < value_.items().size(); ++i)
    elements_->all.emplace_back(make_child({}, value_.items()[i]))->rank_ = i;
  return *elements_;
}

/// If this is an element, it tells its list that it has changed.
void Draft::note_change_in_list() {
  Elements* list = is_element_ ? parent_->elements_ : nullptr;
  if (list == nullptr) return;
  if (!value_.exists()) list->gaps.push_back(this);
  if (!list->indexes.empty()) list->changed.push_back(this);
}

void Draft::assign(const Node& value) {
  value_ = is_element_ && value.exists() ? yaml::stand_in(value_, value) : value;
  fields_ = nullptr;
  elements_ = nullptr;
  if (parent_ != nullptr) (is_element_ ? this : parent_)->note_change_in_list();
}

const Node& Draft::key_at(std::size_t position) const {
  const Draft* child = fields_->all[position];
  return child != nullptr ? child->key_ : value_.entries()[position].key;
}

bool Draft::has_field_at(std::size_t position) const {
  const Draft* child = fields_->all[position];
  return (child != nullptr ? child->value_ : value_.entries()[position].value).exists();
}

Draft* Draft::field_at(std::size_t position) {
  Draft*& child = fields_->all[position];
  if (child == nullptr) child = make_child(key_at(position), value_.entries()[position].value);
  return child;
}

Draft* Draft::find(std::string_view key) {
  if (!is_map()) return nullptr;
  if (Draft* spelt = find_as_spelt(key)) return spelt;
  const auto reads_as_key = [&](std::size_t i) {
    return has_field_at(i) && yaml::converted_key(key_at(i).text()) == key;
  };
  const auto found = std::find_if(fields().converted.rbegin(), fields().converted.rend(), reads_as_key);
  return found != fields().converted.rend() ? field_at(*found) : nullptr;
}

Draft* Draft::find_as_spelt(std::string_view key) {
  constexpr std::size_t kLargestScanned = 24;
  Fields& own = fields();
  if (own.all.size() <= kLargestScanned) {
    const std::span<const yaml::MapEntry> entries = value_.entries();
    for (std::size_t i = 0; i < own.all.size(); ++i) {
      const Node& name = i < entries.size() ? entries[i].key : key_at(i);
      if (name.size == key.size() && is_name(name) && yaml::same_text(name.text(), key) && has_field_at(i))
        return field_at(i);
    }
    return nullptr;
  }
  for (; own.indexed < own.all.size(); ++own.indexed) {
    if (const Node& name = key_at(own.indexed); is_name(name)) own.by_key[name.text()] = own.indexed;
  }
  const auto found = own.by_key.find(key);
  return found != own.by_key.end() && has_field_at(found->second) ? field_at(found->second) : nullptr;
}

Node Draft::peek(std::string_view key) {
  if (fields_ == nullptr) return value_[key];
  const Draft* child = find(key);
  return child != nullptr ? child->value_ : Node();
}

Draft& Draft::add(const Node& key, const Node& value) {
  note_change_in_list();
  return *fields().all.emplace_back(make_child(key, value));
}

std::size_t Draft::size() const { return elements_ != nullptr ? elements_->all.size() : value_.items().size(); }

Draft& Draft::at(std::size_t position) { return *elements().all[position]; }

Draft& Draft::insert(std::size_t position, const Node& value) {
  auto& all = elements().all;
  Draft* element = make_child({}, value);
  if (!all.empty()) element->rank_ = position < all.size() ? all[position]->rank_ : all.back()->rank_ + 1;
  element->note_change_in_list();
  return **all.insert(all.begin() + static_cast<std::ptrdiff_t>(position), element);
}

void Draft::erase(std::size_t position) {
  auto& all = elements().all;
  all.erase(all.begin() + static_cast<std::ptrdiff_t>(position));
}

void Draft::erase_absent() {
  Elements& own = elements();
  const auto is_gap = [](const Draft* element) { return !element->value_.exists(); };
  if (own.gaps.size() > 1) std::erase_if(own.all, is_gap);
  if (own.gaps.size() == 1) {
    const auto gap = std::find_if(own.with_rank(own.gaps.front()->rank_, 0), own.all.end(), is_gap);
    if (gap != own.all.end()) own.all.erase(gap);
  }
  own.gaps.clear();
}

std::size_t Draft::next_candidate(std::size_t from, std::string_view field, std::string_view text) {
  constexpr std::size_t kMostScans = 16;
  Elements& own = elements();
  if (from == 0) ++own.searches;
  if (own.searches <= kMostScans || from >= own.all.size()) return from;

  const std::hash<std::string_view> hash;
  const auto [index, is_new] = own.indexes.try_emplace(field);
  if (is_new) own.changed.assign(own.all.begin(), own.all.end());
  for (auto& [name, each] : own.indexes) {
    for (Draft* element : own.changed) each.insert({hash(element->peek(name).text()), element->rank_});
  }
  own.changed.clear();
  const auto found = index->second.lower_bound({hash(text), own.all[from]->rank_});
  if (found == index->second.end() || found->first != hash(text)) return own.all.size();
  return static_cast<std::size_t>(own.with_rank(found->second, from) - own.all.begin());
}

Draft* Draft::follow(std::span<const yaml::Step> trail) {
  if (trail.empty()) return this;
  const yaml::Step& step = trail.front();
  Draft* child = !step.in_list ? find(step.key) : is_list() && step.index < size() ? &at(step.index) : nullptr;
  return child != nullptr ? child->follow(trail.subspan(1)) : nullptr;
}

Node Draft::finish(yaml::Arena& arena) const {
  if (is_list() ? elements_ == nullptr : !is_map() || fields_ == nullptr) return value_;
  if (is_list()) {
    std::vector<Node> items;
    items.reserve(size());
    for (const Draft* child : elements_->all) {
      if (child->value_.exists()) items.push_back(child->finish(arena));
    }
    return yaml::with_items(arena, value_, items);
  }
  const std::span<const yaml::MapEntry> old = value_.entries();
  std::vector<yaml::MapEntry> entries;
  entries.reserve(fields_->all.size());
  entries.assign(old.begin(), old.end());
  entries.resize(fields_->all.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (const Draft* child = fields_->all[i]) entries[i] = {child->key_, child->finish(arena)};
  }
  std::erase_if(entries, [](const yaml::MapEntry& each) { return !each.value.exists(); });
  return yaml::with_entries(arena, value_, entries);
}

}  // namespace patchset::patch

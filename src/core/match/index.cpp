#include "patchset/core/match/index.hpp"

#include <algorithm>
#include <numeric>

#include "patchset/core/krm/resource.hpp"

namespace patchset::match {
namespace {

std::size_t hash_name(std::string_view group, const krm::Name& name) {
  std::size_t sum = 0;
  for (const std::string_view part : {group, name.kind, name.ns, name.name})
    sum = sum * 31 + std::hash<std::string_view>()(part);
  return sum;
}

std::string pair_term(char field, std::string_view key, std::string_view value) {
  return std::string(1, field).append(key).append("=").append(value);
}

/// Gives conditions that every match meets: a term of the resource lies in one of each condition's ranges.
std::vector<std::vector<Range>> conditions_of(const Selector& selector) {
  std::vector<std::vector<Range>> conditions;
  const auto add_pattern = [&](char field, const Pattern& pattern) {
    std::vector<Range> ranges = pattern.ranges();
    for (Range& range : ranges) range = {field + range.low, field + range.high};
    if (!ranges.empty()) conditions.push_back(std::move(ranges));
  };
  const auto add_requirements = [&](char field, const std::vector<Requirement>& requirements) {
    for (const Requirement& each : requirements) {
      if (each.op == Requirement::Op::NotIn || each.op == Requirement::Op::Missing) continue;
      std::vector<Range>& ranges = conditions.emplace_back();
      for (const std::string_view value : each.values) {
        ranges.push_back({pair_term(field, each.key, value), pair_term(field, each.key, value)});
      }
      if (each.op != Requirement::Op::In)
        ranges = {{pair_term(field, each.key, ""), pair_term(field, each.key, "\xFF")}};
    }
  };
  add_pattern('n', selector.identity.name);
  add_requirements('l', selector.labels);
  add_requirements('a', selector.annotations);
  add_pattern('s', selector.identity.ns);
  add_pattern('k', selector.identity.kind);
  return conditions;
}

void sort_unique(std::vector<std::size_t>& positions) {
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
}

/// Calls `visit` with the positions under each term in the ranges, until it returns false.
template <typename Postings, typename Visit>
void for_each_posting(const Postings& postings, const std::vector<Range>& ranges, Visit visit) {
  for (const Range& range : ranges) {
    for (auto at = postings.lower_bound(range.low); at != postings.end() && at->first <= range.high; ++at) {
      if (!visit(at->second)) return;
    }
  }
}

bool names_whole_terms(const std::vector<Range>& condition) {
  return std::ranges::all_of(condition, [](const Range& range) { return range.low == range.high; });
}

}  // namespace

bool picks(const Selector& selector, const krm::Resource& resource) {
  const bool is_named = selector.form == Selector::Form::Literal;
  const bool is_open = resource.role == krm::Role::Resource || (is_named && !krm::is_tooling(resource.role));
  return is_open && !resource.deleted() && selector.matches(resource);
}

Index::Index(const std::vector<krm::Resource>& resources) : resources_(resources) {}

void Index::add_names(std::size_t position) const {
  const krm::Resource& resource = resources_[position];
  const auto add = [&](const krm::Name& name) { by_name_.emplace(hash_name(resource.id.group(), name), position); };
  add(resource.name);
  std::ranges::for_each(resource.history, add);
}

void Index::note_identity(std::size_t position) {
  if (!by_name_.empty()) add_names(position);
  if (!postings_.empty()) post_names(position);
}

void Index::note_metadata(std::size_t position, const yaml::Node& before) {
  if (!postings_.empty()) post_metadata(position, before);
}

void Index::post(std::size_t position, const std::string& term) {
  std::vector<std::uint32_t>& list = postings_[term];
  if (list.empty() || list.back() != position) list.push_back(static_cast<std::uint32_t>(position));
}

void Index::post_names(std::size_t position) {
  const auto add = [&](const krm::Name& name) {
    post(position, 'n' + std::string(name.name));
    post(position, 's' + std::string(name.ns));
    post(position, 'k' + std::string(name.kind));
  };
  add(resources_[position].name);
  std::ranges::for_each(resources_[position].history, add);
}

void Index::post_metadata(std::size_t position, const yaml::Node& before) {
  constexpr std::size_t kLongestSelectable = 64;
  for (const auto& [letter, field] : {std::pair('l', "labels"), {'a', "annotations"}}) {
    const std::span<const yaml::MapEntry> old = before["metadata"][field].entries();
    const std::span<const yaml::MapEntry> now = resources_[position].root["metadata"][field].entries();
    for (std::size_t i = 0; i < now.size(); ++i) {
      const auto& [key, value] = now[i];
      const bool is_posted = i < old.size() && yaml::shared(old[i].key, key) && yaml::shared(old[i].value, value);
      if (is_posted || (letter == 'a' && krm::is_bookkeeping(key.text()))) continue;
      post(position, pair_term(letter, key.text(), value.text().substr(0, kLongestSelectable)));
    }
  }
}

std::vector<std::size_t> Index::named(std::string_view group, const krm::Name& name) const {
  if (by_name_.empty()) {
    by_name_.reserve(resources_.size());
    for (std::size_t position = 0; position < resources_.size(); ++position) add_names(position);
  }
  std::vector<std::size_t> positions;
  for (auto [at, end] = by_name_.equal_range(hash_name(group, name)); at != end; ++at) positions.push_back(at->second);
  sort_unique(positions);
  return positions;
}

std::vector<std::size_t> Index::candidates(const Selector& selector) {
  const IdentityPattern& identity = selector.identity;
  if (selector.form == Selector::Form::Literal) {
    return named(identity.group.text(), {identity.kind.text(), identity.name.text(), identity.ns.text()});
  }

  // Building the postings costs about as much as this many scans.
  constexpr std::size_t kScansBeforePosting = 16;
  std::vector<std::vector<Range>> conditions = conditions_of(selector);
  if (!conditions.empty() && ++scans_ == kScansBeforePosting) {
    for (std::size_t position = 0; position < resources_.size(); ++position) {
      post_names(position);
      post_metadata(position, {});
    }
  }
  if (postings_.empty()) conditions.clear();

  // Whole terms are counted at once, and then limit how far the others are counted.
  std::stable_partition(conditions.begin(), conditions.end(), names_whole_terms);
  const std::vector<Range>* narrowest = nullptr;
  std::size_t fewest = resources_.size();
  for (const std::vector<Range>& condition : conditions) {
    std::size_t count = 0;
    for_each_posting(postings_, condition, [&](const auto& list) { return (count += list.size()) < fewest; });
    if (count >= fewest) continue;
    fewest = count;
    narrowest = &condition;
  }

  std::vector<std::size_t> positions;
  if (narrowest == nullptr) {
    positions.resize(resources_.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  for_each_posting(postings_, *narrowest, [&](const auto& list) {
    positions.insert(positions.end(), list.begin(), list.end());
    return true;
  });
  sort_unique(positions);
  return positions;
}

std::vector<std::size_t> Index::find(const Selector& selector) {
  std::vector<std::size_t> positions = candidates(selector);
  std::erase_if(positions, [&](std::size_t position) { return !picks(selector, resources_[position]); });
  return positions;
}

}  // namespace patchset::match

// Finds the resources that a selector matches without looking at the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "patchset/match/selector.hpp"

namespace patchset::match {

/// Entries are only ever added: each lookup checks its candidates against the resources as they are then.
class Index {
 public:
  explicit Index(std::span<const krm::Resource> resources);

  /// The positions of the matching resources, in order. Deleted ones and tooling never match, and a ConfigMap that
  /// is a source only by its literal identity.
  [[nodiscard]] std::vector<std::size_t> find(const Selector& selector);

  /// The positions of the resources that have, or once had, this name, and perhaps of others.
  [[nodiscard]] std::vector<std::size_t> named(const krm::Name& name) const;

  /// Takes in a resource whose identity, labels or annotations may have changed.
  void update(std::size_t position);

 private:
  void post(std::size_t position);
  [[nodiscard]] std::vector<std::size_t> candidates(const Selector& selector);

  std::span<const krm::Resource> resources_;
  std::unordered_multimap<std::size_t, std::uint32_t> by_name_;
  /// Names, namespaces, kinds, labels and annotations, each behind a letter of its own. Built once scans add up.
  std::map<std::string, std::vector<std::uint32_t>> postings_;
  std::size_t scans_ = 0;
};

}  // namespace patchset::match

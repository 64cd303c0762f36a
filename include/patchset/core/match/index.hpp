// Finds the resources that a selector matches without looking at the others.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "patchset/core/match/selector.hpp"

namespace patchset::match {

/// Entries are only ever added: each lookup checks its candidates against the resources as they are then.
class Index {
 public:
  /// `resources` may grow, if `note_identity` and `note_metadata` are told of each new one.
  explicit Index(const std::vector<krm::Resource>& resources);

  /// Gives the positions of the matching resources, in order. Deleted ones and tooling never match, and the other roles
  /// beside Resource only by their literal identity.
  [[nodiscard]] std::vector<std::size_t> find(const Selector& selector);

  /// Gives the positions of the resources of that group that have, or once had, this name, and perhaps of others.
  [[nodiscard]] std::vector<std::size_t> named(std::string_view group, const krm::Name& name) const;

  /// Takes in a resource whose identity has changed.
  void note_identity(std::size_t position);

  /// Takes in the labels and annotations that a resource has gained since it was `before`.
  void note_metadata(std::size_t position, const yaml::Node& before);

 private:
  using Postings = std::map<std::string, std::vector<std::uint32_t>>;

  void add_names(std::size_t position) const;
  void post(std::size_t position, const std::string& term);
  void post_names(std::size_t position);
  void post_metadata(std::size_t position, const yaml::Node& before);
  [[nodiscard]] std::vector<std::size_t> candidates(const Selector& selector);

  const std::vector<krm::Resource>& resources_;
  /// This is filled when it is first needed, which is never in a run that names and renames nothing.
  mutable std::unordered_multimap<std::size_t, std::uint32_t> by_name_;
  /// The terms are names, namespaces, kinds, labels and annotations, each behind a letter of its own. The postings are
  /// built only once enough scans have been made to pay for them.
  Postings postings_;
  std::size_t scans_ = 0;
};

/// Says whether the selector may pick this resource at all, and does.
[[nodiscard]] bool picks(const Selector& selector, const krm::Resource& resource);

}  // namespace patchset::match

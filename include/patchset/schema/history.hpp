// Asks a resource's changes how one of its nodes came to be.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "patchset/yaml/change.hpp"

namespace patchset::schema {

/// Builds its index at the first question, since a valid resource raises none.
class History {
 public:
  explicit History(std::span<const yaml::Change> changes) : changes_(changes) {}

  /// The last change that put this node in, or null.
  [[nodiscard]] const yaml::Change* writer_of(const yaml::Node& node);

  /// The changes to this collection's own children, in order.
  [[nodiscard]] std::span<const yaml::Change* const> within(const yaml::Node& collection);

  /// The part of a patch that made the last change; Absent if none is known.
  [[nodiscard]] yaml::Node last_cause() const;

 private:
  /// Equal for all versions of one node.
  using Origin = std::tuple<std::uintptr_t, std::uint32_t, std::uint32_t, bool>;
  static Origin origin_of(const yaml::Node& node);
  void index();

  std::span<const yaml::Change> changes_;
  bool indexed_ = false;
  std::map<Origin, const yaml::Change*> by_result_;
  std::map<Origin, std::vector<const yaml::Change*>> by_parent_;
};

}  // namespace patchset::schema

// JSON pointers (RFC 6901).
#pragma once

#include <span>
#include <string>
#include <vector>

#include "patchset/yaml/change.hpp"

namespace patchset::patch {

struct Pointer {
  std::vector<std::string> segments{};  ///< Unescaped.
  yaml::Node written{};

  /// Throws Error at `text`.
  [[nodiscard]] static Pointer parse(const yaml::Node& text);

  /// The value that it points to, or Absent.
  [[nodiscard]] yaml::Node resolve(const yaml::Node& root) const;

  /// Whether it and `path` agree as far as the shorter goes. With `stars`, a `*` agrees with any step.
  [[nodiscard]] bool overlaps(std::span<const yaml::Step> path, bool stars = false) const;
};

/// `path` as a JSON pointer.
[[nodiscard]] std::string to_pointer(std::span<const yaml::Step> path);

}  // namespace patchset::patch

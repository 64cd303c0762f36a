// Names a child in a way that survives edits around it and gives away no value.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "patchset/yaml/change.hpp"

namespace patchset::record {

/// Makes and resolves addresses, which have four forms:
///   `.KEY`               a map's key
///   `[KEY,KEY]DIGEST`    the list element whose key fields have that digest
///   `*DIGEST`            the last list element with that value; each `'` after it means one before
///   `#INDEX`             a list element by position
class Locator {
 public:
  static constexpr std::size_t kMissing = static_cast<std::size_t>(-1);

  /// The address of `step` in `parent`. An element that was `added` and has no unique key goes by its value.
  [[nodiscard]] std::string address(const yaml::Node& parent, const yaml::Step& step, bool added);

  /// The position among the entries or items of `parent`, or kMissing.
  [[nodiscard]] std::size_t find(const yaml::Node& parent, std::string_view address);

  /// The value at the end of a chain of addresses, or Absent.
  [[nodiscard]] yaml::Node resolve(const yaml::Node& root, std::span<const std::string> addresses);

 private:
  using Table = std::unordered_map<std::string, std::vector<std::size_t>>;
  /// The positions of a collection's children by their addresses of one form.
  const Table& table(const yaml::Node& parent, std::string_view form);

  std::map<std::pair<const void*, std::string>, Table> tables_;
};

/// The key fields that an address names; none unless it has the second form.
[[nodiscard]] std::vector<std::string_view> key_fields(std::string_view address);

[[nodiscard]] inline yaml::Node child_at(const yaml::Node& parent, std::size_t position) {
  if (position == Locator::kMissing) return {};
  return parent.is_map() ? parent.entries()[position].value : parent.items()[position];
}

}  // namespace patchset::record

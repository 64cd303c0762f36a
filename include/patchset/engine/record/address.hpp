// Names values by digests, and children by addresses that survive edits around them and give away no value.
// Records store both, so addresses are apart from the path language, which may grow.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/match/selector.hpp"
#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/change.hpp"
#include "patchset/core/yaml/key_index.hpp"
#include "patchset/core/yaml/node.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::record {

/// Gives the first 12 hex digits of XXH3-64. It detects changes; it is not meant to withstand an attacker.
[[nodiscard]] std::string digest(std::string_view text);

/// Gives the digest of the node's canonical JSON, so comments, quotes and key order do not count.
[[nodiscard]] std::string digest_of(const yaml::Node& node);

/// Gives a digest of the selector, and of the values of the resource that it looks at. Records hold it, so the text
/// that it is made from is part of their format, and no message.
[[nodiscard]] std::string selection_digest(const match::Selector& selector, const krm::Resource& resource);

/// A Hop is one step down a tree. An address has four forms:
///   `.KEY`               a map's key
///   `[KEY,KEY]DIGEST`    the list element whose key fields have that digest
///   `*DIGEST`            the last list element with that value; each `'` after it means one before
///   `#INDEX`             a list element by position
/// The last two change when a patch edits the list, so within one run such an element is known by where it was written.
struct Hop {
  std::string address;
  yaml::Origin element{};  ///< This is empty if it is not known, as in a string, which every patch reads anew.

  [[nodiscard]] static Hop to_key(std::string_view key) { return {"." + std::string(key)}; }
  /// Gives the map's key, which is empty for a list's element.
  [[nodiscard]] std::string_view key() const { return is_key() ? std::string_view(address).substr(1) : ""; }
  [[nodiscard]] bool is_key() const { return address.starts_with('.'); }
  [[nodiscard]] bool by_key_fields() const { return address.starts_with('['); }
  [[nodiscard]] bool by_value() const { return address.starts_with('*'); }
  [[nodiscard]] bool by_index() const { return address.starts_with('#'); }
};

using Route = std::vector<Hop>;

/// Gives the addresses one after another. Records hold digests of this text.
[[nodiscard]] std::string route_text(std::span<const Hop> route);
[[nodiscard]] inline std::span<const Hop> parent_of(std::span<const Hop> route) {
  return route.first(route.size() - 1);
}

/// Gives what a Hop keeps of a list's element. A value that replaces it in place has the same.
[[nodiscard]] yaml::Origin origin_of_element(const yaml::Node& element);

/// Gives the key fields that an address names; none unless it has the second form.
[[nodiscard]] std::vector<std::string_view> key_fields(std::string_view address);

[[nodiscard]] inline yaml::Node child_at(const yaml::Node& parent, std::size_t position) {
  if (position == yaml::KeyIndex::kNone) return {};
  return parent.is_map() ? parent.entries()[position].value : parent.items()[position];
}

/// Makes and resolves addresses, also in strings that hold YAML or JSON. It knows collections by their memory, so it
/// must not be kept from one entry to the next.
class Locator {
 public:
  static constexpr std::size_t kMissing = yaml::KeyIndex::kNone;

  explicit Locator(yaml::Arena& arena) : arena_(arena) {}

  [[nodiscard]] yaml::Arena& arena() const { return arena_; }

  /// Gives a collection itself, or the one that a string holds, or else Absent.
  [[nodiscard]] yaml::Node contents(const yaml::Node& node);
  /// Gives `node` once its `contents` have become `edited`.
  [[nodiscard]] yaml::Node with_contents(const yaml::Node& node, const yaml::Node& edited);

  /// Gives the address of `step` in `parent`. An element that was `added` and has no unique key goes by its value.
  [[nodiscard]] std::string address(const yaml::Node& parent, const yaml::Step& step, bool added);
  /// Gives the address of a child where no merge keys are known. An element goes by its name, else by its value.
  [[nodiscard]] std::string address_of_child(const yaml::Node& parent, std::size_t position);
  /// Gives the address of an element by its value alone.
  [[nodiscard]] std::string address_by_value(const yaml::Node& list, std::size_t position);
  /// Gives the way along a trail that exists in `root`.
  [[nodiscard]] Route route(const yaml::Node& root, std::span<const yaml::Step> trail);

  /// Gives the position among the entries or items of the collection `parent`, or kMissing.
  [[nodiscard]] std::size_t find(const yaml::Node& parent, const Hop& hop);
  /// Gives the child itself, or Absent.
  [[nodiscard]] yaml::Node child(const yaml::Node& parent, const Hop& hop) {
    return child_at(parent, find(parent, hop));
  }
  /// Gives the value at the end of a route, or Absent.
  [[nodiscard]] yaml::Node resolve(const yaml::Node& root, std::span<const Hop> route);
  /// An element in a string has no origin to be followed by. Gives the address that such an element of the list `old`
  /// has in `now`, where a patch may have given it another value in its place.
  [[nodiscard]] std::string address_after_rewrite(const yaml::Node& old, const yaml::Node& now, const Hop& hop);
  /// Counts how many items of `list` equal `value`.
  [[nodiscard]] std::size_t count(const yaml::Node& list, const yaml::Node& value);

 private:
  using Table = std::unordered_map<std::string, std::vector<std::size_t>>;
  /// Gives the positions of a list's elements by their addresses of one form.
  const Table& table(const yaml::Node& list, std::string_view form);
  std::size_t find_key(const yaml::Node& map, std::string_view key);
  std::size_t find_origin(const yaml::Node& list, const yaml::Origin& origin);

  yaml::Arena& arena_;
  std::map<std::pair<const void*, std::string>, Table> tables_;
  std::map<const void*, std::size_t> scans_;
  std::map<const void*, yaml::KeyIndex> keys_;
  std::size_t last_key_ = 0;  ///< The latest search of a large map ended here.
  std::map<const void*, std::map<yaml::Origin, std::size_t>> origins_;
  std::map<std::pair<const void*, std::size_t>, yaml::Node> strings_;
};

}  // namespace patchset::record

// Gathers the footprints of several patches in one resource into a tree.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "patchset/core/path/footprint.hpp"

namespace patchset::translate {

/// Says what the patches did at one place. A later patch may read what an earlier one wrote, and that follows from what
/// the place held at first. So every read counts as one of the resource before them all.
struct Touched {
  enum class End : std::uint8_t { Neither, First, Last };

  bool is_probed = false;              ///< Whether it is set was read, if only on the way to another place.
  bool is_asked_for = false;           ///< Whether it is set was read for its own sake.
  bool is_listed = false;              ///< Its keys, or its length, were read.
  bool is_read = false;                ///< All of it was read.
  bool is_renamed = false;             ///< It is an image whose name was read, and perhaps replaced.
  bool is_written = false;             ///< All of it was set or removed.
  bool awaits_rename = false;          ///< The next write only replaces the image's name.
  End end = End::Neither;              ///< An element was put at this end of its list.
  std::set<std::string> key_fields{};  ///< These were read in a list's elements.
  std::set<std::pair<std::string, std::string>> sought{};  ///< A list was searched for these fields and values.
  std::map<std::string, Touched, std::less<>> fields{};
  std::map<std::pair<const SourceText*, std::uint32_t>, Touched> elements{};  ///< They go by their origins.

  void add(const path::Access& access);

  /// These give a place that nothing touched if there is no other.
  [[nodiscard]] const Touched& field(std::string_view key) const;
  [[nodiscard]] const Touched& element(const yaml::Node& any_version) const;
  /// Gives what was done to an element of this list, with the reading of its `key_fields`.
  [[nodiscard]] Touched element_with_keys(const yaml::Node& any_version) const;
  [[nodiscard]] bool has_element(const yaml::Node& any_version) const;
};

}  // namespace patchset::translate

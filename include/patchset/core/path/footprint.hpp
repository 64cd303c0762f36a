// A footprint lists what a patch read and wrote in one resource. The same reads lead to the same writes in any other.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "patchset/core/yaml/change.hpp"

namespace patchset::path {

/// An access also reads whether each place on the way to it is set.
struct Access {
  enum class Kind : std::uint8_t {
    Presence,   ///< It read whether the place is set.
    Members,    ///< It read a map's keys, or a list's length and the `fields` of all its elements.
    Search,     ///< It read the one of `fields` in a list's elements, up to the first with `text` there, if any.
    Value,      ///< It read all that is there.
    ImageName,  ///< It read an image's name, and the next write there keeps whatever tag or digest that has.
    Write,      ///< It set or removed all that is there, which by itself reads nothing.
    PutFirst,   ///< It put this element ahead of those that it did not name.
    PutLast,    ///< It added this element to the end of its list.
  };
  Kind kind = Kind::Presence;
  /// A step into a list has some version of the resource's element, whose origin tells it from the others.
  yaml::Trail trail{};
  std::vector<std::string> fields{};
  std::string text{};
};

using Footprint = std::vector<Access>;

/// A run that does not ask for a footprint passes null, and pays for one comparison.
inline void note(Footprint* footprint, Access::Kind kind, std::span<const yaml::Step> trail,
                 std::span<const std::string_view> fields = {}, std::string_view text = {}) {
  if (footprint == nullptr) return;
  footprint->push_back({kind, {trail.begin(), trail.end()}, {fields.begin(), fields.end()}, std::string(text)});
}

/// Notes an access to the key of the map that `trail` leads to.
inline void note_key(Footprint* footprint, Access::Kind kind, std::span<const yaml::Step> trail, std::string_view key) {
  note(footprint, kind, trail);
  if (footprint != nullptr) footprint->back().trail.push_back({.key = key});
}

}  // namespace patchset::path

// Makes a list element that was taken out and put in again count as the same element.
#pragma once

#include "patchset/patch/guide.hpp"
#include "patchset/yaml/arena.hpp"

namespace patchset::patch {

/// `after`, in which each new element of a list that merges takes over the origin, and so the comments, of an element
/// with the same key that is gone since `before`. With `keep_places` such elements also go back to where those were,
/// in the order that they now have among themselves.
[[nodiscard]] yaml::Node realign(const yaml::Node& before, const yaml::Node& after, const Guide& guide,
                                 bool keep_places, yaml::Arena& arena);

}  // namespace patchset::patch

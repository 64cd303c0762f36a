// Keeps an entry's values and marks true while other patches work on the same resource.
#pragma once

#include <span>
#include <string>

#include "patchset/record/marks.hpp"

namespace patchset::record {

/// `root` with `value` at the end of `addresses`; Absent removes it. Where `root` lacks a step on the way, that child
/// is taken whole from `donor`.
[[nodiscard]] yaml::Node put_at(const yaml::Node& root, std::span<const std::string> addresses, const yaml::Node& value,
                                const yaml::Node& donor, yaml::Arena& arena);

/// `current` with the entry's values back that were intact in `original`. What an earlier patch of this run changed,
/// the entry would set again if it applied.
[[nodiscard]] yaml::Node reassert(const yaml::Node& original, const yaml::Node& current, Mark& marks,
                                  yaml::Arena& arena);

/// Updates the marks of values that were intact in `left` and that later patches changed on the way to `result`, so
/// that the next run does not take them for edits by hand. True if any mark changed.
bool track(const yaml::Node& left, const yaml::Node& result, Mark& marks);

}  // namespace patchset::record

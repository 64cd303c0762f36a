// Keeps the values of Secrets out of `diff` and `explain`.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "patchset/yaml/change.hpp"
#include "patchset/yaml/parse.hpp"

namespace patchset::cli {

inline constexpr std::string_view kMask = "***";

struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Where the stream spells out values of Secrets, in order. With `any_kind`, every resource is taken for a Secret.
[[nodiscard]] std::vector<ByteRange> secret_ranges(const yaml::Stream& stream, bool any_kind);

/// `value`, which lies at `path` in a Secret, with the mask in the place of all that is secret.
[[nodiscard]] yaml::Node masked(yaml::Arena& arena, const yaml::Node& value, yaml::Path path);

}  // namespace patchset::cli

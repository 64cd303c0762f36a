// The digests that records hold in the place of values.
#pragma once

#include <string>
#include <string_view>

#include "patchset/yaml/node.hpp"

namespace patchset::record {

/// The first 12 hex digits of XXH3-64. It detects changes; it is not meant to withstand an attacker.
[[nodiscard]] std::string digest(std::string_view text);

/// The digest of the node's canonical JSON, so comments, quotes and key order do not count.
[[nodiscard]] std::string digest_of(const yaml::Node& node);

}  // namespace patchset::record

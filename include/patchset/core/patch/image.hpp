// Knows the parts of an image's reference, and when a `$replace` cannot depend on its tag.
#pragma once

#include <string_view>

namespace patchset::patch {

/// Gives the reference without its tag and digest.
[[nodiscard]] std::string_view image_name(std::string_view image);

/// Tells whether an RE2 pattern is sure to match an image of this name in the same way, whatever tag or digest it has.
/// A last group that takes all the rest is allowed.
[[nodiscard]] bool ignores_tag(std::string_view pattern, std::string_view name);

}  // namespace patchset::patch

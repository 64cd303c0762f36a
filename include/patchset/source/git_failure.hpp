// Turns what git printed into a cause and a cure.
#pragma once

#include <string_view>

#include "patchset/source/endpoint.hpp"

namespace patchset::source {

/// Whether the repository itself is out of reach, so that asking it for something else is pointless.
[[nodiscard]] bool is_access_failure(std::string_view git_errors);

/// An Error without a place or credentials.
[[nodiscard]] Error git_failure(const Endpoint& endpoint, std::string_view git_errors);

}  // namespace patchset::source

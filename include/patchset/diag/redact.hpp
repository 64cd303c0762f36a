// Keeps credentials out of anything that is shown or stored.
#pragma once

#include <string>
#include <string_view>

namespace patchset {

/// `text` with the user and password of every URL in it removed, and token-like query values starred out.
/// A lone ssh user, as in `ssh://git@host`, is no secret and stays.
[[nodiscard]] std::string redact_urls(std::string_view text);

/// Whether this YAML or JSON text, which need not parse, could hold a value of a Secret.
[[nodiscard]] bool may_hold_secret(std::string_view text);

}  // namespace patchset

// Says why a run has no translation.
#pragma once

#include <span>
#include <string>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/change.hpp"

namespace patchset::translate {

/// Whoever catches the error gives it the entry's place and the resource.
[[nodiscard]] Error refusal(std::string message, std::string cure);

/// Throws a refusal if writing down `value`, which lies at the end of `trail` in `resource`, would show a secret.
void refuse_secret(const yaml::Node& value, std::span<const yaml::Step> trail, const yaml::Node& resource);

/// Tells whether the resource has an integer that kustomize would round, as it does in all that a JSON patch reaches.
[[nodiscard]] bool has_large_integer(const yaml::Node& resource);
void refuse_large_integer(const yaml::Node& resource);

}  // namespace patchset::translate

#include "refusal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::translate {

using yaml::Node;

Error refusal(std::string message, std::string cure) {
  return {Code::NotCompiled, {}, std::move(message), std::move(cure)};
}

void refuse_secret(const Node& value, std::span<const yaml::Step> trail, const Node& resource) {
  if (!secret::has_secret_part(value, resource, trail)) return;
  const secret::Destination place = secret::follow(resource, trail);
  throw refusal(
      fmt::format("this entry would copy a secret value{}{} into the compiled file", trail.empty() ? "" : " from ",
                  yaml::to_string(trail.first(place.visible_steps))),
      "write that value where the Secret is defined, or keep the entry from the Secret with `target` or `deny`");
}

bool has_large_integer(const Node& resource) {
  constexpr long double kLargestExact = 9007199254740992.0L;
  return (resource.kind == yaml::Kind::Int && std::fabs(yaml::number(resource)) > kLargestExact) ||
         std::ranges::any_of(resource.items(), has_large_integer) ||
         std::ranges::any_of(resource.entries(), has_large_integer, &yaml::MapEntry::value);
}

void refuse_large_integer(const Node& resource) {
  if (!has_large_integer(resource)) return;
  throw refusal("this entry needs a JSON patch, and kustomize would then round the resource's integers above 2^53",
                "write the entry as a plain merge patch, or keep it from this resource with `target`");
}

}  // namespace patchset::translate

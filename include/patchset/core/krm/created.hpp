// Gives a created resource what kustomize and kpt would have noted on it, and says where it is written.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/core/krm/resource.hpp"

namespace patchset::krm {

/// Gives the namespace into which a kustomization has put all these resources, which is empty if it has not. Gives
/// nothing if none of them could show that.
[[nodiscard]] std::optional<std::string_view> common_namespace(std::span<const Resource> resources);

/// Makes `root`, which was created during `kustomize build`, look as if it had come through the layers so far beside
/// `target`, which may be null. Patches then find it by the names that they use for its target, and kustomize repairs
/// references as for any other resource. `was_given_namespace` says that it named none itself.
[[nodiscard]] yaml::Node as_part_of_build(const yaml::Node& root, const Resource* target, bool was_given_namespace,
                                          yaml::Arena& arena);

/// Gives the positions, each with its followers and theirs behind it. This is the order in which they are written.
[[nodiscard]] std::vector<std::size_t> with_followers(std::span<const std::size_t> positions,
                                                      std::span<const Resource> resources);

/// Names the file of a resource that has no other, as kustomize does: `configmap_settings.yaml`.
[[nodiscard]] std::string file_name_for(const Identity& identity);

/// Gives `root` with the annotations by which `kustomize fn run` and kpt write it to that place in that file.
[[nodiscard]] yaml::Node in_file(const yaml::Node& root, std::string_view path, std::size_t index, yaml::Arena& arena);

}  // namespace patchset::krm

// Decides what in a tree is secret. diag/redact.hpp does the same for raw text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/change.hpp"
#include "patchset/core/yaml/node.hpp"

namespace patchset::secret {

/// Says where a node lies with respect to Secrets. Of two zones for one place, the later is the more careful.
enum class Zone : std::uint8_t {
  Outside,
  List,   ///< The node is a SecretList.
  Items,  ///< The node is a SecretList's `items`, which need no kind.
  Secret,
  Metadata,
  Annotations,
  Data,   ///< The node is the map `data` or `stringData`, whose keys are no secret.
  Value,  ///< All of it is secret: keys, tags, and any YAML or JSON that it holds as a string.
};

/// Gives the zone of a document. A string that holds the text of a Secret is a Value.
[[nodiscard]] Zone zone_of(const yaml::Node& root);

/// Gives the zone of `child`, which is under `key` in a node of the zone `parent`. A list's element has no key.
[[nodiscard]] Zone zone_below(Zone parent, std::string_view key, const yaml::Node& child);

/// Whether the node is a Secret, a SecretList, or a string that holds one. A message quotes no value from within it.
[[nodiscard]] inline bool is_secret(const yaml::Node& node) { return zone_of(node) != Zone::Outside; }

/// Whether the node or anything in it is secret. A patch can copy a value to anywhere in its resource, so a
/// message that cannot tell where a value came from quotes none from such a resource.
[[nodiscard]] bool contains_secret(const yaml::Node& node);

/// Holds the zone that a trail ends in, and how many of its steps may be shown: those inside a Value are part of it.
/// `at_least` is the zone of a root that was, or will be, a Secret.
struct Destination {
  Zone zone = Zone::Outside;
  std::size_t visible_steps = 0;
};
[[nodiscard]] Destination follow(const yaml::Node& root, std::span<const yaml::Step> trail,
                                 Zone at_least = Zone::Outside);

/// Gives `value`, which lies at the end of `trail` in `root`, with yaml::kDerived on each scalar that is secret there.
/// A later patch may overwrite the source of a copy, and then only that mark tells what the copy is.
[[nodiscard]] yaml::Node marked_copy(const yaml::Node& value, const yaml::Node& root, std::span<const yaml::Step> trail,
                                     yaml::Arena& arena);

/// Whether a patch may have made this scalar of `resource` from a secret value.
[[nodiscard]] inline bool is_marked(const yaml::Node& scalar, const yaml::Node& resource) {
  return scalar.has(yaml::kDerived) && contains_secret(resource);
}

/// Masks the marked scalars of `tree` in a message about `resource`, which may name a list's element by one of them.
void mask_marked(Diagnostic& diagnostic, const yaml::Node& tree, const yaml::Node& resource);

/// Whether a value at the end of `trail` in `resource` has a part that is secret by its place, or is marked.
[[nodiscard]] bool has_secret_part(const yaml::Node& value, const yaml::Node& resource,
                                   std::span<const yaml::Step> trail);

}  // namespace patchset::secret

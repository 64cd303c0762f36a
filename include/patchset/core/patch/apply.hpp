// Applies one patch to one resource.
#pragma once

#include <cstddef>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/patch/body.hpp"
#include "patchset/core/patch/options.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/yaml/origin.hpp"

namespace patchset::patch {

struct Context {
  const schema::Catalog& catalog;
  yaml::Arena& arena;
  const yaml::NodeSet* yielding = nullptr;  ///< These values count as unset for `unlessSet` and `overwrite`.
  bool may_remove_nothing = false;          ///< A JSON `remove` of what is not there succeeds.
  yaml::Node before_entry{};                ///< `$from` reads this if the entry has already changed the resource.
  path::Footprint* footprint = nullptr;     ///< If this is set, it receives all that the patch reads and writes.
};

/// Names a place that `unlessSet` kept the patch from.
struct Skip {
  yaml::Trail place;  ///< This is empty for the resource itself.
  const path::Path* guard = nullptr;
};

struct Patched {
  yaml::Node root{};       ///< It shares all that did not change, and is Absent if the resource is deleted.
  std::size_t places = 0;  ///< This counts those that `at` found, skipped or not, and is 1 without `at`.
  std::vector<Skip> skips{};
  std::vector<Diagnostic> findings{};  ///< An error among these fails the run, though the patch went on.
  yaml::NodeSet moved{};               ///< A JSON patch put these values of the resource elsewhere.
  std::vector<yaml::Trail> strings{};  ///< These places were strings with YAML or JSON in them.
};

/// A merge patch leaves the resource's identity alone, except where the options allow otherwise. Throws Error.
[[nodiscard]] Patched apply(const yaml::Node& resource, const Body& body, const Options& options,
                            const Context& context);

/// Reads the map under an entry's `create`. Throws Error for what only a patch may hold.
[[nodiscard]] Body load_new_resource(const yaml::Node& written, yaml::Arena& arena);

/// Gives the resource that such a body describes. `$from` and `unlessSet` read `source`, which may be Absent. Throws
/// Error, also for a secret value that would be copied to where it could not be masked.
[[nodiscard]] Patched create(const yaml::Node& source, const Body& body, const Options& options,
                             const Context& context);

}  // namespace patchset::patch

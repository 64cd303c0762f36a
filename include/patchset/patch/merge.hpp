// Strategic merge.
#pragma once

#include <vector>

#include "patchset/diag/diagnostic.hpp"
#include "patchset/patch/options.hpp"
#include "patchset/schema/catalog.hpp"
#include "patchset/yaml/arena.hpp"

namespace patchset::patch {

/// `resource` merged with `patch`, which has passed `check_directives`; Absent when the patch deletes it.
/// What comes from the patch is flagged kWritten, and what did not change is shared with `resource`. The resource
/// keeps its identity, except where the options allow otherwise. Throws Error.
[[nodiscard]] yaml::Node merge(const yaml::Node& resource, const yaml::Node& patch, const Options& options,
                               const schema::Catalog& catalog, yaml::Arena& arena, std::vector<Diagnostic>& warnings);

}  // namespace patchset::patch

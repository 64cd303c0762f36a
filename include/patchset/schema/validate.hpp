// Checks what patches wrote into a resource against its schema.
#pragma once

#include <span>
#include <vector>

#include "patchset/diag/diagnostic.hpp"
#include "patchset/schema/catalog.hpp"
#include "patchset/yaml/change.hpp"

namespace patchset::schema {

/// `resource` is the final tree and `changes` are all that led to it, in order. Only kWritten nodes (with all below
/// them) and the kEdited collections on the way to them are visited; faults that were already there pass.
/// A finding points into the patch and names the field's path. The caller fills in `Diagnostic::resource`.
[[nodiscard]] std::vector<Diagnostic> validate(const Catalog& catalog, const yaml::Node& resource,
                                               std::span<const yaml::Change> changes);

}  // namespace patchset::schema

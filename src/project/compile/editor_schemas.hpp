// Finds the copies of the editor's schema that only ejected files have named.
#pragma once

#include <set>
#include <string>

#include "patchset/project/rewrite/checkouts.hpp"

namespace patchset::compile {

/// Gives the schema files in the checkouts that one of the `removed` files names, and no other file may mean.
[[nodiscard]] std::set<std::string> editor_schemas_left_by(const std::set<std::string>& removed,
                                                           const rewrite::Checkouts& checkouts);

}  // namespace patchset::compile

// Chooses the sources that a request is about.
#pragma once

#include <vector>

#include "patchset/project/compile/compile.hpp"
#include "source.hpp"

namespace patchset::compile {

/// Gives what the kustomizations below the given directories run, in their bases too, with the entries that are to be
/// edited or that depend on the generated files. Reports the kustomizations that cannot be read.
[[nodiscard]] std::vector<Source> sources_in_scope(const rewrite::Checkouts& checkouts, const Request& request,
                                                   kustomize::Store& store, Diagnostics& diagnostics);

}  // namespace patchset::compile

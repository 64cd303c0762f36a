// Leaves the sources that must not be compiled because of where, or by whom, they are written.
#pragma once

#include <span>

#include "patchset/project/rewrite/checkouts.hpp"
#include "source.hpp"

namespace patchset::compile {

/// Leaves a source that lies outside the checkouts, is listed as a generator, or is changed on its way to kustomize.
void refuse_misplaced(Source& source, const rewrite::Checkouts& checkouts, kustomize::Store& store);

/// Leaves each source whose compiled file Flux or Argo CD would take for a manifest. Throws Error.
void refuse_deployed_as_manifests(std::span<Source> sources, const rewrite::Checkouts& checkouts);

/// Leaves a translated source if a bot edits it, or a file that its patches come from.
void refuse_marked(Source& source, kustomize::Store& store);

/// Leaves each translated source that has patches from a file which git keeps secret. Throws Error if git fails.
void refuse_private(std::span<Source> sources, const rewrite::Checkouts& checkouts, kustomize::Store& store);

}  // namespace patchset::compile

// A plan is a PatchSet with all its sources read and checked. What is left to do needs no file and no network.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "patchset/core/config/patch_set.hpp"
#include "patchset/core/krm/input.hpp"
#include "patchset/engine/plan/fetcher.hpp"
#include "patchset/engine/plan/use.hpp"

namespace patchset::engine {

/// Says where a file from git came from.
struct GitOrigin {
  std::string repository;  ///< This is its name, or its URL without credentials.
  std::string commit;
  std::string path;
};

/// Holds an entry of `patches`, with the patches that its source holds or its fragment stands for.
struct PlannedEntry {
  const config::Entry* entry = nullptr;
  std::vector<Patch> patches{};
  std::list<Use> uses{};  ///< The patches come through these, if the entry has `use`.
};

/// Owns, or keeps alive, all that its patches point to. Nothing changes it once it is loaded, so it may be applied to
/// several inputs at once.
struct Plan {
  config::PatchSet patch_set{};
  LoadSettings settings{};
  std::shared_ptr<const krm::Input> input{};  ///< The config and some sources may lie in it.
  yaml::Arena arena{};
  schema::Catalog catalog{};
  std::shared_ptr<path::PodTemplates> pod_templates{};  ///< These are the PatchSet's, and then its Libraries'.

  FragmentLibrary fragments{};
  std::list<PlannedEntry> entries{};

  std::map<const SourceText*, GitOrigin> git_origins{};
  std::map<std::string, krm::Role> local_files{};  ///< Each file that was read from disk is here by its real path.
  std::vector<std::size_t> patch_holders{};        ///< These ConfigMaps of `input` were read as sources.

  Diagnostics diagnostics{};  ///< A plan with an error among these changes nothing.

  [[nodiscard]] krm::Scopes scopes() const { return {catalog, settings.default_namespace}; }
};

/// Reads every source, and reports all faults together in the plan's diagnostics. `input` serves ConfigMap sources,
/// `fromInput`, and the files that a caller sent; it may be empty.
[[nodiscard]] std::shared_ptr<const Plan> load_plan(config::PatchSet patch_set, std::shared_ptr<const krm::Input> input,
                                                    LoadSettings settings, source::Sources& sources);

}  // namespace patchset::engine

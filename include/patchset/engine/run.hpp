// One run: load every source, apply fragments, apply patches, validate.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "patchset/config/patch_set.hpp"
#include "patchset/krm/input.hpp"
#include "patchset/source/local.hpp"
#include "patchset/source/remote.hpp"

namespace patchset::engine {

struct Settings {
  std::string root{};  ///< Of local paths; empty for kpt's package path, else the working directory.
  bool restricted = true;
  std::string default_namespace = "default";
  bool edits_files = false;  ///< The result goes back into the user's files, where opt-in annotations must stay.
  source::RemoteSettings remote{};
};

/// What one patch, or one entry with a mode, did to one resource.
struct Application {
  std::string entry;  ///< As the user knows it: `patches[2]`, an entry's name, `fragment NAME`.
  yaml::Node patch;
  std::size_t first = 0;  ///< Its changes are `count` of the report's, from here.
  std::size_t count = 0;
  std::string skipped{};  ///< Why it did not apply; empty when it did.
};

struct Report {
  std::vector<yaml::Change> changes;
  std::vector<Application> applications;
};

/// Where a file from git came from.
struct Provenance {
  std::string repository;  ///< Its name, or its URL without credentials.
  std::string commit;
  std::string path;
};

struct Outcome {
  std::map<std::size_t, Report> reports;  ///< By the resource's position in the input.
  std::map<const SourceText*, Provenance> provenance;
};

/// Patches the resources of `input`. If an error is reported, they are half done and must not be written.
[[nodiscard]] Outcome run(const config::PatchSet& patch_set, krm::Input& input, const Settings& settings,
                          yaml::Arena& arena, Diagnostics& diagnostics);

}  // namespace patchset::engine

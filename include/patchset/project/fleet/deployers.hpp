// Finds the directories of a checkout that its Flux Kustomizations and Argo CD Applications name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"

namespace patchset::fleet {

/// A deployer is a Flux Kustomization or an Argo CD Application, or the template of an ApplicationSet.
struct Deployer {
  enum class Tool : std::uint8_t { Flux, ArgoCd };

  Tool tool = Tool::Flux;
  Location where{};
  /// This is the real path of what it deploys. It is empty if that is no directory of this checkout.
  std::string directory{};
  /// The directory has no kustomization and is no chart, so every YAML file in it is taken for a manifest.
  bool is_plain = false;
  bool recurses = false;                  ///< In a plain directory, it takes the directories below too.
  bool patches_build = false;             ///< It has patches or Components of its own, which are a later layer.
  std::vector<std::string> components{};  ///< These are the real paths of those Components that lie in the checkout.

  /// Whether it would take a YAML file at this real path for a manifest. The file need not exist.
  [[nodiscard]] bool takes(const std::string& file) const;
};

/// Gives the first deployer that would take a YAML file at this real path for a manifest, or null.
[[nodiscard]] const Deployer* deployer_that_takes(std::span<const Deployer> deployers, const std::string& file);

/// `files` are the real paths of the YAML and JSON files of the checkout at `top`. One that cannot be read or parsed,
/// such as a template, is passed over.
[[nodiscard]] std::vector<Deployer> find_deployers(const std::string& top, std::span<const std::string> files);

}  // namespace patchset::fleet

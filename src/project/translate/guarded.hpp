// Writes the results of some patches that depend on the resources, with all that makes kustomize fail if they are
// stale.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "outcome.hpp"
#include "writing.hpp"

namespace patchset::translate {

/// A resource of the created file has this annotation until its turn comes, and no guard takes it for a new one.
inline constexpr std::string_view kCreatedMark = "patchset.dev/created";

/// Says where a resource that was not there before would have been patched too.
struct Watched {
  std::vector<Target> targets{};
  bool has_workloads = false;         ///< This stands for any resource with a pod in one of the usual places.
  std::vector<yaml::Node> awaited{};  ///< Later entries create these, but kustomize has read them already.

  void add(const Target& target);
  /// Gives the positions of the resources that are there already, which must all have an outcome.
  [[nodiscard]] std::vector<std::size_t> select(std::span<const krm::Resource> resources) const;
};

/// Throws a refusal.
void write_guarded(std::span<const Outcome> outcomes, const Watched& watched, std::string_view name, Transformers& out);

}  // namespace patchset::translate

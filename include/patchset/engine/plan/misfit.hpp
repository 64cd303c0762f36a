// Says what a fragment fits, and why a resource cannot have the fragment that it asks for.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/engine/plan/fragment_library.hpp"

namespace patchset::engine {

/// Both errors point at `annotation`.
class Misfits {
 public:
  explicit Misfits(const FragmentLibrary& library) : library_(library) {}

  [[nodiscard]] Error unknown(std::string_view name, const krm::Resource& resource, const yaml::Node& annotation);
  [[nodiscard]] Error does_not_fit(const Fragment& fragment, const krm::Resource& resource,
                                   const yaml::Node& annotation);

 private:
  /// A hint looks at every fragment, so it is made once for each name and kind, and only for the first few.
  [[nodiscard]] const std::string& hint_for(std::string_view name, const krm::Resource& resource);

  const FragmentLibrary& library_;
  std::map<std::string, std::string> hints_;
};

/// Lists what the fragment's patches select, such as `Deployment (apps)` or `any workload`.
[[nodiscard]] std::vector<std::string> fits_of(const Fragment& fragment, const FragmentLibrary& library);

/// Lists the kinds that the fragment creates, itself or through those that it uses, such as `Role
/// (rbac.authorization.k8s.io)`.
[[nodiscard]] std::vector<std::string> kinds_created_by(const Fragment& fragment, const FragmentLibrary& library);

[[nodiscard]] bool creates_anything(const FragmentLibrary& library);

/// Gives the first few of `fits_of` in one phrase.
[[nodiscard]] std::string describe_fit(const Fragment& fragment, const FragmentLibrary& library);

}  // namespace patchset::engine

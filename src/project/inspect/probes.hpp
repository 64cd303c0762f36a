// Has kustomize show the resources just before and just after each kustomization's own patches.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "patchset/project/inspect/inspect.hpp"
#include "patchset/project/kustomize/build.hpp"
#include "patchset/project/kustomize/mirror.hpp"
#include "patchset/project/kustomize/relay.hpp"

namespace patchset::inspect {

/// kustomize applies the entries of these fields one after the other, with nothing in between.
struct PatchList {
  const kustomize::Directory* lister = nullptr;
  std::vector<std::string_view> fields{};
};

/// Holds the streams that kustomize showed around one run of a list.
struct Capture {
  PatchList list{};
  std::size_t patch_sets_before = 0;
  std::string before{};
  std::optional<std::string> after{};  ///< This is missing if no probe stood there, or kustomize failed first.
};

/// No plugin can run right after a kustomization's patches, but one can after a Component's. So in the scratch copy the
/// patches move, as they are, into Components that come last and end in a probe.
class Probes {
 public:
  Probes(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, Results results);

  [[nodiscard]] bool are_needed() const { return !listers_.empty(); }
  /// Throws Error.
  void place(kustomize::Mirror& mirror);
  /// Says whether the call is a probe's.
  bool take(const kustomize::PluginCall& call, const kustomize::Build& build);

  [[nodiscard]] std::vector<Capture>& captures() { return captures_; }

 private:
  struct Probe {
    PatchList list{};
    bool is_after = false;
  };

  void place_in(const kustomize::Directory& lister, const std::string& text, kustomize::Mirror& mirror);

  Results results_;
  bool has_charts_;
  std::vector<const kustomize::Directory*> listers_;
  std::map<std::string, Probe> probes_;  ///< The key is the directory of the probe's Component.
  std::vector<Capture> captures_;
};

}  // namespace patchset::inspect

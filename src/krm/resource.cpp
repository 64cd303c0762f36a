#include "patchset/krm/resource.hpp"

namespace patchset::krm {

bool is_patch_set(const Identity& identity) {
  return identity.kind == "PatchSet" && identity.group() == "patchset.dev";
}

bool is_kustomization(const Identity& identity) {
  return identity.group() == "kustomize.config.k8s.io" ||
         (identity.api_version.empty() && (identity.kind == "Kustomization" || identity.kind == "Component"));
}

bool is_kptfile(const Identity& identity) { return identity.kind == "Kptfile" && identity.group() == "kpt.dev"; }

bool is_list(const yaml::Node& root) {
  return root["kind"].text().ends_with("List") && (root["items"].is_list() || root["items"].is_null());
}

}  // namespace patchset::krm

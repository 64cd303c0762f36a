#include "kustomize_merge.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/patch/guide.hpp"
#include "patchset/core/patch/list_pairing.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::translate {
namespace {

using patch::ListMerge;
using yaml::Node;

/// kustomize has the schemas of Kubernetes 1.21. These lists merge in the kinds that it had in these versions.
constexpr std::array<std::string_view, 5> kOldVersions = {"v1", "apps/v1", "batch/v1", "batch/v1beta1",
                                                          "admissionregistration.k8s.io/v1"};
constexpr std::array<std::string_view, 15> kOldLists = {"containers",
                                                        "env",
                                                        "ephemeralContainers",
                                                        "finalizers",
                                                        "hostAliases",
                                                        "imagePullSecrets",
                                                        "initContainers",
                                                        "ownerReferences",
                                                        "ports",
                                                        "secrets",
                                                        "topologySpreadConstraints",
                                                        "volumeDevices",
                                                        "volumeMounts",
                                                        "volumes",
                                                        "webhooks"};

class MergeComparison {
 public:
  MergeComparison(const Node& resource, const schema::Catalog& catalog)
      : guide_(catalog, {}, resource),
        has_resource_(resource.exists()),
        is_old_kind_(std::ranges::find(kOldVersions, resource["apiVersion"].text()) != kOldVersions.end() &&
                     resource["kind"].text().find("AdmissionPolicy") == std::string_view::npos) {}

  bool run(const Node& patch, const Node& resource) {
    if (patch::says_delete(patch)) return true;
    const schema::Type* type = guide_.root_type(patch);
    return !patch::says_replace(patch) && maps_agree(patch, resource, type) &&
           (!is_old_kind_ || survives(resource, type));
  }

 private:
  /// kustomize pairs up every keyed list of the resource, and loses the elements that it cannot tell apart.
  bool survives(const Node& value, const schema::Type* type) {
    if (type == nullptr) return true;
    if (value.is_map()) {
      return std::ranges::all_of(value.entries(), [&](const yaml::MapEntry& entry) {
        return survives(entry.value, schema::field_type(type, entry.key.text()));
      });
    }
    const patch::ListPlan plan = guide_.list_plan(type, {});
    if (plan.merge == ListMerge::Atomic) return true;
    return are_distinct(value.items(), plan) &&
           std::ranges::all_of(value.items(), [&](const Node& item) { return survives(item, plan.element); });
  }

  static bool are_distinct(patch::Elements elements, const patch::ListPlan& plan) {
    const patch::ElementKeys keys(plan.keys);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const auto is_twin = [&](const Node& other) {
        return keys.first(other) == keys.first(elements[i]) && keys.compatible(other, elements[i]);
      };
      if (!keys.has_first(elements[i]) || std::ranges::any_of(elements.first(i), is_twin)) return false;
    }
    return true;
  }

  bool values_agree(std::string_view key, const Node& patch, const Node& old, const schema::Type* type) {
    if (patch.is_map()) return maps_agree(patch, old, guide_.map_type(type, old, patch));
    if (patch.is_list()) return lists_agree(key, patch, old, guide_.list_plan(type, {}));
    // kustomize keeps any quotes of the old value.
    return !patch.is_set() || patch.is_string() || !old.is_string() || yaml::needs_quotes(old.text());
  }

  bool maps_agree(const Node& patch, const Node& old, const schema::Type* type) {
    const Node kept = patch::says_replace(patch) ? Node() : old;
    return std::ranges::all_of(patch.entries(), [&](const yaml::MapEntry& entry) {
      const std::string_view key = entry.key.text();
      if (patch::is_directive(key)) return key == patch::kPatch;
      return values_agree(key, entry.value, kept[key], schema::field_type(type, key));
    });
  }

  bool lists_agree(std::string_view key, const Node& patch, const Node& old, const patch::ListPlan& plan) {
    if (!has_resource_) {
      return std::ranges::all_of(patch.items(), [&](const Node& item) { return maps_agree(item, {}, nullptr); });
    }
    const bool has_directive = patch::find_directive(patch).exists();
    if (plan.merge == ListMerge::Atomic) return !has_directive && std::ranges::none_of(patch.items(), &Node::is_null);
    if (!is_old_kind_ || std::ranges::find(kOldLists, key) == kOldLists.end()) return false;

    std::vector<Node> elements(patch.items().begin(), patch.items().end());
    const bool has_marker = std::erase_if(elements, patch::is_marker) > 0;
    const auto is_directed = [](const Node& element) { return element[patch::kPatch].exists(); };
    if (has_marker && std::ranges::any_of(elements, is_directed)) return false;
    if ((has_directive && !old.is_set()) || !are_distinct(elements, plan)) return false;
    const patch::ElementKeys keys(plan.keys);
    return std::ranges::all_of(elements, [&](const Node& element) {
      Node counterpart;
      for (const Node& item : old.items()) {
        if (keys.first(item) != keys.first(element)) continue;
        if (keys.writes_others(item) != keys.writes_others(element)) return false;
        if (keys.whole(item) == keys.whole(element) && !has_marker) counterpart = item;
      }
      return !patch::says_replace(element) && maps_agree(element, counterpart, plan.element);
    });
  }

  patch::Guide guide_;
  bool has_resource_;
  bool is_old_kind_;
};

}  // namespace

bool merges_alike(const Node& patch, const Node& resource, const schema::Catalog& catalog) {
  return MergeComparison(resource, catalog).run(patch, resource);
}

bool may_have_blank(const Node& resource) {
  // Programs write this key, and they spell its null out.
  const auto is_blank = [](const yaml::MapEntry& entry) {
    return entry.value.is_null() ? entry.key.text() != "creationTimestamp" : may_have_blank(entry.value);
  };
  return std::ranges::any_of(resource.entries(), is_blank) || std::ranges::any_of(resource.items(), may_have_blank);
}

bool has_list(const Node& patch) {
  return patch.is_list() || std::ranges::any_of(patch.entries(), has_list, &yaml::MapEntry::value);
}

}  // namespace patchset::translate

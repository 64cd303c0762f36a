#include "patchset/core/krm/resource.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "patchset/base/diag/redact.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::krm {
namespace {

/// kustomize knows the scopes of Kubernetes 1.21 and takes every other kind for namespaced.
bool kustomize_knows_as_cluster_scoped(const Identity& identity) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 22> kKnown = {{
      {"", "ComponentStatus"},
      {"", "Namespace"},
      {"", "Node"},
      {"", "PersistentVolume"},
      {"admissionregistration.k8s.io", "MutatingWebhookConfiguration"},
      {"admissionregistration.k8s.io", "ValidatingWebhookConfiguration"},
      {"apiextensions.k8s.io", "CustomResourceDefinition"},
      {"apiregistration.k8s.io", "APIService"},
      {"certificates.k8s.io", "CertificateSigningRequest"},
      {"flowcontrol.apiserver.k8s.io", "FlowSchema"},
      {"flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration"},
      {"networking.k8s.io", "IngressClass"},
      {"node.k8s.io", "RuntimeClass"},
      {"policy", "PodSecurityPolicy"},
      {"rbac.authorization.k8s.io", "ClusterRole"},
      {"rbac.authorization.k8s.io", "ClusterRoleBinding"},
      {"scheduling.k8s.io", "PriorityClass"},
      {"storage.k8s.io", "CSIDriver"},
      {"storage.k8s.io", "CSINode"},
      {"storage.k8s.io", "StorageClass"},
      {"storage.k8s.io", "VolumeAttachment"},
      {"", "NodeProxyOptions"},
  }};
  const bool old_enough = identity.version() == "v1beta1" ||
                          (identity.version() == "v1" && identity.group() != "flowcontrol.apiserver.k8s.io");
  return old_enough && std::ranges::find(kKnown, std::pair(identity.group(), identity.kind)) != kKnown.end();
}

using yaml::MapEntry;
using yaml::Node;

/// Tests an annotation of `root`. What `buildMetadata` asks for is kustomize's while it builds, and the user's after.
auto bookkeeping_of(const Node& root) {
  return [&root](const MapEntry& entry) {
    const std::string_view key = entry.key.text();
    const bool is_build_metadata =
        key == "config.kubernetes.io/origin" || key == "alpha.config.kubernetes.io/transformations";
    return is_build_metadata ? is_from_build(root) : is_bookkeeping(key);
  };
}

std::string_view either(const Node& root, std::string_view key, std::string_view legacy_key) {
  if (is_from_build(root)) return {};
  const Node all = annotations(root);
  return all[key].is_set() ? all[key].text() : all[legacy_key].text();
}

}  // namespace

std::string_view describe(Role role) {
  switch (role) {
    case Role::Resource: return "a resource";
    case Role::PatchHolder: return "a source of patches";
    case Role::FunctionConfig: return "a function's config";
    case Role::Config: return "a config";
    case Role::PatchFile: return "a patch";
    case Role::SchemaFile: return "a schema";
    case Role::Material: return "the input of a generator or transformer";
    case Role::Unnamed: break;
  }
  return "a document without a kind or a name";
}

Resource Resource::of(const yaml::Node& root, const Scopes& scopes) {
  const Identity id = Identity::of(root);
  return {.original = root, .root = root, .id = id, .name = scopes.name_of(id), .history = read_history(root, scopes)};
}

bool is_patch_set(const yaml::Node& document) {
  if (document["kind"].text() != "PatchSet") return false;
  return Identity::of(document).group() == kOwnGroup || document["patches"].exists() || document["fragments"].exists();
}

bool is_list(const yaml::Node& root) {
  return root["kind"].text().ends_with("List") && (root["items"].is_list() || root["items"].is_null());
}

namespace {

void unpack_into(const yaml::Node& root, std::vector<yaml::Node>& maps) {
  if (is_list(root)) {
    for (const yaml::Node& item : root["items"].items()) unpack_into(item, maps);
  } else if (root.is_map()) {
    maps.push_back(root);
  }
}

}  // namespace

std::vector<yaml::Node> unpacked(std::span<const yaml::Document> documents) {
  std::vector<yaml::Node> maps;
  for (const yaml::Document& document : documents) unpack_into(document.root, maps);
  return maps;
}

yaml::Node name_field(const yaml::Node& root) {
  const yaml::Node metadata = root["metadata"];
  const yaml::Node name = metadata["name"];
  return name.text().empty() ? metadata["generateName"] : name;
}

Identity Identity::of(const yaml::Node& root) {
  const yaml::Node name = name_field(root);
  const yaml::Node ns = root["metadata"]["namespace"];
  return {root["apiVersion"].text(),     root["kind"].text(),        name.text(), ns.text(),
          secret::is_marked(name, root), secret::is_marked(ns, root)};
}

std::string_view Identity::group() const {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view Identity::version() const { return api_version.substr(api_version.find('/') + 1); }

ResourceRef Identity::ref() const {
  return {std::string(api_version), std::string(kind), std::string(name_is_secret ? kMask : name),
          std::string(ns_is_secret ? kMask : ns)};
}

bool Scopes::is_cluster_scoped(std::string_view api_version, std::string_view kind) const {
  const schema::KindInfo* known = catalog.find(api_version, kind);
  return known != nullptr && known->cluster_scoped;
}

Name Scopes::name_of(const Identity& identity) const {
  if (is_cluster_scoped(identity.api_version, identity.kind)) return {identity.kind, identity.name, kNoNamespace};
  return {identity.kind, identity.name, identity.ns.empty() ? default_namespace : identity.ns};
}

std::vector<Name> read_history(const yaml::Node& root, const Scopes& scopes) {
  const yaml::Node all = annotations(root);
  if (!all[kPreviousNames].is_set()) return {};
  const auto names = split_list(all[kPreviousNames].text());
  const auto namespaces = split_list(all[kPreviousNamespaces].text());
  const auto kinds = split_list(all[kPreviousKinds].text());
  if (names.size() != namespaces.size() || names.size() != kinds.size()) {
    throw Error(Code::InvalidInput, all[kPreviousNames].where(),
                "previousNames, previousNamespaces and previousKinds differ in length",
                "kustomize keeps these annotations in step; remove them from files that are written by hand");
  }
  std::vector<Name> history;
  history.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    history.push_back(scopes.name_of({root["apiVersion"].text(), kinds[i], names[i], namespaces[i]}));
  }
  return history;
}

yaml::Node append_history(yaml::Arena& arena, const yaml::Node& root, const Identity& identity) {
  const std::string_view ns = kustomize_knows_as_cluster_scoped(identity) ? kNoNamespace
                              : identity.ns.empty()                       ? "default"
                                                                          : identity.ns;
  yaml::Node result = root;
  for (const auto& [key, value] :
       {std::pair(kPreviousNames, identity.name), {kPreviousNamespaces, ns}, {kPreviousKinds, identity.kind}}) {
    const std::string_view earlier = annotations(root)[key].text();
    result = set_annotation(arena, result, key, std::string(earlier).append(earlier.empty() ? "" : ",").append(value));
  }
  return result;
}

bool is_bookkeeping(std::string_view key) {
  return key.starts_with("internal.config.kubernetes.io/") || key.starts_with("internal.config.k8s.io/") ||
         key.starts_with("internal.kpt.dev/") || key.starts_with("postrenderer.helm.sh/") ||
         key == "config.kubernetes.io/index" || key == "config.kubernetes.io/path" || key == "config.k8s.io/id" ||
         key == kBuildId || key == kApplied;
}

bool is_from_build(const Node& root) { return annotations(root)[kBuildId].exists(); }

std::string_view file_path(const Node& root) {
  return either(root, "internal.config.kubernetes.io/path", "config.kubernetes.io/path");
}

std::string_view file_index(const Node& root) {
  return either(root, "internal.config.kubernetes.io/index", "config.kubernetes.io/index");
}

Node set_annotations(yaml::Arena& arena, const Node& root, const Node& map) {
  return yaml::set(arena, root, "metadata",
                   yaml::set(arena, root["metadata"], "annotations", map.entries().empty() ? Node() : map));
}

Node set_annotation(yaml::Arena& arena, const Node& root, std::string_view key, std::string_view value) {
  const Node all = annotations(root);
  if (value.empty() ? !all[key].exists() : all[key].text() == value) return root;
  Node text = value.empty() ? Node() : yaml::make_string(arena, value);
  if (value.find('"') != std::string_view::npos) text.style = yaml::Style::SingleQuoted;
  return set_annotations(arena, root, yaml::set(arena, all, key, text));
}

Node hide_bookkeeping(yaml::Arena& arena, const Node& root) {
  const Node all = annotations(root);
  const auto keeps_books = bookkeeping_of(root);
  if (std::ranges::none_of(all.entries(), keeps_books)) return root;
  std::vector<MapEntry> visible;
  std::ranges::remove_copy_if(all.entries(), std::back_inserter(visible), keeps_books);
  return set_annotations(arena, root, yaml::with_entries(arena, all, visible));
}

Node restore_bookkeeping(yaml::Arena& arena, const Node& patched, const Node& original) {
  const Node now = annotations(patched);
  const Node before = annotations(original);
  const auto keeps_books = bookkeeping_of(original);
  if (std::ranges::none_of(before.entries(), keeps_books)) return hide_bookkeeping(arena, patched);
  std::vector<MapEntry> entries;
  std::ranges::remove_copy_if(now.entries(), std::back_inserter(entries), keeps_books);
  std::ranges::copy_if(before.entries(), std::back_inserter(entries), keeps_books);
  return set_annotations(arena, patched, yaml::with_entries(arena, before, entries));
}

std::vector<std::string_view> split_list(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string_view> words;
  while (!text.empty()) {
    std::string_view word = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    word = word.substr(0, word.find_last_not_of(kSpace) + 1);
    if (!word.empty()) words.push_back(word.substr(word.find_first_not_of(kSpace)));
  }
  return words;
}

}  // namespace patchset::krm

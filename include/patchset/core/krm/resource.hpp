// Describes one item of the input: what it is called, what it is for, and the annotations that tools keep on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/schema/catalog.hpp"
#include "patchset/core/yaml/arena.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::krm {

/// This is the effective namespace of every cluster-scoped resource.
inline constexpr std::string_view kNoNamespace = "_non_namespaceable_";

/// Names a resource as its document does. What is absent is empty.
struct Identity {
  std::string_view api_version{};
  std::string_view kind{};
  std::string_view name{};  ///< This is `generateName` where there is no other.
  std::string_view ns{};
  bool name_is_secret = false;  ///< A patch may have made the name from a Secret's value, so `ref` masks it.
  bool ns_is_secret = false;

  [[nodiscard]] static Identity of(const yaml::Node& root);
  [[nodiscard]] bool complete() const { return !kind.empty() && !name.empty(); }
  [[nodiscard]] std::string_view group() const;
  [[nodiscard]] std::string_view version() const;
  [[nodiscard]] ResourceRef ref() const;
  bool operator==(const Identity& other) const {
    return api_version == other.api_version && kind == other.kind && name == other.name && ns == other.ns;
  }
};

/// Gives the node in which the name of `Identity::of` is written.
[[nodiscard]] yaml::Node name_field(const yaml::Node& root);

/// Holds the parts of an identity that can change while group and version stay.
struct Name {
  std::string_view kind{};
  std::string_view name{};
  std::string_view ns{};  ///< This is the effective namespace, which is never empty.
  bool operator==(const Name&) const = default;
};

/// Decides effective namespaces.
struct Scopes {
  const schema::Catalog& catalog;
  std::string_view default_namespace = "default";

  [[nodiscard]] bool is_cluster_scoped(std::string_view api_version, std::string_view kind) const;
  [[nodiscard]] Name name_of(const Identity& identity) const;
};

/// Gives the earlier names in kustomize's three annotations, oldest first. Throws Error if their lengths differ.
[[nodiscard]] std::vector<Name> read_history(const yaml::Node& root, const Scopes& scopes);

/// Gives `root` with `identity` appended to those annotations, in the words that kustomize itself would use.
[[nodiscard]] yaml::Node append_history(yaml::Arena& arena, const yaml::Node& root, const Identity& identity);

/// Says what a document of the input is.
enum class Role : std::uint8_t {
  Resource,

  // Only a patch that names one of these may change it.
  PatchHolder,     ///< It is a ConfigMap that holds patches.
  FunctionConfig,  ///< It is the config of another function or plugin.

  // These are no resources, and nothing changes them.
  Config,      ///< It is a PatchSet, Fragment, Library, kustomization or Kptfile.
  PatchFile,   ///< It is in a file that a config names as patches or fragments.
  SchemaFile,  ///< It is in a file that a config names as schemas.
  Material,    ///< It is in a file that a kustomization gives to a generator or transformer.
  Unnamed,     ///< It has no kind, or no name.
};

[[nodiscard]] inline bool is_tooling(Role role) { return role >= Role::Config; }

/// Gives "a patch", "a config" and so on, for messages.
[[nodiscard]] std::string_view describe(Role role);

struct Resource {
  yaml::Node original;
  yaml::Node root;  ///< This is the resource as patched so far, or Absent once deleted.
  Identity id{};
  Name name{};                  ///< This is the name in `id`, with the effective namespace.
  std::vector<Name> history{};  ///< The oldest name comes first.
  Role role = Role::Resource;
  bool is_created = false;               ///< The run has made it, and `original` is how it was made.
  std::vector<std::size_t> followers{};  ///< The run's resources at these positions were made to be written after it.

  /// Gives the document as it is known before any patch. Throws Error for a damaged history.
  [[nodiscard]] static Resource of(const yaml::Node& root, const Scopes& scopes);

  [[nodiscard]] bool deleted() const { return !root.exists(); }

  /// Whether the run has created, edited or deleted it.
  [[nodiscard]] bool changed() const { return is_created ? !deleted() : !yaml::shared(original, root); }

  /// Whether it names no namespace, although its kind is not cluster-scoped.
  [[nodiscard]] bool lacks_namespace() const { return id.ns.empty() && name.ns != kNoNamespace; }

  /// Whether `test` holds for the current name or an earlier one.
  template <typename Test>
  [[nodiscard]] bool any_name(Test test) const {
    bool found = test(name);
    for (const Name& earlier : history) found = found || test(earlier);
    return found;
  }
};

inline constexpr std::string_view kOwnGroup = "patchset.dev";

/// kustomize finds a legacy plugin by whatever group the user installed it under, so in another group than ours it
/// is a PatchSet's own fields that tell one from a custom resource.
[[nodiscard]] bool is_patch_set(const yaml::Node& document);

[[nodiscard]] inline bool is_fragment(const Identity& identity) {
  return identity.kind == "Fragment" && identity.group() == kOwnGroup;
}
[[nodiscard]] inline bool is_library(const Identity& identity) {
  return identity.kind == "Library" && identity.group() == kOwnGroup;
}
[[nodiscard]] inline bool is_kptfile(const Identity& identity) {
  return identity.kind == "Kptfile" && identity.group() == "kpt.dev";
}
[[nodiscard]] inline bool is_config_map(const Identity& identity) {
  return identity.api_version == "v1" && identity.kind == "ConfigMap";
}
[[nodiscard]] inline bool is_namespace(const Identity& identity) {
  return identity.api_version == "v1" && identity.kind == "Namespace";
}

/// Whether the document stands for its `items`.
[[nodiscard]] bool is_list(const yaml::Node& root);

/// Gives the maps among the documents, with the items of each List, at any depth, in the place of the List.
[[nodiscard]] std::vector<yaml::Node> unpacked(std::span<const yaml::Document> documents);

inline constexpr std::string_view kPreviousNames = "internal.config.kubernetes.io/previousNames";
inline constexpr std::string_view kPreviousNamespaces = "internal.config.kubernetes.io/previousNamespaces";
inline constexpr std::string_view kPreviousKinds = "internal.config.kubernetes.io/previousKinds";
inline constexpr std::string_view kBuildId = "kustomize.config.k8s.io/id";
inline constexpr std::string_view kPackagePath = "internal.config.kubernetes.io/package-path";
inline constexpr std::string_view kUse = "patchset.dev/use";
inline constexpr std::string_view kOptions = "patchset.dev/options";
inline constexpr std::string_view kApplied = "patchset.dev/applied";

[[nodiscard]] inline yaml::Node annotations(const yaml::Node& root) { return root["metadata"]["annotations"]; }

/// Whether this annotation is hidden from patches and selectors, and survives every patch.
[[nodiscard]] bool is_bookkeeping(std::string_view key);

/// Whether the item comes from `kustomize build`, which tracks renames and invents paths.
[[nodiscard]] bool is_from_build(const yaml::Node& root);

/// These give the file that `kustomize fn run` or kpt read the item from, and its place there. They are empty for any
/// other item.
[[nodiscard]] std::string_view file_path(const yaml::Node& root);
[[nodiscard]] std::string_view file_index(const yaml::Node& root);

/// An empty `value` removes the annotation, and with the last one the map.
[[nodiscard]] yaml::Node set_annotation(yaml::Arena& arena, const yaml::Node& root, std::string_view key,
                                        std::string_view value);
/// An Absent or empty `map` removes the field.
[[nodiscard]] yaml::Node set_annotations(yaml::Arena& arena, const yaml::Node& root, const yaml::Node& map);

/// Under `kustomize build` these two also cover the annotations of `buildMetadata`, which selectors still see.
[[nodiscard]] yaml::Node hide_bookkeeping(yaml::Arena& arena, const yaml::Node& root);
/// Gives `patched` with the bookkeeping annotations of `original`, and no others.
[[nodiscard]] yaml::Node restore_bookkeeping(yaml::Arena& arena, const yaml::Node& patched, const yaml::Node& original);

/// Gives the words of a comma-separated list, trimmed, without empty ones.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view text);

}  // namespace patchset::krm

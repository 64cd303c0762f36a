// Finds the kinds that a run knows: Kubernetes' own, which are compiled in, and those from the PatchSet's `schemas`.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "patchset/core/schema/type.hpp"
#include "patchset/core/yaml/node.hpp"

namespace patchset::schema {

enum class Provenance : std::uint8_t {
  BuiltIn,   ///< Findings are warnings, since a cluster may be newer.
  Removed,   ///< The kind is no longer served. It merges like its successor and is not validated.
  Supplied,  ///< Findings are errors.
};

struct KindInfo {
  const Type* type = nullptr;  ///< This is never null.
  bool cluster_scoped = false;
  Provenance provenance = Provenance::BuiltIn;
};

/// A catalog costs nothing to construct. Lookups are thread-safe.
class Catalog {
 public:
  Catalog();
  Catalog(Catalog&& other) noexcept;
  ~Catalog();

  /// Gives null for an unknown kind.
  [[nodiscard]] const KindInfo* find(std::string_view api_version, std::string_view kind) const;

  /// Adds the kinds of a CRD, a List of CRDs, or an OpenAPI v2 or v3 document, and returns how many; 0 for any other
  /// document. The document's Arena must outlive the catalog. Throws Error for a malformed schema.
  std::size_t add(const yaml::Node& document);

 private:
  struct Supplied;
  std::unique_ptr<Supplied> supplied_;
};

inline constexpr std::string_view kObjectMetaName = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
inline constexpr std::string_view kPodTemplateName = "io.k8s.api.core.v1.PodTemplateSpec";

inline constexpr Type kAny{};
inline constexpr Type kString{.shape = Shape::String};
inline constexpr Type kInteger{.shape = Shape::Integer};
inline constexpr Type kNumber{.shape = Shape::Number};
inline constexpr Type kBoolean{.shape = Shape::Boolean};
inline constexpr Type kIntOrString{.shape = Shape::IntOrString};
inline constexpr Type kQuantity{.shape = Shape::Quantity};

/// Gives null for a kind that Kubernetes neither serves nor has removed.
[[nodiscard]] const KindInfo* built_in_kind(std::string_view api_version, std::string_view kind);

struct KindRow {
  std::string_view kind;
  std::string_view api_version;
  KindInfo info;
};

[[nodiscard]] std::span<const KindRow> built_in_kinds();

/// Finds a type by its OpenAPI name, such as `io.k8s.api.core.v1.PodSpec`, or gives null.
[[nodiscard]] const Type* built_in_definition(std::string_view name);

enum class Fact : std::uint8_t { Required, Enum, Base64, Default };

/// Holds what Kubernetes' OpenAPI documents say of a field beyond its shape.
struct FieldFact {
  const Type* type;
  std::string_view field;
  Fact fact;
  std::string_view text{};  ///< This has the choices, parted by commas, or the default.
};

[[nodiscard]] std::span<const FieldFact> built_in_facts();

/// Gives the scalar that stands for an omitted field of `object`, as text; empty if there is none. `object` may be
/// null.
[[nodiscard]] std::string_view default_text(const Type* object, std::string_view field);

}  // namespace patchset::schema

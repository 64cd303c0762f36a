#include "patchset/core/schema/catalog.hpp"

#include <fmt/core.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compiler.hpp"
#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/core/yaml/scalar.hpp"

namespace patchset::schema {
namespace {

using yaml::Kind;
using yaml::Node;

struct KindName {
  std::string_view kind;
  std::string_view group;
  std::string_view version;
  bool operator<(const KindName& other) const {
    return std::tie(kind, group, version) < std::tie(other.kind, other.group, other.version);
  }
};

using Kinds = std::map<KindName, KindInfo>;

bool is_crd(const Node& document) {
  return document["kind"].text() == "CustomResourceDefinition" &&
         document["apiVersion"].text().starts_with("apiextensions.k8s.io/");
}

bool crd_is_cluster_scoped(const Node& spec) {
  const Node scope = member(spec, "scope", Kind::String);
  if (scope.text() == "Cluster") return true;
  if (!scope.exists() || scope.text() == "Namespaced") return false;
  throw Error(Code::InvalidSchema, scope.where(), fmt::format("invalid schema: unknown scope \"{}\"", scope.text()),
              "use Namespaced or Cluster");
}

void read_crd(const Node& crd, std::string_view api_version, TypeStore& store, Kinds& kinds) {
  const Node spec = member(crd, "spec", Kind::Map);
  const Node names = member(spec, "names", Kind::Map);
  if (!names.exists())
    throw Error(Code::InvalidSchema, crd.where(), "invalid schema: the CustomResourceDefinition has no spec.names");
  const std::string_view kind = required_text(names, "kind", "spec.names");
  const std::string_view group = required_text(spec, "group", "spec");
  const bool cluster_scoped = crd_is_cluster_scoped(spec);
  const bool preserving = yaml::yaml11_boolean(member(spec, "preserveUnknownFields", Kind::Bool).text())
                              .value_or(api_version.ends_with("/v1beta1"));

  // kubectl reads a bare `yes` as a boolean, but `kustomize build` quotes it in what it prints.
  const bool is_from_build = crd["metadata"]["annotations"]["kustomize.config.k8s.io/id"].exists();
  Compiler compiler(store, preserving ? Dialect::Preserving : Dialect::Pruning, Node(),
                    is_from_build ? BareYes::String : BareYes::Boolean);
  // v1beta1 may give one schema for all versions, and a lone `version`.
  const Node common = member(spec, "validation", Kind::Map);
  const auto add = [&](std::string_view version, const Node& own) {
    const Node schema = member(own.exists() ? own : common, "openAPIV3Schema", Kind::Map);
    kinds[{kind, group, version}] = {compiler.resource_type(schema), cluster_scoped, Provenance::Supplied};
  };
  const auto versions = member(spec, "versions", Kind::List).items();
  for (const Node& version : versions) {
    add(required_text(version, "name", "an entry of spec.versions"), member(version, "schema", Kind::Map));
  }
  if (!versions.empty()) return;
  const Node version = member(spec, "version", Kind::String);
  if (!version.exists()) throw Error(Code::InvalidSchema, spec.where(), "invalid schema: spec has no versions");
  add(version.text(), Node());
}

/// Gives the kinds that a definition or an operation says it is about.
std::vector<KindName> kinds_named(const Node& owner) {
  constexpr std::string_view kKeyword = "x-kubernetes-group-version-kind";
  const Node found = owner[kKeyword];
  std::vector<KindName> names;
  if (!found.is_set()) return names;
  for (const Node& name : found.is_list() ? found.items() : std::span(&found, 1)) {
    names.push_back({required_text(name, "kind", kKeyword), member(name, "group", Kind::String).text(),
                     required_text(name, "version", kKeyword)});
  }
  return names;
}

/// Says for each kind that has a path whether any of its paths is in a namespace.
std::map<KindName, bool> namespaced_by_paths(const Node& document) {
  std::map<KindName, bool> namespaced;
  for (const auto& [path, operations] : member(document, "paths", Kind::Map).entries()) {
    const bool in_namespace = path.text().find("{namespace}") != std::string_view::npos;
    for (const yaml::MapEntry& operation : operations.entries()) {
      for (const KindName& name : kinds_named(operation.value)) namespaced[name] |= in_namespace;
    }
  }
  return namespaced;
}

bool built_in_is_cluster_scoped(const KindName& name) {
  const std::string api_version = fmt::format("{}{}{}", name.group, name.group.empty() ? "" : "/", name.version);
  const KindInfo* built_in = built_in_kind(api_version, name.kind);
  return built_in != nullptr && built_in->cluster_scoped;
}

void read_openapi(const Node& document, TypeStore& store, Kinds& kinds) {
  const Node definitions = definitions_of(document);
  if (!definitions.exists()) return;
  const std::map<KindName, bool> namespaced = namespaced_by_paths(document);
  Compiler compiler(store, Dialect::OpenApi, document);
  for (const yaml::MapEntry& definition : definitions.entries()) {
    for (const KindName& name : kinds_named(definition.value)) {
      const auto stated = namespaced.find(name);
      const bool cluster_scoped = stated != namespaced.end() ? !stated->second : built_in_is_cluster_scoped(name);
      kinds[name] = {compiler.resource_type(definition.value), cluster_scoped, Provenance::Supplied};
    }
  }
}

void read_document(const Node& document, TypeStore& store, Kinds& kinds) {
  const std::string_view kind = document["kind"].text();
  if (kind.empty()) {
    read_openapi(document, store, kinds);
  } else if (is_crd(document)) {
    read_crd(document, document["apiVersion"].text(), store, kinds);
  } else if (kind.ends_with("List")) {
    for (const Node& item : document["items"].items()) {
      if (is_crd(item)) {
        read_crd(item, item["apiVersion"].text(), store, kinds);
      } else if (kind == "CustomResourceDefinitionList") {  // The API server leaves out its items' kind.
        read_crd(item, document["apiVersion"].text(), store, kinds);
      }
    }
  }
}

}  // namespace

struct Catalog::Supplied {
  TypeStore store;
  Kinds kinds;
};

Catalog::Catalog() = default;
Catalog::Catalog(Catalog&& other) noexcept = default;
Catalog::~Catalog() = default;

const KindInfo* Catalog::find(std::string_view api_version, std::string_view kind) const {
  if (supplied_) {
    const std::size_t slash = api_version.find('/');
    const std::string_view group = slash == std::string_view::npos ? "" : api_version.substr(0, slash);
    const auto found = supplied_->kinds.find({kind, group, api_version.substr(slash + 1)});
    if (found != supplied_->kinds.end()) return &found->second;
  }
  return built_in_kind(api_version, kind);
}

std::size_t Catalog::add(const Node& document) {
  if (!supplied_) supplied_ = std::make_unique<Supplied>();
  Kinds added;
  read_document(document, supplied_->store, added);
  for (const auto& [name, info] : added) supplied_->kinds[name] = info;
  return added.size();
}

}  // namespace patchset::schema

// Lists the fields that each part of a PatchSet, Fragment or Library takes. A test holds the CRD in fn/ to these lists.
#pragma once

#include <array>
#include <string_view>

namespace patchset::config {

template <std::size_t N>
using Fields = std::array<std::string_view, N>;

inline constexpr Fields<9> kPatchSetFields = {"apiVersion", "kind",    "metadata", "repositories", "schemas",
                                              "fragments",  "patches", "strict",   "podTemplates"};
inline constexpr Fields<8> kRepositoryFields = {"name", "url",   "directory", "ref",
                                                "pin",  "allow", "deny",      "allowCreate"};
inline constexpr Fields<2> kPinFields = {"ref", "commit"};
inline constexpr Fields<15> kPatchFields = {"name",       "mode",      "patch", "files", "path",
                                            "repository", "configMap", "use",   "with",  "target",
                                            "at",         "options",   "allow", "deny",  "create"};
inline constexpr Fields<9> kFragmentFields = {"mode",      "patch",   "files", "path", "repository",
                                              "configMap", "options", "allow", "deny"};
inline constexpr Fields<6> kSchemaFields = {"patch", "files", "path", "repository", "configMap", "fromInput"};
inline constexpr Fields<3> kPodTemplateFields = {"group", "kind", "paths"};
inline constexpr Fields<2> kFileFields = {"origin", "text"};
inline constexpr Fields<3> kConfigMapFields = {"name", "namespace", "key"};
inline constexpr Fields<7> kTargetFields = {"group",         "version",           "kind", "name", "namespace",
                                            "labelSelector", "annotationSelector"};
inline constexpr Fields<6> kBoundFields = {"group", "version", "kind", "name", "namespace", "fields"};
inline constexpr Fields<10> kOptionFields = {"allowNameChange", "allowKindChange", "onNoMatch", "listOrder",
                                             "lists",           "overwrite",       "unlessSet", "createParents",
                                             "allowMissing",    "ifExists"};

inline constexpr Fields<7> kFragmentDocumentFields = {"apiVersion", "kind",       "metadata", "description",
                                                      "deprecated", "parameters", "patches"};
inline constexpr Fields<5> kInnerPatchFields = {"patch", "create", "target", "at", "options"};
inline constexpr Fields<3> kInnerUseFields = {"use", "with", "target"};
inline constexpr Fields<6> kLibraryFields = {"apiVersion", "kind", "metadata", "fragments", "schemas", "podTemplates"};
inline constexpr Fields<1> kLibraryEntryFields = {"path"};

/// These go into the `data` of a ConfigMap that serves as the config.
inline constexpr Fields<10> kDataFields = {
    "path", "patch", "group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector", "strict"};

}  // namespace patchset::config

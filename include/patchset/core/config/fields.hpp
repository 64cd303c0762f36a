// Lists the fields that each part of a PatchSet, Fragment or Library takes. The decoder refuses all others, and the
// JSON Schema and the CRDs in fn/ are made from these tables.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace patchset::config {

enum class Shape {
  Text,
  Boolean,
  Choice,           ///< It is one of the field's `choices`.
  Texts,            ///< It is a list of them.
  TextOrYaml,       ///< It is text, or any map or list.
  OpenMap,          ///< It may have any keys.
  Section,          ///< It is a map of the field's `fields`.
  SectionOfValues,  ///< It is a Section in which a value such as `{$param: NAME}` may stand for each field.
  Sections,         ///< It is a list of maps, each of which has the field's `fields` or else its `other_fields`.
  ListRules,        ///< It says by path how lists merge.
  Parameters,       ///< It declares parameters by name.
};

struct Field;

/// This is a view of a table. A std::span would need Field to be complete.
struct Table {
  const Field* first = nullptr;
  std::size_t size = 0;

  constexpr Table() = default;
  template <std::size_t N>
  constexpr Table(const std::array<Field, N>& fields) : first(fields.data()), size(N) {}  // NOLINT(*-explicit-*)
};

struct Field {
  std::string_view name;
  Shape shape;
  std::string_view description;
  Table fields{};
  Table other_fields{};
  std::span<const std::string_view> choices{};
  bool is_required = false;
};

[[nodiscard]] constexpr Field required(Field field) {
  field.is_required = true;
  return field;
}

[[nodiscard]] constexpr Field one_of(std::string_view name, std::span<const std::string_view> choices,
                                     std::string_view description) {
  return {.name = name, .shape = Shape::Choice, .description = description, .choices = choices};
}

template <std::size_t N>
[[nodiscard]] constexpr std::array<std::string_view, N> names_of(const std::array<Field, N>& fields) {
  std::array<std::string_view, N> names{};
  for (std::size_t i = 0; i < N; ++i) names[i] = fields[i].name;
  return names;
}

namespace tables {

// A test holds the decoder to these choices.
inline constexpr std::array<std::string_view, 2> kModes = {"ApplyOnce", "ApplyAlways"};
inline constexpr std::array<std::string_view, 3> kOnNoMatch = {"error", "warn", "ignore"};
inline constexpr std::array<std::string_view, 2> kListOrders = {"patch", "resource"};
inline constexpr std::array<std::string_view, 2> kIfExists = {"error", "keep"};
inline constexpr std::array<std::string_view, 1> kApiVersions = {"patchset.dev/v1"};

inline constexpr std::string_view kPattern =
    "A regular expression for the whole value, or a glob if it starts with `*`.";
inline constexpr std::array kTarget = {
    Field{"group", Shape::Text, kPattern},
    Field{"version", Shape::Text, kPattern},
    Field{"kind", Shape::Text, kPattern},
    Field{"name", Shape::Text, kPattern},
    Field{"namespace", Shape::Text, kPattern},
    Field{"labelSelector", Shape::Text, "A Kubernetes selector, such as `tier in (web,api)`."},
    Field{"annotationSelector", Shape::Text, "A Kubernetes selector on annotations."},
};

inline constexpr std::array kBound = {
    Field{"group", Shape::Text, "A glob; \"\" is the core group."},
    Field{"version", Shape::Text, "A glob."},
    Field{"kind", Shape::Text, "A glob."},
    Field{"name", Shape::Text, "A glob."},
    Field{"namespace", Shape::Text, "A glob."},
    Field{"fields", Shape::Texts, "Paths. With them, the pattern speaks only of changes under these."},
};

inline constexpr std::array kOptions = {
    Field{"allowNameChange", Shape::Boolean, "Lets a merge patch rename its target."},
    Field{"allowKindChange", Shape::Boolean, "Lets a merge patch change its target's kind."},
    one_of("onNoMatch", kOnNoMatch, "The default is `error` for a literal identity and `warn` for a target or a glob."),
    one_of("listOrder", kListOrders,
           "`patch` puts the patch's elements first, as kustomize does. `resource` puts new ones last."),
    Field{"lists", Shape::ListRules, "How lists merge, by path: `append`, `replace`, or a list of the key fields."},
    Field{"overwrite", Shape::Boolean, "With false, only what is missing or null is added."},
    Field{"unlessSet", Shape::Texts, "Skips a resource that has a value at any of these paths."},
    Field{"createParents", Shape::Boolean, "A JSON `add` creates the maps and lists on its way."},
    Field{"allowMissing", Shape::Boolean, "A JSON operation that finds nothing does nothing."},
    one_of("ifExists", kIfExists,
           "What `create` does if the resource exists with other content. The default is `error`."),
};

inline constexpr std::array kFile = {
    required(Field{"origin", Shape::Text, "What messages call this file."}),
    required(Field{"text", Shape::Text, "The file's exact content."}),
};

inline constexpr std::array kConfigMap = {
    required(Field{"name", Shape::Text, "Its current name or an earlier one."}),
    Field{"namespace", Shape::Text, "Needed when the name is not unique."},
    Field{"key", Shape::Text, "The default is every key in name order."},
};

inline constexpr std::array kPin = {
    Field{"ref", Shape::Text, "The ref that was resolved; it must equal the repository's."},
    required(Field{"commit", Shape::Text, "The full commit id."}),
};

inline constexpr std::array kPodTemplate = {
    Field{"group", Shape::Text, "The kind's API group. The default is any."},
    required(Field{"kind", Shape::Text, "The kind."}),
    required(Field{"paths", Shape::Texts, "The paths of the maps that have `spec.containers`."}),
};

// Several tables have these.
inline constexpr auto kApiVersionField = required(one_of("apiVersion", kApiVersions, "The version of this format."));
inline constexpr auto kKindField = required(Field{"kind", Shape::Text, "What this document is."});
inline constexpr auto kMetadataField = Field{"metadata", Shape::OpenMap, "The name, labels and annotations."};
inline constexpr auto kPatchField = Field{"patch", Shape::TextOrYaml, "The text itself, or the same as YAML."};
inline constexpr auto kPathField = Field{"path", Shape::Text, "A file, a directory, a glob, a git URL or an HTTP URL."};
inline constexpr auto kRepositoryField =
    Field{"repository", Shape::Text, "The repository that holds `path`. Alone, it means all that its Library lists."};
inline constexpr auto kFilesField =
    Field{"files", Shape::Sections, "Files carried inline, as written by `patchset bundle`.", kFile};
inline constexpr auto kConfigMapField =
    Field{"configMap", Shape::Section, "A ConfigMap among the input that holds the text.", kConfigMap};
inline constexpr auto kCreateField =
    Field{"create", Shape::OpenMap, "A resource to create. With a `target`, one for each resource that it selects."};
inline constexpr auto kUseField = Field{"use", Shape::Text, "The name of a fragment to apply."};
inline constexpr auto kWithField = Field{"with", Shape::OpenMap, "The arguments for `use`."};
inline constexpr auto kAtField =
    Field{"at", Shape::TextOrYaml, "A path, or a list of paths. The patch applies to each place found."};
inline constexpr auto kModeField = one_of(
    "mode", kModes, "In place, ApplyOnce patches each resource once, and ApplyAlways whenever the source changes.");
inline constexpr auto kOptionsField = Field{"options", Shape::Section, "How the patches match and merge.", kOptions};
inline constexpr auto kAllowField =
    Field{"allow", Shape::Sections, "The only resources that may be touched. Without it, all may be.", kBound};
inline constexpr auto kDenyField =
    Field{"deny", Shape::Sections, "Resources that may not be touched. It wins over `allow`.", kBound};
inline constexpr auto kInnerTargetField =
    Field{"target", Shape::SectionOfValues, "As in a PatchSet. `{$param: NAME}` matches only that text.", kTarget};
inline constexpr auto kPodTemplatesField = Field{
    "podTemplates", Shape::Sections, "Where `$pod` and `$containers` find the pods of custom kinds.", kPodTemplate};

inline constexpr std::array kRepository = {
    required(Field{"name", Shape::Text, "What entries call this repository."}),
    Field{"url", Shape::Text, "Any URL that git can fetch."},
    Field{"directory", Shape::Text, "In the place of `url`, a library in the same checkout."},
    Field{"ref", Shape::Text, "A branch, a tag or a full commit id. The default is HEAD."},
    Field{"pin", Shape::Section, "The commit that `ref` stood for, as written by `patchset update`.", kPin},
    kAllowField,
    kDenyField,
    Field{"allowCreate", Shape::Sections, "The only resources that its fragments may create. The default is none.",
          kBound},
};

inline constexpr std::array kPatchEntry = {
    Field{"name", Shape::Text, "Names the entry in messages and records. An entry with a `mode` needs one."},
    kModeField,
    kPatchField,
    kFilesField,
    kPathField,
    kRepositoryField,
    kConfigMapField,
    kUseField,
    kWithField,
    Field{"target", Shape::Section, "Selects every resource that meets all the fields given.", kTarget},
    kAtField,
    kOptionsField,
    kAllowField,
    kDenyField,
    kCreateField,
};

inline constexpr std::array kFragmentEntry = {
    kModeField,      kPatchField,   kFilesField, kPathField, kRepositoryField,
    kConfigMapField, kOptionsField, kAllowField, kDenyField,
};

inline constexpr std::array kSchemaEntry = {
    kPatchField,      kFilesField,     kPathField,
    kRepositoryField, kConfigMapField, Field{"fromInput", Shape::Boolean, "Uses the CRDs among the input."},
};

inline constexpr std::array kPatchSet = {
    kApiVersionField,
    kKindField,
    kMetadataField,
    Field{"repositories", Shape::Sections, "Git repositories and directories that entries name with `repository`.",
          kRepository},
    Field{"schemas", Shape::Sections, "CRDs and OpenAPI documents, for list keys and validation of custom kinds.",
          kSchemaEntry},
    Field{"fragments", Shape::Sections,
          "Named patches, for the annotation patchset.dev/use and for entries with `use`.", kFragmentEntry},
    Field{"patches", Shape::Sections, "The patches, applied in order after the fragments.", kPatchEntry},
    Field{"strict", Shape::Boolean,
          "True turns warnings into errors. False keeps a likely typo a warning under any caller."},
    kPodTemplatesField,
};

inline constexpr std::array kInnerPatch = {
    kPatchField, kCreateField, kInnerTargetField, kAtField, kOptionsField,
};

inline constexpr std::array kInnerUse = {
    required(kUseField),
    kWithField,
    kInnerTargetField,
};

inline constexpr std::array kFragment = {
    kApiVersionField,
    kKindField,
    required(kMetadataField),
    Field{"description", Shape::Text, "What it does."},
    Field{"deprecated", Shape::Text, "What to use instead. Each use gets a warning that quotes it."},
    Field{"parameters", Shape::Parameters,
          "By name, with the keywords of a CRD's property. One without a `default` is required."},
    required(Field{"patches", Shape::Sections, "Applied in order. Each has `patch`, `create` or `use`.", kInnerPatch,
                   kInnerUse}),
};

inline constexpr std::array kLibraryEntry = {
    required(Field{"path", Shape::Text, "A file, a directory or a glob, from the top."}),
};

inline constexpr std::array kLibrary = {
    kApiVersionField,
    kKindField,
    kMetadataField,
    Field{"fragments", Shape::Sections, "What an entry of a PatchSet's `fragments` gets when it has no `path`.",
          kLibraryEntry},
    Field{"schemas", Shape::Sections, "The same for `schemas`.", kLibraryEntry},
    kPodTemplatesField,
};

}  // namespace tables

inline constexpr auto kPatchSetFields = names_of(tables::kPatchSet);
inline constexpr auto kRepositoryFields = names_of(tables::kRepository);
inline constexpr auto kPinFields = names_of(tables::kPin);
inline constexpr auto kPatchFields = names_of(tables::kPatchEntry);
inline constexpr auto kFragmentFields = names_of(tables::kFragmentEntry);
inline constexpr auto kSchemaFields = names_of(tables::kSchemaEntry);
inline constexpr auto kPodTemplateFields = names_of(tables::kPodTemplate);
inline constexpr auto kFileFields = names_of(tables::kFile);
inline constexpr auto kConfigMapFields = names_of(tables::kConfigMap);
inline constexpr auto kTargetFields = names_of(tables::kTarget);
inline constexpr auto kBoundFields = names_of(tables::kBound);
inline constexpr auto kOptionFields = names_of(tables::kOptions);
inline constexpr auto kFragmentDocumentFields = names_of(tables::kFragment);
inline constexpr auto kInnerPatchFields = names_of(tables::kInnerPatch);
inline constexpr auto kInnerUseFields = names_of(tables::kInnerUse);
inline constexpr auto kLibraryFields = names_of(tables::kLibrary);
inline constexpr auto kLibraryEntryFields = names_of(tables::kLibraryEntry);

/// These go into the `data` of a ConfigMap that serves as the config.
inline constexpr std::array<std::string_view, 10> kDataFields = {
    "path", "patch", "group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector", "strict"};

}  // namespace patchset::config

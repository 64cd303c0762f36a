// Decodes an entry of `patches`, `fragments` or `schemas`, with its source and its options.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "patchset/core/config/section.hpp"
#include "patchset/core/match/bounds.hpp"
#include "patchset/core/patch/options.hpp"
#include "patchset/core/yaml/arena.hpp"

namespace patchset::config {

/// It holds text, or the YAML itself.
struct InlineText {
  yaml::Node text;
};

/// `patchset bundle` writes files into an entry in this form.
struct BundledFiles {
  struct File {
    std::string_view origin;
    std::string_view text;
  };
  std::vector<File> files;
};

/// The path names a file, directory or glob under the root.
struct LocalPath {
  std::string path;
};

/// The path of `--patch-file` starts at the working directory, and is not confined to the root.
struct PatchFileArgument {
  std::string path;
};

/// The path is in the entry's repository.
struct RepositoryPath {
  std::string path;
};

/// The entry takes what the Library of its repository lists.
struct LibraryList {
  std::string_view field;  ///< This is `fragments` or `schemas`.
};

struct GitUrl {
  std::string url;
  std::string ref;
  std::string path;
};

struct Download {
  std::string url;
};

struct ConfigMapKeys {
  std::string_view name;
  std::string_view ns;
  yaml::Node key;  ///< If this is Absent, every key is taken.
};

/// The entry takes the CRDs among the input.
struct InputSchemas {};

/// The entry applies the patches of a fragment.
struct FragmentUse {
  yaml::Node name;
  yaml::Node with;  ///< The arguments are a map, or Absent.
};

/// The entry creates this resource, which is a map.
struct NewResource {
  yaml::Node resource;
};

using Source = std::variant<InlineText, BundledFiles, LocalPath, PatchFileArgument, RepositoryPath, LibraryList, GitUrl,
                            Download, ConfigMapKeys, InputSchemas, FragmentUse, NewResource>;

/// Gives the field of `entry` that names its source: `patch`, `files`, `path`, `configMap`, `fromInput`, `use` or
/// `create`.
[[nodiscard]] yaml::Node source_field(const yaml::Node& entry);

/// `label` names the entry in messages, and `list` is the PatchSet's field that holds it. Throws Error unless it has
/// exactly one source.
[[nodiscard]] Source decode_source(const Section& entry, std::string_view label, std::string_view list);

/// Decodes an argument of `--patch-file`, which may be a URL. Throws Error if that is malformed.
[[nodiscard]] Source decode_patch_file(std::string_view argument);

[[nodiscard]] FragmentUse decode_use(const Section& entry);

/// `node` may be unset. Throws Error.
[[nodiscard]] patch::Options decode_options(const yaml::Node& node);

/// Decodes the options in a merge patch's annotation `patchset.dev/options`, if it has one. Throws Error.
[[nodiscard]] patch::Options document_options(const yaml::Node& document, yaml::Arena& arena);

enum class Mode { ApplyOnce, ApplyAlways };

struct Entry {
  std::string label{};  ///< Messages call it this, such as `patches[2]`.
  std::string_view name{};
  std::optional<Mode> mode{};
  Source source{};
  std::optional<std::size_t> repository{};  ///< This is a position in the PatchSet's repositories.
  std::optional<match::Selector> target{};
  patch::Options options{};  ///< These include the entry's `at`.
  match::Bounds bounds{};
  yaml::Node written{};

  /// Tells whether its source lies in a repository or behind a URL, and so needs leave to create.
  [[nodiscard]] bool is_foreign() const {
    return repository || std::holds_alternative<GitUrl>(source) || std::holds_alternative<Download>(source);
  }

  /// Names the entry as the user knows it.
  [[nodiscard]] std::string title() const { return name.empty() ? label : std::string(name); }
};

/// Decodes all of the entry but its `repository`, which only the PatchSet can look up. These throw Error.
[[nodiscard]] Entry decode_entry(const Section& section, std::string label, Source source);

/// Decodes the `allow` and `deny` of an entry or a repository.
[[nodiscard]] match::Bounds decode_bounds(const Section& owner);

/// Decodes an element of `podTemplates`. Throws Error.
[[nodiscard]] path::PodTemplate decode_pod_template(const yaml::Node& node);

/// Decodes a repository's `allowCreate`, as bounds that permit nothing else.
[[nodiscard]] match::Bounds decode_allow_create(const Section& repository);

/// `section` has the fields of a target, and perhaps others.
[[nodiscard]] match::Selector decode_target(const Section& section);

}  // namespace patchset::config

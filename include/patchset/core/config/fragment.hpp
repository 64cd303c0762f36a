// Decodes the documents of a shared library: `kind: Fragment` and `kind: Library`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "patchset/core/config/entry.hpp"
#include "patchset/core/schema/parameter.hpp"
#include "patchset/core/yaml/parse.hpp"

namespace patchset::config {

struct DeclaredParameter {
  yaml::Node name;
  std::string_view description;
  yaml::Node default_value;  ///< This is Absent if the parameter is required.
  schema::Parameter rules;
  yaml::Node declaration;
  bool is_computed = false;  ///< Its default is a value, to be made of the other arguments.

  /// A null argument leaves things out. That could be an oversight, so a required parameter with a type refuses it.
  [[nodiscard]] bool takes_null() const;

  /// Gives `value` with the defaults of its properties, and of theirs, as the API server fills in a custom resource's.
  [[nodiscard]] yaml::Node with_inner_defaults(const yaml::Node& value, yaml::Arena& arena) const;
};

struct FragmentDocument {
  yaml::Node name{};
  std::string_view description{};
  std::string_view deprecated{};  ///< This is the advice, and is empty unless the fragment is deprecated.
  std::vector<DeclaredParameter> parameters{};
  std::vector<Entry> patches{};  ///< Each has an InlineText, which may be a map or list, or a FragmentUse.
};

/// Faulty parts are reported and left out. Throws Error if the document is of no use at all.
[[nodiscard]] FragmentDocument decode_fragment(const yaml::Node& written, yaml::Arena& arena, Diagnostics& diagnostics);

inline constexpr std::string_view kLibraryFile = "library.yaml";

/// Gives the paths that a Library's file lists under `fragments` or `schemas`. Throws Error unless `documents`, those
/// of the file called `file`, are one well-formed Library.
[[nodiscard]] std::vector<yaml::Node> decode_library(std::span<const yaml::Document> documents, const std::string& file,
                                                     std::string_view field);

/// Gives the files that a consumer of the Library reads: those paths, and the Library itself if it has `podTemplates`.
[[nodiscard]] std::vector<yaml::Node> library_files(std::span<const yaml::Document> documents, const std::string& file,
                                                    std::string_view field);

}  // namespace patchset::config

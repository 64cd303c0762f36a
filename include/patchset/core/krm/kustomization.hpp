// Reads what a kustomization, and the configs of kustomize's own plugins, say about other files.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "patchset/core/yaml/node.hpp"

namespace patchset::krm {

/// Holds what a kustomization or Component lists. Paths are as written: relative to its directory, or URLs. It is read
/// leniently, since its faults are kustomize's to report.
struct Kustomization {
  using Paths = std::vector<std::string_view>;

  struct Chart {
    std::string_view name{};
    std::string_view version{};
    std::string_view repository{};
    Paths values{};  ///< These are among the `material` too.
  };

  Paths parts{};     ///< `resources`, `bases` and `components` name these files or directories.
  Paths plugins{};   ///< `generators`, `transformers` and `validators` name these files or directories of configs.
  Paths patches{};   ///< `patches`, `patchesStrategicMerge` and `patchesJson6902` name these.
  Paths schemas{};   ///< `openapi` names these.
  Paths material{};  ///< Generators, replacements, charts, `crds` and `configurations` read these.
  std::vector<yaml::Node> inline_plugins{};  ///< These are written as text in the place of a path.
  std::vector<Chart> charts{};
  std::string_view chart_home{};  ///< It is empty for the default, `charts`.

  [[nodiscard]] static Kustomization read(const yaml::Node& document);

  /// Reads the `patches`, `material` and `charts` of a config with `apiVersion: builtin`. They are relative to the
  /// kustomization that lists it.
  [[nodiscard]] static Kustomization read_built_in_plugin(const yaml::Node& config);
};

/// Lists the files of one generator of ConfigMaps or Secrets.
struct GeneratorFiles {
  Kustomization::Paths whole{};  ///< Each of these is one value.
  Kustomization::Paths envs{};   ///< Each of these has a value on every line.

  [[nodiscard]] static GeneratorFiles of(const yaml::Node& generator);
};

/// Where a field takes a path or the text of a config or patch, this tells which it is given.
[[nodiscard]] bool is_inline_text(std::string_view entry);

inline constexpr std::array<std::string_view, 3> kKustomizationFiles = {"kustomization.yaml", "kustomization.yml",
                                                                        "Kustomization"};

/// Whether the last name of the path is one of those.
[[nodiscard]] bool is_kustomization_name(const std::filesystem::path& path);

inline constexpr std::array kPluginFields = {"generators", "transformers", "validators"};

/// Tells a kustomization by its `apiVersion` and `kind`, or, since both may be left out, by the name of its file.
[[nodiscard]] bool is_kustomization(const yaml::Node& document, std::string_view file_name);

[[nodiscard]] inline bool is_built_in_plugin(const yaml::Node& document) {
  return document["apiVersion"].text() == "builtin";
}

/// kustomize takes the names of fields in any case. This gives the key in `map` that it takes for `name`, or else
/// `name`.
[[nodiscard]] std::string_view folded_key(const yaml::Node& map, std::string_view name);

[[nodiscard]] inline yaml::Node folded_field(const yaml::Node& map, std::string_view name) {
  return map[folded_key(map, name)];
}

}  // namespace patchset::krm

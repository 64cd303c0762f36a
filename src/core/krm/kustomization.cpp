#include "patchset/core/krm/kustomization.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "patchset/core/krm/resource.hpp"

namespace patchset::krm {
namespace {

using yaml::Node;
using Paths = Kustomization::Paths;

void add_path(const Node& value, Paths& paths) {
  if (!value.text().empty()) paths.push_back(value.text());
}

/// Each element is a path, or a map that may have one.
void add_paths(const Node& list, Paths& paths) {
  for (const Node& element : list.items()) add_path(element.is_map() ? folded_field(element, "path") : element, paths);
}

/// Each element is a path, or what the file would hold.
void add_paths_among_texts(const Node& list, Paths& paths) {
  for (const Node& element : list.items()) {
    if (!is_inline_text(element.text())) add_path(element, paths);
  }
}

void add_generator_files(const Node& generator, Paths& paths) {
  const GeneratorFiles files = GeneratorFiles::of(generator);
  paths.insert(paths.end(), files.whole.begin(), files.whole.end());
  paths.insert(paths.end(), files.envs.begin(), files.envs.end());
}

/// `names` are those of the fields for the chart's name, version, repository and file of values.
void add_chart(const Node& fields, const std::array<const char*, 4>& names, Kustomization& read) {
  Kustomization::Chart chart{folded_field(fields, names[0]).text(), folded_field(fields, names[1]).text(),
                             folded_field(fields, names[2]).text()};
  add_path(folded_field(fields, names[3]), chart.values);
  add_paths(folded_field(fields, "additionalValuesFiles"), chart.values);
  read.material.insert(read.material.end(), chart.values.begin(), chart.values.end());
  read.charts.push_back(std::move(chart));
}

constexpr std::array kChartFields = {"name", "version", "repo", "valuesFile"};
constexpr std::array kOldChartFields = {"chartName", "chartVersion", "chartRepoUrl", "values"};

/// All charts have one home: that of `helmGlobals`, or else the last that the deprecated field names.
void add_charts(const Node& document, Kustomization& read) {
  for (const Node& chart : folded_field(document, "helmCharts").items()) add_chart(chart, kChartFields, read);
  for (const Node& chart : folded_field(document, "helmChartInflationGenerator").items()) {
    add_chart(chart, kOldChartFields, read);
    if (const std::string_view home = folded_field(chart, "chartHome").text(); !home.empty()) read.chart_home = home;
  }
  if (const Node globals = folded_field(document, "helmGlobals"); globals.is_set())
    read.chart_home = folded_field(globals, "chartHome").text();
}

/// Takes the first letter off, and gives it in lower case. Two letters beyond ASCII fold into it.
int take_folded_letter(std::string_view& text) {
  constexpr std::string_view kLongS = "\u017F";
  constexpr std::string_view kKelvin = "\u212A";
  const std::string_view letter = text.starts_with(kLongS)    ? kLongS
                                  : text.starts_with(kKelvin) ? kKelvin
                                                              : text.substr(0, 1);
  text.remove_prefix(letter.size());
  return letter == kLongS ? 's' : letter == kKelvin ? 'k' : std::tolower(static_cast<unsigned char>(letter[0]));
}

bool fold_alike(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (take_folded_letter(a) != take_folded_letter(b)) return false;
  }
  return a.empty() && b.empty();
}

}  // namespace

bool is_inline_text(std::string_view entry) {
  constexpr std::size_t kNowhere = std::string_view::npos;
  return entry.find('\n') != kNowhere || entry.find(':', entry.find('{')) != kNowhere;
}

GeneratorFiles GeneratorFiles::of(const Node& generator) {
  GeneratorFiles files;
  for (const Node& file : folded_field(generator, "files").items()) {
    const std::string_view key_and_path = file.text();  // It is KEY=PATH, or only the path.
    files.whole.push_back(key_and_path.substr(key_and_path.find('=') + 1));
  }
  add_paths(folded_field(generator, "envs"), files.envs);
  add_path(folded_field(generator, "env"), files.envs);
  return files;
}

Kustomization Kustomization::read(const Node& document) {
  Kustomization read;
  for (const char* field : {"resources", "bases", "components"}) add_paths(folded_field(document, field), read.parts);
  add_paths(folded_field(document, "patches"), read.patches);
  add_paths_among_texts(folded_field(document, "patchesStrategicMerge"), read.patches);
  add_paths(folded_field(document, "patchesJson6902"), read.patches);
  add_path(folded_field(document, "openapi")["path"], read.schemas);

  for (const char* field : kPluginFields) {
    add_paths_among_texts(folded_field(document, field), read.plugins);
    for (const Node& plugin : folded_field(document, field).items()) {
      if (is_inline_text(plugin.text())) read.inline_plugins.push_back(plugin);
    }
  }

  for (const char* field : {"crds", "configurations", "replacements"})
    add_paths(folded_field(document, field), read.material);
  for (const char* field : {"configMapGenerator", "secretGenerator"}) {
    for (const Node& generator : folded_field(document, field).items()) add_generator_files(generator, read.material);
  }
  add_charts(document, read);
  return read;
}

Kustomization Kustomization::read_built_in_plugin(const Node& config) {
  Kustomization read;
  const std::string_view kind = config["kind"].text();
  if (kind.starts_with("Patch")) {
    add_path(folded_field(config, "path"), read.patches);
    add_paths_among_texts(folded_field(config, "paths"), read.patches);
  } else if (kind == "HelmChartInflationGenerator") {
    add_chart(config, kChartFields, read);
    read.chart_home = folded_field(config, "chartHome").text();
  }
  add_generator_files(config, read.material);
  add_paths(folded_field(config, "replacements"), read.material);
  add_path(folded_field(config, "targetFilePath"), read.material);
  return read;
}

bool is_kustomization_name(const std::filesystem::path& path) {
  return std::ranges::count(kKustomizationFiles, path.filename().string()) > 0;
}

bool is_kustomization(const Node& document, std::string_view file_name) {
  const Identity id = Identity::of(document);
  if (id.group() == "kustomize.config.k8s.io") return true;
  if (id.kind.empty()) return is_kustomization_name(file_name);
  return id.api_version.empty() && (id.kind == "Kustomization" || id.kind == "Component");
}

std::string_view folded_key(const yaml::Node& map, std::string_view name) {
  // Keys are sorted on their way to JSON, where the last one wins.
  std::string_view last;
  for (const yaml::MapEntry& entry : map.entries()) {
    if (fold_alike(entry.key.text(), name)) last = std::max(last, entry.key.text());
  }
  return last.empty() ? name : last;
}

}  // namespace patchset::krm

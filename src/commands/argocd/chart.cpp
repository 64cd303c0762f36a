
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "checkout.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/source/cache.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/job/git.hpp"
#include "patchset/project/kustomize/mirror.hpp"
#include "renderers.hpp"

namespace patchset::commands::argocd {
namespace {

struct ChartDependencies {
  std::set<std::string> directories{};
  std::set<std::string> repositories{};  ///< These are the http(s) ones, which helm must be told of first.
  bool needs_network = false;
};

constexpr std::string_view kLocalScheme = "file://";

/// Every string is looked at, because helm takes a field's name in any spelling that folds to the right one.
void add_local_charts(const Application& application, const yaml::Node& node, std::set<std::string>& directories) {
  if (node.text().starts_with(kLocalScheme)) {
    const std::string_view path = node.text().substr(kLocalScheme.size());
    require_inside(application.checkout, path, node.where());
    directories.emplace(path);
  }
  for (const yaml::Node& item : node.items()) add_local_charts(application, item, directories);
  for (const yaml::MapEntry& entry : node.entries()) add_local_charts(application, entry.value, directories);
}

/// This is the file that `helm repo add` would write, whose arguments would show a password in a URL.
std::string helm_repositories_file(const std::set<std::string>& urls) {
  std::string text = "repositories:\n";
  for (const std::string& url : urls)
    text += fmt::format("- {{name: {}, url: {}}}\n", yaml::quoted(source::name_for(url)), yaml::quoted(url));
  return text;
}

/// Throws Error for a local dependency outside the checkout.
ChartDependencies read_dependencies(const Application& application) {
  ChartDependencies found;
  yaml::Arena arena;
  for (const char* name : {"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}) {
    if (std::error_code missing; !std::filesystem::exists(name, missing)) continue;
    const yaml::Stream stream = yaml::parse(name, os::read_file(name, kMaxSourceFileBytes), arena);
    for (const yaml::Document& document : stream.documents) {
      add_local_charts(application, document.root, found.directories);
      for (const yaml::Node& dependency : document.root["dependencies"].items()) {
        const std::string_view url = dependency["repository"].text();
        if (url.starts_with("https://") || url.starts_with("http://")) found.repositories.emplace(url);
        found.needs_network = found.needs_network || !(url.empty() || url.starts_with(kLocalScheme));
      }
    }
  }
  return found;
}

/// Tells whether `charts/` has an archive that git does not track, as `helm dependency build` leaves in a checkout.
bool has_untracked_archives() {
  const std::filesystem::path chart = job::real_path(".");
  const std::filesystem::path top = os::checkout_around(chart);
  const std::filesystem::path charts = (chart / "charts").lexically_relative(top);
  std::vector<std::string> untracked;
  // Without git or a repository, the archives count as part of the chart.
  Diagnostics().attempt([&] {
    if (top.empty()) return;
    untracked = job::CheckoutGit(top, "list its files").ask({"ls-files", "-z", "-o", ":(literal)" + charts.string()});
  });
  return std::ranges::any_of(untracked, [&](const std::filesystem::path& file) {
    return file.parent_path() == charts && file.extension() == ".tgz";
  });
}

/// Copies the chart into `copy`, fills its `charts/` there, and returns its path. Helm gets a home of its own, so
/// nothing is left for another Application to find. Throws Error.
std::string copy_with_dependencies(const ChartDependencies& dependencies, kustomize::Mirror& copy, bool offline) {
  const std::filesystem::path chart = job::real_path(".");
  copy.copy(chart);
  for (const std::string& directory : dependencies.directories) copy.copy((chart / directory).lexically_normal());

  const os::TemporaryDirectory home;
  const std::filesystem::path repositories = home.path() / "repositories.yaml";
  copy.put(repositories, helm_repositories_file(dependencies.repositories));
  os::Environment environment;
  environment.set("HELM_CACHE_HOME", (home.path() / "cache").string());
  environment.set("HELM_CONFIG_HOME", (home.path() / "config").string());
  environment.set("HELM_REPOSITORY_CONFIG", copy.inside(repositories));
  run_tool({.arguments = {"helm", "dependency", "build", copy.inside(chart)}, .environment = environment}, offline);
  return copy.inside(chart);
}

namespace fs = std::filesystem;

/// As in Argo CD, an absolute path starts at the top of the repository.
fs::path find_value_file(const Application& application, const std::string& written) {
  const bool from_top = written.starts_with('/') && application.checkout;
  const fs::path path = from_top ? *application.checkout / fs::path(written).relative_path() : fs::path(written);
  require_inside(application.checkout, path, {.file = "plugin.parameters", .field = "valueFiles"});
  if (std::error_code missing; fs::is_regular_file(path, missing)) return fs::absolute(path);
  throw parameter_error(fmt::format("valueFiles: there is no file {}", written),
                        "name one in this repository, from the chart's directory; a URL or another source will not do");
}

/// Helm reads the argument of `--values` as a line of CSV.
std::string as_csv_field(std::string_view text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + "\"";
}

/// Escapes a value for `--set`, where a bare comma would start another setting. Braces make a list, whose commas are
/// meant.
std::string with_escaped_commas(std::string_view value) {
  if (value.starts_with('{') && value.ends_with('}')) return std::string(value);
  std::string escaped;
  for (const char c : value) {
    if (c == ',' && !escaped.ends_with('\\')) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

os::Launch template_command(const Application& application, const std::string& chart) {
  const Parameters& parameters = application.parameters;
  os::Launch launch{.arguments = {"helm", "template", "--include-crds"}, .input = parameters.values_text};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) launch.arguments.insert(launch.arguments.end(), {flag, value});
  };
  add("--namespace", application.ns);
  add("--kube-version", application.kube_version);
  add("--api-versions", application.api_versions);
  for (const std::string& file : parameters.value_files)
    add("--values", as_csv_field(find_value_file(application, file).string()));
  if (!parameters.values_text.empty()) add("--values", "-");
  for (const auto& [key, value] : parameters.settings) add("--set", key + "=" + with_escaped_commas(value));
  launch.arguments.insert(launch.arguments.end(), {"--", application.name, chart});
  return launch;
}

/// What helm left in the user's own `charts/` would hide a later edit of a dependency from the next preview.
std::string render_copy(const Application& application, const ChartDependencies& dependencies, bool offline) {
  kustomize::Mirror copy;
  try {
    return run_tool(template_command(application, copy_with_dependencies(dependencies, copy, offline)), offline);
  } catch (const Error& error) {
    Diagnostic fault = error.diagnostic();
    fault.message = copy.outside(std::move(fault.message));
    throw Error(std::move(fault));
  }
}

}  // namespace

std::string render_chart(const Application& application, bool offline) {
  // Argo CD sees only what is committed, and so packs a local dependency as it is now.
  if (!application.checkout && job::identify("charts") && has_untracked_archives()) {
    const ChartDependencies dependencies = read_dependencies(application);
    if (!dependencies.directories.empty()) {
      if (!offline || !dependencies.needs_network) return render_copy(application, dependencies, offline);
      throw Error(
          Code::Offline, {.file = "charts"},
          "its untracked archives may be older than a local dependency, and --offline forbids building them anew",
          "run without --offline, or commit the archives");
    }
  }
  try {
    return run_tool(template_command(application, "."), offline);
  } catch (const ToolFailure& failure) {
    if (failure.complaint.find("but missing in charts") == std::string::npos) throw;
    const ChartDependencies dependencies = read_dependencies(application);
    if (offline && dependencies.needs_network) throw;
    return render_copy(application, dependencies, offline);
  }
}

}  // namespace patchset::commands::argocd

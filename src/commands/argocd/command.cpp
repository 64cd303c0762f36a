// Renders the Application in the working directory and patches it, as a plugin of Argo CD.
#include <fmt/core.h>

#include <set>

#include "checkout.hpp"
#include "patchset/base/diag/fold.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/common/stream_output.hpp"
#include "patchset/core/source/git_credentials.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "renderers.hpp"

namespace patchset::commands::argocd {
namespace {

/// This holds what to deploy, as text or else as files.
struct Rendering {
  std::string text{};
  job::Run run{};
  yaml::Arena scratch{};
  std::vector<job::EditedFile> files{};  ///< They point into `run` and `scratch`.
};

enum class SourceType { Kustomization, Chart, Directory };

SourceType find_source_type() {
  if (!kustomize::kustomization_file_in(".").empty()) return SourceType::Kustomization;
  return job::identify("Chart.yaml") ? SourceType::Chart : SourceType::Directory;
}

void require_parameters_fit(const Parameters& parameters, SourceType type) {
  const auto refusal = [&](const char* name, const char* wanted, const char* hint) {
    const char* found = type == SourceType::Kustomization ? "a kustomization"
                        : type == SourceType::Chart       ? "a chart"
                                                          : "a plain directory";
    return parameter_error(fmt::format("{} is for {}, and this is {}", name, wanted, found), hint);
  };
  if (!parameters.images.empty() && type != SourceType::Kustomization)
    throw refusal("images", "a kustomization", "set the image in a patch or, for a chart, in `values`");
  if (parameters.recurse.value_or(false) && type != SourceType::Directory)
    throw refusal("recurse", "a plain directory", "leave it out");
  if (type == SourceType::Chart) return;
  if (!parameters.value_files.empty()) throw refusal("valueFiles", "a chart", "leave it out");
  if (!parameters.values_text.empty() || !parameters.settings.empty())
    throw refusal("values", "a chart", "leave it out");
}

/// Other Applications' checkouts lie beside this one.
void confine_to(const std::filesystem::path& checkout, job::Job& job) {
  check_symlinks(checkout);
  job.check_sources = [checkout](const config::PatchSet& patch_set, const std::string& root) {
    require_repositories_inside(checkout, patch_set, root);
  };
}

job::Manifests as_manifests(const char* name, std::string text) {
  const auto input = std::make_shared<krm::Input>();
  input->add(name, std::move(text), "");
  return {.input = input};
}

Rendering with_patch_set(const Application& application, job::Job job, job::Manifests manifests,
                         source::Sources& sources, Diagnostics& diagnostics) {
  if (diagnostics.failed()) return {};
  job.config = kPatchSetFile;
  job.default_namespace = application.ns;
  Diagnostics own;
  Rendering rendering{.run = job::run_on(job, std::move(manifests), {}, {}, sources, own)};
  require_files_inside(application.checkout, rendering.run);
  const engine::Plan* plan = rendering.run.result.plan.get();
  if (rendering.run.manifests.is_from_files && !application.parameters.recurse && plan != nullptr)
    check_no_manifest_is_below(*plan, diagnostics);
  diagnostics.append(own);
  if (diagnostics.failed()) return {};
  // Nothing comes after this run, so what it has left undone stays undone.
  kustomize::check_deployable(rendering.run, {.judges_tooling = !rendering.run.manifests.is_from_files}, diagnostics);
  rendering.files = rendering.run.manifests.is_from_files
                        ? resource_files(rendering.run, rendering.scratch, diagnostics)
                        : job::edited_files(rendering.run, rendering.scratch);
  return rendering;
}

/// Gives the text of a build in the form in which its documents can be changed.
Rendering as_rendering(job::Manifests manifests) {
  Rendering rendering{.run = {.manifests = std::move(manifests)}};
  const krm::InputFile& file = rendering.run.manifests.input->files().front();
  job::EditedFile& edited = rendering.files.emplace_back(job::EditedFile{{}, file, nullptr});
  for (const yaml::Document& document : file.stream.documents) edited.roots.push_back(document.root);
  return rendering;
}

/// `settings` are what the sidecar's command line and environment say. Throws Error, or reports it, and then the
/// rendering is of no use.
Rendering render(const Application& application, kustomize::BuildSettings settings, source::Sources& sources,
                 Diagnostics& diagnostics) {
  const SourceType type = find_source_type();
  require_parameters_fit(application.parameters, type);
  if (application.checkout) confine_to(*application.checkout, settings.job);
  settings.job.strict = settings.job.strict || application.parameters.strict;
  // Warnings become conditions of the Application.
  settings.job.hides_warnings = false;
  const auto patched = [&](job::Manifests manifests) {
    return with_patch_set(application, settings.job, std::move(manifests), sources, diagnostics);
  };

  if (type == SourceType::Kustomization) {
    BuiltKustomization built = build_kustomization(application, settings, sources, diagnostics);
    if (!built.awaits_patch_set && built.late_images.empty()) return {.text = std::move(built.text)};
    job::Manifests manifests = as_manifests("<kustomize build>", std::move(built.text));
    Rendering rendering = built.awaits_patch_set ? patched(std::move(manifests)) : as_rendering(std::move(manifests));
    for (job::EditedFile& file : rendering.files) {
      for (yaml::Node& root : file.roots) root = built.late_images.applied_to(root, rendering.scratch);
      for (auto& [after, root] : file.added) root = built.late_images.applied_to(root, rendering.scratch);
    }
    return rendering;
  }
  if (!job::identify(kPatchSetFile)) {
    throw Error(Code::CannotRead, {}, fmt::format("this directory has no {}", kPatchSetFile),
                "run this in the directory of the Application's source");
  }
  if (type == SourceType::Directory)
    return patched(read_directory(application.parameters.recurse.value_or(false), diagnostics));
  return patched(as_manifests("<helm template>", render_chart(application, settings.offline)));
}

constexpr std::size_t kMostNotices = 5;

std::string as_one_line(const Diagnostic& warning) {
  return place_prefix(warning) + message_with_resource(warning) +
         (warning.hint.empty() ? "" : " (" + warning.hint + ")");
}

/// The condition reads "Resource /Event NAME is excluded in the settings".
std::string event_named_for(std::string_view text) {
  const std::string name = fmt::format("[patchset warns: {}]", printable(text));
  return fmt::format("---\napiVersion: v1\nkind: Event\nmetadata:\n  name: {}\n", yaml::quoted(name));
}

/// Argo CD only logs what a plugin that succeeds has to say, so each warning is printed as the name of an Event. Argo
/// CD never deploys an Event, and names each one that it leaves out in a condition of the Application.
std::string warnings_as_events(std::span<const Diagnostic> diagnostics) {
  std::string events;
  std::set<std::string> seen;
  for (const Diagnostic& each : diagnostics) {
    if (each.severity != Severity::Warning) continue;
    const auto [line, is_new] = seen.insert(as_one_line(each));
    if (is_new && seen.size() <= kMostNotices) events += event_named_for(*line);
  }
  if (seen.size() > kMostNotices)
    events += event_named_for(fmt::format("{} more, in the sidecar's log", seen.size() - kMostNotices));
  return events;
}

/// Argo CD shows all that a failed plugin said as one paragraph, in which anything else would bury the errors.
Diagnostics errors_among(const Diagnostics& diagnostics) {
  Diagnostics errors;
  for (const Diagnostic& each : diagnostics.all()) {
    if (each.severity == Severity::Error) errors.add(each);
  }
  return errors;
}

void run_argocd(const Request& request, Response& response) {
  // kustomize and helm start git too, so this must hold for every child.
  os::Environment environment;
  source::confine_application_credentials(environment);
  environment.adopt();

  Diagnostics& diagnostics = response.diagnostics;
  diagnostics.attempt([&] {
    const Application application = read_application(diagnostics);
    if (diagnostics.failed()) return;
    Rendering rendering = render(application, build_settings(request.arguments), request.sources, diagnostics);
    if (diagnostics.failed()) return;
    std::string output = std::move(rendering.text) + joined_stream(rendering.files, job::unplaced_roots(rendering.run));
    if (application.checkout) output += warnings_as_events(diagnostics.all());
    response.output = std::move(output);
  });
  if (diagnostics.failed() && !request.arguments.job.verbose) diagnostics = errors_among(diagnostics);
}

}  // namespace

}  // namespace patchset::commands::argocd

namespace patchset::commands {

Command argocd_command() {
  return {.name = "argocd",
          .help = "Render the Application in this directory, as a plugin of Argo CD",
          .operand = Operand::Arguments,
          .runs_kustomize = true,
          .run = argocd::run_argocd};
}

}  // namespace patchset::commands

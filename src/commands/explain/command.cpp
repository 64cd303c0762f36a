// Prints each changed field, and the patch line that set it.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "patchset/base/text/suggest.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/explain/explanation.hpp"
#include "patchset/project/kustomize/last_layer.hpp"

namespace patchset::commands {
namespace {

struct ExplainFlags {
  std::string resource{};
  std::string output = "text";
  bool all = false;
};

using Runs = std::vector<BuildStep>;

Error no_such_resource(const Runs& runs, const Arguments& arguments, const ExplainFlags& flags) {
  std::set<std::string> names;
  for (const auto& [run, own_patches] : runs) {
    for (const krm::Resource& each : run->result.resources) {
      if (!krm::is_tooling(each.role)) names.insert(fmt::format("{}/{}", each.id.kind, each.id.name));
    }
  }
  const std::string& wanted = flags.resource;
  const bool is_build = !arguments.kustomization.empty();
  return {Code::Usage,
          {},
          is_build ? fmt::format("no {} of this build sees a resource {}", flags.all ? "patch" : "PatchSet", wanted)
                   : "the input has no resource " + wanted,
          wanted.find('/') == std::string::npos
              ? "write it as KIND/NAME"
              : suggest(wanted, std::vector<std::string_view>(names.begin(), names.end()), "it has")};
}

BuildSteps run_for_explanation(const Request& request, Response& response, const ExplainFlags& flags) {
  if (wants_build(request.arguments, flags.all))
    return steps_of_build(response, request, BuildPurpose::Explain, flags.all);
  const job::Run& run = run_into(response, request.arguments.job, {.keeps_reports = true}, request.sources);
  warn_of_unread_bases(run, "explain", response.diagnostics);
  return {.steps = {BuildStep{&run}}};
}

/// The last layer may add a prefix, a suffix or a hash after all patches have run. This gives the name that the wanted
/// resource had for the last of them.
std::string name_in_runs(const BuildSteps& build, const std::string& wanted) {
  const auto has_it = [&](const BuildStep& step) {
    return std::ranges::any_of(step.run->result.resources, [&](const auto& each) { return is_wanted(each, wanted); });
  };
  if (wanted.empty() || build.output.empty() || std::ranges::any_of(build.steps, has_it)) return wanted;
  krm::Input built;
  built.add("the build", std::string(build.output), "");
  for (auto step = build.steps.rbegin(); step != build.steps.rend(); ++step) {
    const engine::Result& result = step->run->result;
    std::vector<yaml::Node> named;
    std::ranges::copy_if(built.items(), std::back_inserter(named), [&](const yaml::Node& root) {
      return is_wanted(krm::Resource::of(root, result.plan->scopes()), wanted);
    });
    for (const krm::Resource& each : result.resources) {
      if (wanted.find(each.id.name) != std::string::npos && !each.deleted() &&
          !kustomize::successors_of(each, result.resources, named).empty())
        return fmt::format("{}/{}", each.id.kind, each.id.name);
    }
  }
  return wanted;
}

/// An overlay may rename a resource after a base's PatchSet has seen it, so each name that it had counts.
std::set<std::string> names_to_explain(const Runs& runs, const std::string& wanted) {
  std::set<std::string> names = {wanted};
  if (wanted.empty() || runs.size() < 2) return names;
  for (const auto& [run, own_patches] : runs) {
    for (const krm::Resource& resource : run->result.resources) {
      if (!is_wanted(resource, wanted)) continue;
      for (const krm::Name& earlier : resource.history) names.insert(fmt::format("{}/{}", earlier.kind, earlier.name));
    }
  }
  return names;
}

std::vector<Explanation> explain_runs(const BuildSteps& build, const Arguments& arguments, yaml::Arena& arena,
                                      const ExplainFlags& flags) {
  const Runs& runs = build.steps;
  const std::set<std::string> names = names_to_explain(runs, name_in_runs(build, flags.resource));
  std::vector<Explanation> all;
  for (const auto& [run, own_patches] : runs) {
    std::vector<Explanation> own = explain_resources(run->result, flags.resource, arena);
    for (auto name = names.begin(); own.empty() && name != names.end(); ++name)
      own = explain_resources(run->result, *name, arena);
    for (Explanation& each : own) {
      if (!arguments.kustomization.empty()) each.patch_set = run->config.patch_set.name;
      if (own_patches != nullptr) each.kustomization = own_patches->lister->document.where().file;
      all.push_back(std::move(each));
    }
  }
  if (all.empty() && !flags.resource.empty()) throw no_such_resource(runs, arguments, flags);
  return all;
}

void run_explain(const Request& request, Response& response, const ExplainFlags& flags) {
  const BuildSteps build = run_for_explanation(request, response, flags);
  if (response.diagnostics.failed()) return;
  yaml::Arena arena;
  const std::vector<Explanation> explanations = explain_runs(build, request.arguments, arena, flags);
  response.output =
      flags.output == "json" ? explanation_json(explanations) : explanation_text(explanations, request.palette);
}

}  // namespace

Command explain_command() {
  const auto flags = std::make_shared<ExplainFlags>();
  return {.name = "explain",
          .help = "Print each changed field and the patch line that set it",
          .flags = {{"resource", &flags->resource, "Only this resource", "KIND/NAME"},
                    all_patches_flag(flags->all),
                    text_or_json_flag(flags->output)},
          .run = with_flags(flags, run_explain)};
}

}  // namespace patchset::commands

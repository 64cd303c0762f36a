#include "outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "patchset/commands/common/runs.hpp"
#include "patchset/core/yaml/parse.hpp"
#include "patchset/project/compile/out_of_date.hpp"
#include "patchset/project/fleet/consumers.hpp"
#include "patchset/project/fleet/obstacles.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/checks.hpp"

namespace patchset::commands::check {
namespace {

void add_as(Severity most, const Diagnostics& messages, Diagnostics& findings) {
  for (Diagnostic each : messages.all()) {
    if (each.severity == Severity::Info) continue;
    each.severity = std::min(each.severity, most);
    findings.add(std::move(each));
  }
}

/// Gives the line that names the input, or else the file of its kustomization.
Location place_of(const kustomize::BuildInput& input) {
  const SourceText& source = *input.lister->file->stream.source;
  const std::string_view text = source.text();
  const bool is_there =
      !std::less<>()(input.start.data(), text.data()) && std::less<>()(input.start.data(), text.data() + text.size());
  return is_there ? source.locate(static_cast<std::size_t>(input.start.data() - text.data()))
                  : Location{.file = source.name()};
}

Diagnostics missing_inputs(const kustomize::Tree& tree) {
  Diagnostics missing;
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) {
    if (input.is_remote() || input.role == kustomize::BuildInput::Role::Chart || job::identify(input.path)) continue;
    // Text that kustomize could not take for a path may be anything, such as a Secret's value.
    if (input.written.find_first_of(" \n=:") != std::string::npos) continue;
    missing.error(Code::BuildFailed, place_of(input), fmt::format("{} does not exist", input.written),
                  "correct the path, or take it out");
  }
  return missing;
}

void add_keys_called(std::string_view name, const yaml::Node& value, std::vector<Location>& places) {
  for (const yaml::Node& item : value.items()) add_keys_called(name, item, places);
  for (const yaml::MapEntry& entry : value.entries()) {
    if (entry.key.text() == name) places.push_back(entry.key.where());
    add_keys_called(name, entry.value, places);
  }
}

/// kustomize names a key that it does not know, but not its place. This finds the key if it is written only once.
void add_unknown_key(const kustomize::Tree& tree, std::string_view complaint, Diagnostics& faults) {
  constexpr std::string_view kLead = "invalid Kustomization: json: unknown field \"";
  const std::size_t lead = complaint.find(kLead);
  if (lead == std::string_view::npos) return;
  const std::string_view rest = complaint.substr(lead + kLead.size());
  const std::string_view name = rest.substr(0, rest.find('"'));
  std::vector<Location> places;
  for (const kustomize::Directory* directory : tree.directories) add_keys_called(name, directory->document, places);
  if (places.size() != 1) return;
  places.front().excerpt.clear();
  faults.error(Code::BuildFailed, places.front(), fmt::format("a kustomization has no field {} here", name),
               "check its spelling and its indentation");
}

/// Gives the syntax errors of the manifests that kustomize names as malformed. A line of theirs may be a Secret's.
void add_syntax_errors(const kustomize::Tree& tree, std::string_view complaint, Diagnostics& faults) {
  if (complaint.find("MalformedYAMLError") == std::string_view::npos) return;
  Diagnostics met;
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) {
    if (input.is_remote() || complaint.find("in File: " + input.written) == std::string_view::npos) continue;
    met.attempt([&] {
      yaml::Arena arena;
      static_cast<void>(yaml::parse(kustomize::display_path(input.path), fleet::read_regular_file(input.path), arena));
    });
  }
  for (Diagnostic each : met.all()) {
    each.where.excerpt.clear();
    if (each.code == Code::Syntax) faults.add(std::move(each));
  }
}

/// Gives the faults for which kustomize refused the tree, as far as they can be traced to a line.
Diagnostics placed_faults(const kustomize::Tree& tree, const kustomize::Build& build) {
  Diagnostics faults = missing_inputs(tree);
  for (const Diagnostic& complaint : build.diagnostics.all()) {
    add_unknown_key(tree, complaint.message, faults);
    add_syntax_errors(tree, complaint.message, faults);
  }
  return faults;
}

/// Of a key that a kustomization has twice, such as `patches`, kustomize drops the first without a word.
Diagnostics repeated_keys(const kustomize::Tree& tree) {
  Diagnostics met;
  for (const kustomize::Directory* directory : tree.directories)
    met.attempt([&] { yaml::reject_duplicate_keys(directory->document); });
  Diagnostics repeated;
  for (const Diagnostic& each : met.all()) {
    Location where = each.where;
    where.excerpt.clear();
    repeated.warn(each.code, std::move(where), each.message, "kustomize reads only the last, so join the two");
  }
  return repeated;
}

}  // namespace

Checker::Checker(const fleet::Deployments& deployments, kustomize::BuildSettings settings, kustomize::Store& store,
                 source::Sources& sources)
    : deployments_(deployments), settings_(std::move(settings)), store_(store), sources_(sources) {
  settings_.is_deployed = true;
  settings_.always_judges_opt_ins = true;
  // `--strict` makes errors of the findings at the end, and must not break a build.
  settings_.job.strict = false;
}

Outcome Checker::check(const std::string& directory) {
  Outcome outcome{directory, deployments_.as_given(directory)};
  Diagnostics unread;
  if (!unread.attempt([&] { check_tree(kustomize::read_tree(directory, store_), outcome); }) &&
      !is_in_doubt(nullptr, false, outcome))
    (fleet::has_outside_cause(unread) ? outcome.obstacles : outcome.findings).append(unread);
  outcome.status = outcome.findings.failed()        ? Status::Broken
                   : outcome.obstacles.failed()     ? Status::NotChecked
                   : outcome.findings.all().empty() ? Status::Ok
                                                    : Status::Findings;
  return outcome;
}

void Checker::check_tree(const kustomize::Tree& tree, Outcome& outcome) {
  Diagnostics unlisted;
  warn_of_unlisted_patch_set(tree, store_, unlisted);
  const bool is_for_sidecar =
      !unlisted.all().empty() && deployments_.deployer_of(outcome.directory, fleet::Deployer::Tool::ArgoCd) != nullptr;
  kustomize::BuildSettings settings = settings_;
  settings.is_final = !is_for_sidecar;

  const auto patches_it = [&](const fleet::Deployer& each) {
    return each.directory == outcome.directory && each.patches_build;
  };
  const inspect::Surroundings surroundings{&vocabulary_, std::ranges::any_of(deployments_.deployers(), patches_it)};
  inspect::Inspection found =
      inspect::inspect_build(tree, settings, inspect::Results::WhereInDoubt, store_, sources_, surroundings);
  outcome.findings.append(found.findings);
  outcome.obstacles.append(found.gaps);
  outcome.targets = std::move(found.targets);
  if (!found.is_built) return judge_failure(tree, found.build, outcome);
  add_as(Severity::Warning, found.build.diagnostics, outcome.findings);
  outcome.findings.append(repeated_keys(tree));
  compile::warn_of_out_of_date(tree, found.build, store_, outcome.findings);
  if (!is_for_sidecar) return outcome.findings.append(unlisted);
  if (!found.build.diagnostics.failed())
    apply_as_sidecar(unlisted.all().front().where.file, std::move(found.build.output), outcome);
}

void Checker::apply_as_sidecar(const std::string& file, std::string output, Outcome& outcome) {
  job::Job job = settings_.job;
  job.config = file;
  const auto built = std::make_shared<krm::Input>();
  built->add(outcome.path, std::move(output), "");
  Diagnostics said;
  const job::Run run = job::run_on(job, {.input = built}, {}, {}, sources_, said);
  add_as(Severity::Error, said, fleet::has_outside_cause(said) ? outcome.obstacles : outcome.findings);
  if (said.failed()) return;
  Diagnostics left;
  kustomize::check_deployable(run, {}, left);
  add_as(Severity::Warning, left, outcome.findings);
}

bool Checker::is_in_doubt(const kustomize::Tree* tree, bool kustomize_failed, Outcome& outcome) const {
  const std::vector<std::string> searched(deployments_.tops().begin(), deployments_.tops().end());
  const std::optional<Diagnostic> doubt = fleet::doubt_about_failure(
      {outcome.path, outcome.directory, tree, kustomize_failed}, deployments_.graph(), searched, settings_);
  if (doubt) outcome.obstacles.add(*doubt);
  return doubt.has_value();
}

void Checker::judge_failure(const kustomize::Tree& tree, const kustomize::Build& build, Outcome& outcome) {
  if (build.needs_trust || fleet::has_outside_cause(build.diagnostics))
    return outcome.obstacles.append(build.diagnostics);
  if (is_in_doubt(&tree, build.kustomize_failed, outcome)) return;
  const bool misses_resource = std::ranges::count(build.diagnostics.all(), Code::NoMatch, &Diagnostic::code) > 0;
  for (const fleet::Deployer& deployer : deployments_.deployers()) {
    if (!misses_resource || deployer.directory != outcome.directory || deployer.components.empty()) continue;
    return outcome.obstacles.error(
        Code::LeftOut, deployer.where,
        fmt::format("{} patches a resource that only the Components named here may add", outcome.path),
        "list them in its kustomization, or pass it over with --exclude");
  }
  if (!build.kustomize_failed) return add_as(Severity::Error, build.diagnostics, outcome.findings);
  const Diagnostics placed = placed_faults(tree, build);
  add_as(Severity::Error, placed.failed() ? placed : complaint_of_innermost(tree, build), outcome.findings);
}

/// kustomize words a base's fault anew for each of its users, so the base is built by itself.
Diagnostics Checker::complaint_of_innermost(const kustomize::Tree& tree, const kustomize::Build& build) {
  for (const std::string& base : tree.top().bases) {
    if (store_.directory(base).is_component()) continue;
    const Diagnostics& complaint = complaints_.get(base, [&] {
      const kustomize::Tree below = kustomize::read_tree(base, store_);
      const kustomize::Build alone = kustomize::build(below, settings_, store_, sources_);
      return alone.kustomize_failed ? complaint_of_innermost(below, alone) : Diagnostics();
    });
    if (complaint.failed()) return complaint;
  }
  return build.diagnostics;
}

}  // namespace patchset::commands::check

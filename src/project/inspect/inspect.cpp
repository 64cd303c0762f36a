#include "patchset/project/inspect/inspect.hpp"

#include <algorithm>
#include <utility>

#include "findings.hpp"
#include "patch_run.hpp"
#include "probes.hpp"

namespace patchset::inspect {
namespace {

/// Only the lines of a `|` block are lines of its file. The engine calls any other text by its entry's label.
Diagnostic placed_in_file(Diagnostic finding, const PatchRun& done) {
  const std::vector<config::Entry>& entries = done.run.config.patch_set.patches;
  const auto entry = std::ranges::find(entries, finding.where.file, &config::Entry::label);
  const auto* text = entry != entries.end() ? std::get_if<config::InlineText>(&entry->source) : nullptr;
  if (text != nullptr) {
    finding.where = text->text.where();
    finding.where.excerpt.clear();
  }
  return finding;
}

/// Whether the engine has left out a patch, for one resource or for all, so that its result says nothing.
bool is_cut_short(const PatchRun& done) {
  return std::ranges::any_of(done.run.result.diagnostics.all(), [](const Diagnostic& each) {
    return each.severity == Severity::Error && each.code != Code::Validation && each.code != Code::ListOrder;
  });
}

class Inspector {
 public:
  Inspector(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, kustomize::Store& store,
            source::Sources& sources)
      : tree_(tree), settings_(settings), store_(store), sources_(sources), probes_(tree, settings) {}

  Inspection run() && {
    build_with_probes();
    for (Capture& capture : probes_.captures())
      found_.gaps.attempt([&] { found_.runs.push_back(run_patches(std::move(capture), tree_, store_, sources_)); });
    if (!found_.is_built && probes_.are_needed()) {
      explain_failure();
    } else if (std::ranges::any_of(found_.runs, may_inherit_quotes)) {
      found_.build = build_plainly();
    }
    found_.gaps.attempt([&] { judge_runs(); });
    return std::move(found_);
  }

 private:
  kustomize::Build build(kustomize::Watcher watcher, std::optional<std::string>& output) {
    kustomize::BuildSettings watched = settings_;
    watched.watcher = std::move(watcher);
    watched.watcher.see_output = [&](const std::string& printed) { output = printed; };
    return kustomize::build(tree_, watched, store_, sources_);
  }

  kustomize::Build build_plainly() { return build({}, plain_output_); }

  void build_with_probes() {
    kustomize::Watcher watcher;
    if (probes_.are_needed()) {
      watcher.place_probes = [&](kustomize::Mirror& mirror) { probes_.place(mirror); };
      watcher.take_call = [&](const auto& call, const auto& so_far) { return probes_.take(call, so_far); };
    }
    found_.build = build(std::move(watcher), output_);
    found_.is_built = output_.has_value();
  }

  /// Only the user's own tree can show that a build fails, and its complaint names no probe.
  void explain_failure() {
    found_.build = build_plainly();
    found_.is_built = plain_output_.has_value();
    if (found_.is_built) {
      found_.runs.clear();
      return found_.gaps.error(Code::LeftOut, {.file = kustomize::display_path(tree_.top().file->path)},
                               "it builds, but not with the probes that show what its patches do",
                               "please report this");
    }
    if (!found_.build.kustomize_failed || found_.runs.empty() || found_.runs.back().result != nullptr) return;
    Diagnostics causes;
    for (const Diagnostic& fault : faults_of(found_.runs.back())) {
      if (fault.severity == Severity::Error) causes.add(placed_in_file(fault, found_.runs.back()));
    }
    if (!causes.failed()) return;
    found_.build.diagnostics = std::move(causes);
    found_.build.kustomize_failed = false;
  }

  void judge_runs() {
    if (found_.runs.empty()) return;
    krm::Input probed;
    krm::Input plain;
    probed.add("the build", output_.value_or(""), "");
    plain.add("the build", plain_output_.value_or(""), "");
    for (const PatchRun& done : found_.runs) {
      judge(done, plain_output_ ? plain.items() : probed.items());
      if (plain_output_) add(inherited_quotes_in(done, probed.items(), plain.items()), done);
    }
  }

  void judge(const PatchRun& done, std::span<const yaml::Node> built) {
    std::vector<Diagnostic> faults = faults_of(done);
    const Diagnostics& unread = done.run.result.plan->diagnostics;
    if (unread.failed() && faults.empty()) found_.gaps.append(unread);
    // The errors at which kustomize stopped are the build's.
    if (done.result == nullptr)
      std::erase_if(faults, [](const auto& each) { return each.severity == Severity::Error; });
    add(faults, done);

    Differences differences;
    if (done.result != nullptr && !is_cut_short(done))
      differences = differences_in(done, !tree_.first_remote().empty());
    add(differences.findings, done);
    for (Target& target : targets_of(done)) {
      if (differences.has_unknown_cause) target.miss.reset();
      found_.targets.push_back(std::move(target));
    }

    const std::vector<Diagnostic> refusals = refusals_in(done, built);
    std::vector<Diagnostic> misspellings = misspellings_in(done);
    std::erase_if(misspellings, [&](const Diagnostic& each) {
      return std::ranges::count(refusals, each.where, &Diagnostic::where) > 0;
    });
    add(refusals, done);
    add(misspellings, done);
  }

  void add(std::span<const Diagnostic> findings, const PatchRun& done) {
    for (Diagnostic finding : findings) {
      finding.severity = Severity::Warning;
      finding.advisory = false;
      found_.findings.add(placed_in_file(std::move(finding), done));
    }
  }

  const kustomize::Tree& tree_;
  const kustomize::BuildSettings& settings_;
  kustomize::Store& store_;
  source::Sources& sources_;
  Probes probes_;
  std::optional<std::string> output_;        ///< The build with probes has printed this.
  std::optional<std::string> plain_output_;  ///< This is there only if a second build, without probes, was needed.
  Inspection found_;
};

}  // namespace

Inspection inspect_build(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, kustomize::Store& store,
                         source::Sources& sources) {
  return Inspector(tree, settings, store, sources).run();
}

}  // namespace patchset::inspect

#include "patchset/project/inspect/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <span>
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

/// kustomize takes some kinds for namespaced that are not, and so may select what we do not.
bool misses_in_namespace(const PatchRun& done) {
  const auto is_miss = [](const Target& each) { return each.miss.has_value(); };
  const auto names_namespace = [](const config::Entry& each) {
    return each.target && !each.target->identity.ns.is_any();
  };
  return std::ranges::any_of(done.run.config.patch_set.patches, names_namespace) &&
         std::ranges::any_of(targets_of(done), is_miss);
}

class Inspector {
 public:
  Inspector(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, kustomize::Store& store,
            source::Sources& sources, Surroundings surroundings)
      : tree_(tree), settings_(settings), store_(store), sources_(sources), surroundings_(surroundings) {}

  Inspection run(Results results) && {
    build_with_probes(results);
    if (!has_patches_) return std::move(found_);
    if (results == Results::WhereInDoubt && is_in_doubt()) build_with_probes(Results::Always);
    if (!found_.is_built) {
      explain_failure();
    } else if (std::ranges::any_of(found_.runs, may_inherit_quotes)) {
      found_.build = build({}, plain_);
    }
    for (const PatchRun& done : found_.runs) found_.gaps.attempt([&] { judge(done); });
    return std::move(found_);
  }

 private:
  /// `printed` is null afterwards unless kustomize has succeeded.
  kustomize::Build build(kustomize::Watcher watcher, std::unique_ptr<krm::Input>& printed) {
    printed.reset();
    kustomize::BuildSettings watched = settings_;
    watched.watcher = std::move(watcher);
    watched.watcher.see_output = [&](const std::string& output) {
      printed = std::make_unique<krm::Input>();
      if (has_patches_) printed->add("the build", output, "");
    };
    return kustomize::build(tree_, watched, store_, sources_);
  }

  void build_with_probes(Results results) {
    Probes probes(tree_, settings_, results);
    has_patches_ = probes.are_needed();
    kustomize::Watcher watcher;
    if (has_patches_) {
      watcher.place_probes = [&](kustomize::Mirror& mirror) { probes.place(mirror); };
      watcher.take_call = [&](const auto& call, const auto& so_far) { return probes.take(call, so_far); };
    }
    found_ = {build(std::move(watcher), probed_)};
    found_.is_built = probed_ != nullptr;
    for (Capture& capture : probes.captures())
      found_.gaps.attempt([&] { found_.runs.push_back(run_patches(std::move(capture), tree_, store_, sources_)); });
  }

  [[nodiscard]] bool is_in_doubt() const {
    if (!found_.is_built) return !found_.runs.empty();
    for (std::span<const PatchRun> runs = found_.runs; !runs.empty(); runs = runs.subspan(1)) {
      const PatchRun& done = runs.front();
      if (done.result == nullptr &&
          (is_cut_short(done) || misses_in_namespace(done) || may_differ(done, runs.subspan(1), probed_->items())))
        return true;
    }
    return false;
  }

  /// Only the user's own tree can show that a build fails, and its complaint names no probe.
  void explain_failure() {
    found_.build = build({}, plain_);
    found_.is_built = plain_ != nullptr;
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

  void judge(const PatchRun& done) {
    const krm::Input* printed = plain_ != nullptr ? plain_.get() : probed_.get();
    const auto built = printed != nullptr ? printed->items() : std::span<const yaml::Node>();
    std::vector<Diagnostic> faults = faults_of(done, built);
    const Diagnostics& unread = done.run.result.plan->diagnostics;
    if (unread.failed() && faults.empty()) found_.gaps.append(unread);
    // The errors at which kustomize stopped are the build's.
    if (done.result == nullptr)
      std::erase_if(faults, [](const auto& each) { return each.severity == Severity::Error; });
    if (unread.failed() && !faults.empty() && done.run.config.patch_set.patches.size() > 1) {
      std::string& hint = faults.front().hint;
      hint += fmt::format("{}the kustomization's other patches are not read until then", hint.empty() ? "" : "; ");
    }
    add(faults, done);

    Differences differences;
    if (done.result != nullptr && !is_cut_short(done))
      differences = differences_in(done, !tree_.first_remote().empty());
    add(differences.findings, done);
    for (Target& target : targets_of(done)) {
      if (differences.has_unknown_cause) target.miss.reset();
      found_.targets.push_back(std::move(target));
    }

    const schema::Catalog catalog = catalog_for(done, built);
    if (plain_ != nullptr && probed_ != nullptr) add(inherited_quotes_in(done, probed_->items(), built, catalog), done);
    const std::vector<Diagnostic> refusals = refusals_in(done, built, catalog, surroundings_.is_patched_later);
    std::vector<Diagnostic> misspellings = misspellings_in(done, built, catalog, surroundings_.vocabulary);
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
  Surroundings surroundings_;
  bool has_patches_ = false;
  std::unique_ptr<krm::Input> probed_;  ///< The build with probes has printed this.
  std::unique_ptr<krm::Input> plain_;   ///< This is there only if a build without probes was needed too.
  Inspection found_;
};

}  // namespace

Inspection inspect_build(const kustomize::Tree& tree, const kustomize::BuildSettings& settings, Results results,
                         kustomize::Store& store, source::Sources& sources, Surroundings surroundings) {
  return Inspector(tree, settings, store, sources, surroundings).run(results);
}

}  // namespace patchset::inspect

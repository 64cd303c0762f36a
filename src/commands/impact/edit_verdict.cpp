#include "edit_verdict.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "obstacles.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"

namespace patchset::commands::impact {
namespace {

/// Gives the first compiled file in whose place a build runs the source, or an empty string.
std::string first_compiled_file(const ConsumerVersion& version) {
  if (version.deployable == nullptr || !version.deployable->tree) return "";
  for (const kustomize::Directory* directory : version.deployable->tree->directories) {
    if (!directory->compiled_files.empty()) return directory->compiled_files.begin()->second;
  }
  return "";
}

class EditComparison {
 public:
  EditComparison(const EditedConsumer& consumer, const fleet::EarlierCopy& copy, source::Sources& sources)
      : consumer_(consumer), copy_(copy), sources_(sources) {}

  Verdict run() {
    render_both();
    if (std::optional<Verdict> unknown = not_compared()) {
      for (Diagnostic& each : unknown->messages) each = copy_.in_users_terms(std::move(each));
      return std::move(*unknown);
    }
    if (after_.diagnostics.failed())
      return verdict_of_failure(consumer_.path, before_.diagnostics.failed() ? Status::Broken : Status::Breaks, after_);

    Verdict verdict{.path = consumer_.path};
    Diagnostics known;
    for (const Diagnostic& each : before_.diagnostics.all()) known.add(copy_.in_users_terms(each));
    verdict.messages = new_warnings(known, after_);
    if (!before_.diagnostics.failed()) add_effects(verdict);
    if (std::optional<Verdict> failure = judge_compiled_files(verdict)) return std::move(*failure);
    const bool is_changed = !verdict.effects.empty() || before_.diagnostics.failed();
    verdict.status = consumer_.before.deployable == nullptr  ? Status::Added
                     : consumer_.after.deployable == nullptr ? Status::Removed
                     : is_changed                            ? Status::Changed
                                                             : Status::Unchanged;
    if (consumer_.after.settings->job.strict) apply_strict(verdict);
    if (before_.diagnostics.failed() && verdict.status == Status::Changed) {
      verdict.messages.push_back(
          {Severity::Warning, Code::LeftOut, {.file = consumer_.path}, "it fails at that commit, and builds now"});
    }
    return verdict;
  }

 private:
  [[nodiscard]] Rendering render_with(const ConsumerVersion& version, const Deployable& deployable,
                                      kustomize::Store& store) const {
    kustomize::BuildSettings settings = *version.settings;
    // A warning that it had before must not hide what the edits do.
    settings.job.strict = false;
    settings.is_final = is_final_ && deployable.unlisted.empty();
    return render(deployable, settings, store, sources_);
  }

  [[nodiscard]] Rendering render_version(const ConsumerVersion& version) const {
    if (version.deployable == nullptr) return {};
    return render_with(version, *version.deployable, *version.checkouts->store);
  }

  /// `store` takes compiled files as they are written.
  [[nodiscard]] Rendering render_as_deployed(const ConsumerVersion& version, kustomize::Store& store) const {
    if (version.deployable == nullptr) return {};
    Deployable written = *version.deployable;
    if (written.tree) written.faults.attempt([&] { written.tree = kustomize::read_tree(written.directory, store); });
    return render_with(version, written, store);
  }

  void render_both() {
    os::in_parallel(2, [&](std::size_t side) {
      (side == 0 ? before_ : after_) = render_version(side == 0 ? consumer_.before : consumer_.after);
    });
    if (!is_final_ || !may_fail_only_as_final(before_)) return;
    is_final_ = false;
    render_both();
  }

  [[nodiscard]] std::optional<Verdict> not_compared() const {
    // If it was built here before the edits, then they are why it fails, unless they ask for trust or the network.
    const bool has_built = consumer_.before.deployable != nullptr && !before_.diagnostics.failed();
    if (after_.needs_trust || lacks_source(after_))
      return verdict_of_failure(consumer_.path, Status::NotCompared, after_);
    if (!has_built && consumer_.after.deployable != nullptr) {
      for (const auto& [version, rendering] : {std::pair(&consumer_.after, &after_), {&consumer_.before, &before_}}) {
        if (!rendering->diagnostics.failed()) continue;
        if (auto unknown = verdict_of_local_failure(consumer_.path, *version->deployable, *rendering,
                                                    *version->settings, *version->checkouts))
          return unknown;
      }
    }
    if (consumer_.after.deployable == nullptr) return std::nullopt;
    if (auto doubt = doubt_about_input(*consumer_.after.deployable, has_built ? before_ : after_, after_))
      return verdict_of_doubt(consumer_.path, *doubt);
    return std::nullopt;
  }

  void add_effects(Verdict& verdict) const {
    verdict.effects = effects_between(before_, after_, verdict.values);
    const Deployable* earlier = consumer_.before.deployable;
    if (!verdict.effects.empty() && consumer_.after.deployable != nullptr && earlier != nullptr && earlier->tree &&
        may_be_random(*earlier->tree, *consumer_.before.settings))
      drop_random_effects(before_, render_version(consumer_.before), verdict.effects);
    for (Effect& each : verdict.effects) {
      if (each.author) each.author->file = copy_.in_users_terms(std::move(each.author->file));
    }
  }

  /// The cluster gets what the compiled files build, and not what their sources do. Where the two differ, the effects
  /// become those of the former, if it has any. This gives a verdict if the edits make that build fail.
  std::optional<Verdict> judge_compiled_files(Verdict& verdict) const {
    const std::string compiled = first_compiled_file(consumer_.after);
    if (compiled.empty() && first_compiled_file(consumer_.before).empty()) return std::nullopt;
    kustomize::Store store(os::disk(), kustomize::Compiled::AsWritten);
    const Rendering before = render_as_deployed(consumer_.before, store);
    const Rendering after = render_as_deployed(consumer_.after, store);
    if (after.diagnostics.failed())
      return verdict_of_failure(consumer_.path, before.diagnostics.failed() ? Status::Broken : Status::Breaks, after);
    const auto differ = [](const Rendering& one, const Rendering& other) {
      yaml::Arena scratch;
      return !effects_between(one, other, scratch).empty();
    };
    if (before.diagnostics.failed() && consumer_.after.deployable != nullptr) {
      verdict.messages.push_back({.severity = Severity::Warning,
                                  .code = Code::OutOfDate,
                                  .where = {.file = consumer_.path},
                                  .message = "its compiled files fail at that commit, and build now",
                                  .advisory = true});
    }
    // A chart's random values would pass for a difference.
    const Deployable& any =
        consumer_.after.deployable != nullptr ? *consumer_.after.deployable : *consumer_.before.deployable;
    if (!any.tree || may_be_random(*any.tree, *consumer_.after.settings)) return std::nullopt;
    const bool is_stale = !compiled.empty() && differ(after_, after);
    const bool can_compare = !before.diagnostics.failed() && !before_.diagnostics.failed();
    bool shows_deployed = false;
    if (can_compare && (is_stale || differ(before_, before))) {
      std::vector<Effect> deployed = effects_between(before, after, verdict.values);
      shows_deployed = !is_stale || !deployed.empty();
      if (shows_deployed) verdict.effects = std::move(deployed);
    }
    if (is_stale) {
      verdict.messages.push_back(
          {Severity::Warning,
           Code::OutOfDate,
           {.file = kustomize::display_path(compiled)},
           shows_deployed ? "the compiled files are out of date, and the report shows what they build"
                          : "the compiled files are out of date, so what the report shows is not deployed yet",
           "run `patchset compile`"});
    }
    return std::nullopt;
  }

  const EditedConsumer& consumer_;
  const fleet::EarlierCopy& copy_;
  source::Sources& sources_;
  Rendering before_;
  Rendering after_;
  bool is_final_ = true;
};

}  // namespace

Verdict judge_edit(const EditedConsumer& consumer, const fleet::EarlierCopy& copy, source::Sources& sources) {
  try {
    return EditComparison(consumer, copy, sources).run();
  } catch (const Error& error) {
    return {
        .path = consumer.path, .status = Status::NotCompared, .messages = {copy.in_users_terms(error.diagnostic())}};
  }
}

}  // namespace patchset::commands::impact

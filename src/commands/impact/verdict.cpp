#include "patchset/commands/impact/verdict.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "obstacles.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/temporary.hpp"
#include "patchset/project/kustomize/checks.hpp"

namespace patchset::commands::impact {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHelmFlag = "--helm-command";

/// kustomize runs this as helm, one call at a time.
constexpr std::string_view kReplayScript = R"(#!/bin/sh
here=${0%/*}
IFS= read -r helm <"$here/command"
[ "$1" = template ] || exec "$helm" "$@"
read -r number <"$here/next"
echo $((number + 1)) >"$here/next"
if [ ! -e "$here/$number.yaml" ]; then
  "$helm" "$@" >"$here/partial" || exit
  mv "$here/partial" "$here/$number.yaml"
fi
exec cat "$here/$number.yaml"
)";

/// A script cannot start while a child of another thread has it open for writing, so no child inherits the file.
void write_replay_file(const fs::path& path, std::string_view text) {
  const os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU));
  if (!file || write(file.get(), text.data(), text.size()) != std::ssize(text))
    os::check_temporary_write({errno, std::generic_category()}, path);
}

std::string helm_named_in(const std::vector<std::string>& arguments) {
  std::string helm = "helm";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == kHelmFlag && i + 1 < arguments.size()) helm = arguments[i + 1];
    if (arguments[i].starts_with(std::string(kHelmFlag) + "=")) helm = arguments[i].substr(kHelmFlag.size() + 1);
  }
  return helm;
}

/// A chart may render random values, or the time. So each is rendered for the first build only, and the second is
/// given the same text in the same order.
class ChartReplay {
 public:
  /// `arguments` are for kustomize, and may name the user's helm. Throws Error.
  explicit ChartReplay(std::vector<std::string> arguments);

  /// Gives the arguments for the next build, which starts again at the first chart.
  [[nodiscard]] const std::vector<std::string>& rewind() const;

 private:
  os::TemporaryDirectory directory_;
  std::vector<std::string> arguments_;
};

ChartReplay::ChartReplay(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {
  const fs::path script = directory_.path() / "helm";
  write_replay_file(directory_.path() / "command", helm_named_in(arguments_) + "\n");
  write_replay_file(script, kReplayScript);
  arguments_.insert(arguments_.end(), {std::string(kHelmFlag), script});
}

const std::vector<std::string>& ChartReplay::rewind() const {
  write_replay_file(directory_.path() / "next", "0\n");
  return arguments_;
}

std::vector<Diagnostic> messages_of(const Rendering& rendering, Severity severity) {
  std::vector<Diagnostic> messages;
  for (Diagnostic each : rendering.diagnostics.all()) {
    if (each.severity != severity) continue;
    each.where.excerpt.clear();
    if (rendering.needs_trust) {
      each.hint += each.hint.empty() ? "" : "; or, ";
      each.hint += "if you trust all the checkouts, end the command with `-- --enable-alpha-plugins`";
    }
    messages.push_back(std::move(each));
  }
  return messages;
}

/// This builds one deployable under both versions, and compares the results.
class BuildComparison {
 public:
  BuildComparison(const Deployable& deployable, const fleet::Checkouts& checkouts,
                  const kustomize::BuildSettings& settings, source::Sources& sources)
      : deployable_(deployable), checkouts_(checkouts), settings_(settings), sources_(sources) {}

  std::optional<Verdict> run() {
    if (deployable_.tree) prepare_builds(*deployable_.tree);
    const Rendering before = render_today();
    const auto is_unreadable = [](const ListedPatchSet& each) { return !each.patch_set.written.exists(); };
    const bool is_consumer = has_met_repository_ || has_new_version(deployable_, settings_.job) ||
                             std::ranges::any_of(deployable_.patch_sets, is_unreadable);
    if (auto unknown = verdict_of_local_failure(deployable_.path, deployable_, before, settings_, checkouts_))
      return unknown;
    if (!is_consumer) return std::nullopt;

    const Rendering after = render_with(Version::New);
    if (const auto doubt = doubt_about_input(deployable_, before, after))
      return verdict_of_doubt(deployable_.path, *doubt);
    if (!after.diagnostics.failed()) return of_success(before, after);
    if (before.diagnostics.failed()) return failure(Status::Broken, before);
    return failure(lacks_source(after) ? Status::NotCompared : Status::Breaks, after);
  }

 private:
  enum class Version { Today, New };

  void prepare_builds(const kustomize::Tree& tree) {
    static_cast<void>(kustomize::build_command());
    const auto builds_configs = [](const kustomize::Directory* each) { return !each->plugin_directories.empty(); };
    // In a trusted tree, a PatchSet may patch the config of a chart's generator.
    const bool may_change_charts = settings_.is_trusted && std::ranges::any_of(tree.directories, builds_configs);
    if (may_be_random(tree, settings_) && !may_change_charts) charts_.emplace(settings_.arguments);
  }

  Rendering render_with(Version version) {
    kustomize::BuildSettings settings = settings_;
    settings.job.overrides.clear();
    // A warning that it has today must not hide what the new version does.
    settings.job.strict = false;
    settings.job.overrides_for = [&](const config::PatchSet& patch_set, const std::string& root) {
      std::vector<engine::Override> overrides = settings_.job.overrides_for(patch_set, root);
      has_met_repository_ = has_met_repository_ || !overrides.empty();
      if (version == Version::Today) overrides.clear();
      return overrides;
    };
    settings.is_final = is_final_;
    if (charts_) settings.arguments = charts_->rewind();
    return render(deployable_, settings, *checkouts_.store, sources_);
  }

  Rendering render_today() {
    Rendering today = render_with(Version::Today);
    // If no PatchSet has run, no version can make a difference, so the failure stands.
    if (!is_final_ || !may_fail_only_as_final(today) || today.runs.empty()) return today;
    is_final_ = false;
    return render_with(Version::Today);
  }

  [[nodiscard]] Diagnostic remark(Severity severity, std::string message, std::string hint = {}) const {
    return {severity, Code::LeftOut, {.file = deployable_.path}, std::move(message), std::move(hint)};
  }

  [[nodiscard]] Verdict failure(Status status, const Rendering& failed) const {
    return verdict_of_failure(deployable_.path, status, failed);
  }

  Verdict of_success(const Rendering& before, const Rendering& after) {
    Verdict verdict{.path = deployable_.path, .status = Status::Changed};
    if (before.diagnostics.failed()) {
      verdict.messages = {remark(Severity::Warning, "it fails today, and would build")};
      return verdict;
    }
    if (!has_met_repository_) {
      return verdict_of_doubt(
          deployable_.path,
          remark(Severity::Error, "its build did not run the PatchSet with the repository", "`patchset -k` says why"));
    }
    verdict.effects = effects_between(before, after, verdict.values);
    // Charts are replayed, so only the plugins of a trusted tree may still differ from one build to the next.
    if (!verdict.effects.empty() && settings_.is_trusted && deployable_.tree && !is_self_contained(*deployable_.tree))
      drop_random_effects(before, render_with(Version::Today), verdict.effects);
    if (verdict.effects.empty()) verdict.status = Status::Unchanged;
    verdict.messages = new_warnings(before.diagnostics, after);
    if (settings_.job.strict) apply_strict(verdict);
    return verdict;
  }

  const Deployable& deployable_;
  const fleet::Checkouts& checkouts_;
  const kustomize::BuildSettings& settings_;
  source::Sources& sources_;
  std::optional<ChartReplay> charts_;
  bool is_final_ = !deployable_.is_built_on && deployable_.unlisted.empty();
  bool has_met_repository_ = false;
};

}  // namespace

Verdict verdict_of_failure(std::string path, Status status, const Rendering& failed) {
  return {.path = std::move(path), .status = status, .messages = messages_of(failed, Severity::Error)};
}

bool lacks_source(const Rendering& failed) {
  constexpr std::array kCodes = {Code::Offline, Code::FetchFailed, Code::Cache, Code::Usage};
  return std::ranges::any_of(failed.diagnostics.all(), [&](const Diagnostic& each) {
    return each.severity == Severity::Error && std::ranges::count(kCodes, each.code) > 0;
  });
}

void drop_random_effects(const Rendering& before, const Rendering& again, std::vector<Effect>& effects) {
  if (again.diagnostics.failed()) return;
  const auto key_of = [](const Effect& each) { return std::tuple(to_string(each.resource), each.field, each.op); };
  std::set<std::tuple<std::string, std::string, yaml::Change::Op>> random;
  yaml::Arena values;
  for (const Effect& each : effects_between(before, again, values)) random.insert(key_of(each));
  std::erase_if(effects, [&](const Effect& each) { return !each.author && random.contains(key_of(each)); });
}

std::vector<Diagnostic> new_warnings(const Diagnostics& before, const Rendering& after) {
  const auto key_of = [](const Diagnostic& each) { return to_string(each.resource) + "\n" + each.message; };
  std::set<std::string> known;
  for (const Diagnostic& each : before.all()) known.insert(key_of(each));
  std::vector<Diagnostic> warnings = messages_of(after, Severity::Warning);
  std::erase_if(warnings, [&](const Diagnostic& each) { return !known.insert(key_of(each)).second; });
  return warnings;
}

void apply_strict(Verdict& verdict) {
  for (Diagnostic& each : verdict.messages) {
    if (each.advisory) continue;
    each.severity = Severity::Error;
    verdict.status = Status::Breaks;
  }
}

Verdict verdict_of_doubt(std::string path, const Diagnostic& reason, const Rendering& failed) {
  Verdict verdict = verdict_of_failure(std::move(path), Status::NotCompared, failed);
  verdict.messages.insert(verdict.messages.begin(), reason);
  return verdict;
}

std::optional<Verdict> verdict_of_local_failure(const std::string& path, const Deployable& deployable,
                                                const Rendering& failed, const kustomize::BuildSettings& settings,
                                                const fleet::Checkouts& checkouts) {
  if (!failed.diagnostics.failed()) return std::nullopt;
  if (failed.needs_trust || has_outside_cause(failed.diagnostics))
    return verdict_of_failure(path, Status::NotCompared, failed);
  const std::optional<Diagnostic> doubt = doubt_about_failure(deployable, failed, settings, checkouts);
  return doubt ? std::optional(verdict_of_doubt(path, *doubt, failed)) : std::nullopt;
}

bool may_fail_only_as_final(const Rendering& rendering) {
  return rendering.diagnostics.failed() && !rendering.kustomize_failed;
}

bool may_be_random(const kustomize::Tree& tree, const kustomize::BuildSettings& settings) {
  return kustomize::may_run_helm(settings) && !is_self_contained(tree);
}

std::optional<Verdict> judge(const Deployable& deployable, const fleet::Checkouts& checkouts,
                             const kustomize::BuildSettings& settings, source::Sources& sources) {
  try {
    return BuildComparison(deployable, checkouts, settings, sources).run();
  } catch (const Error& error) {
    return Verdict{.path = deployable.path, .status = Status::NotCompared, .messages = {error.diagnostic()}};
  }
}

}  // namespace patchset::commands::impact

#include "impact.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "obstacles.hpp"
#include "patchset/commands/impact/deployable.hpp"
#include "patchset/commands/impact/judge_all.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/project/fleet/exclusions.hpp"
#include "patchset/project/fleet/lookup_cache.hpp"
#include "patchset/project/fleet/versions.hpp"

namespace patchset::commands::impact {
namespace {

using fleet::Exclusions;
using source::RepositoryId;

struct NamedRepository {
  source::Revision revision{};
  RepositoryId id{};
};

/// Decoding leaves out a repository that has a fault, so this goes by what is written too.
std::vector<NamedRepository> repositories_written_in(const config::PatchSet& patch_set, const std::string& root) {
  std::vector<source::Revision> revisions = engine::repositories_of(patch_set, root);
  std::map<std::string_view, std::string_view> directories;
  for (const yaml::Node& each : patch_set.written["repositories"].items()) {
    const std::string name(each["name"].text());
    directories.emplace(each["name"].text(), each["directory"].text());
    if (std::ranges::count(patch_set.repositories, name, &config::Repository::name) == 0)
      revisions.push_back({.name = name, .url = std::string(each["url"].text()), .base = root});
  }
  std::vector<NamedRepository> all;
  all.reserve(revisions.size());
  for (const source::Revision& each : revisions) {
    all.push_back(
        {each, each.url.empty() ? RepositoryId::of_directory(directories[each.name], root) : RepositoryId::of(each)});
  }
  return all;
}

/// Teams name a repository as they like, so an override also stands in wherever the same repository has another name,
/// another spelling of its URL, or no name.
class StandIns {
 public:
  /// `patch_sets` are all that are known.
  StandIns(std::vector<engine::Override> overrides, std::span<const ListedPatchSet> patch_sets);
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;

  struct Match {
    source::Revision repository{};
    const engine::Override* wanted = nullptr;  ///< It points into this object.
  };

  [[nodiscard]] const std::vector<engine::Override>& overrides() const { return overrides_; }
  [[nodiscard]] std::vector<Match> matches_in(const config::PatchSet& patch_set, const std::string& root) const;
  /// Gives the overrides under the PatchSet's own names, as `job::Job::overrides_for` does.
  [[nodiscard]] std::vector<engine::Override> overrides_for(const config::PatchSet& patch_set,
                                                            const std::string& root) const;

 private:
  std::vector<engine::Override> overrides_;
  std::map<source::RepositoryId, const engine::Override*> by_id_;
};

StandIns::StandIns(std::vector<engine::Override> overrides, std::span<const ListedPatchSet> patch_sets)
    : overrides_(std::move(overrides)) {
  for (const engine::Override& each : overrides_) {
    if (source::looks_like_url(each.name)) by_id_[RepositoryId::of_url(each.name)] = &each;
  }
  for (const ListedPatchSet& listed : patch_sets) {
    for (const auto& [revision, id] : repositories_written_in(listed.patch_set, listed.root)) {
      if (const engine::Override* wanted = engine::find_override(overrides_, revision)) by_id_.emplace(id, wanted);
    }
  }
  by_id_.erase(RepositoryId());
}

std::vector<StandIns::Match> StandIns::matches_in(const config::PatchSet& patch_set, const std::string& root) const {
  std::vector<Match> matches;
  for (const auto& [revision, id] : repositories_written_in(patch_set, root)) {
    const engine::Override* wanted = engine::find_override(overrides_, revision);
    if (const auto same = by_id_.find(id); wanted == nullptr && same != by_id_.end()) wanted = same->second;
    // One that reads the new version's very directory has the library, whatever it calls it.
    for (const engine::Override& each : overrides_) {
      if (wanted == nullptr && revision.url.empty() && id.is_same_as(RepositoryId::of_directory(each.directory)))
        wanted = &each;
    }
    if (wanted != nullptr) matches.push_back({revision, wanted});
  }
  return matches;
}

std::vector<engine::Override> StandIns::overrides_for(const config::PatchSet& patch_set,
                                                      const std::string& root) const {
  std::vector<engine::Override> own;
  for (const auto& [repository, wanted] : matches_in(patch_set, root)) {
    engine::Override& added = own.emplace_back(*wanted);
    const RepositoryId id = RepositoryId::of(repository);
    added.name = !repository.name.empty() ? repository.name : id.is_local() ? id.text() : repository.url;
  }
  return own;
}

namespace fs = std::filesystem;
using Revisions = std::vector<source::Revision>;

/// A path that is missing hides no other.
std::vector<std::string> existing_directories(std::span<const std::string> paths, Diagnostics& diagnostics) {
  std::vector<std::string> directories;
  for (const std::string& path : paths) {
    if (std::error_code missing; fs::is_directory(path, missing)) {
      directories.push_back(path);
    } else {
      diagnostics.error(Code::CannotRead, {.file = path}, "this is not a directory",
                        "name the directories that hold the consumers, such as their checkouts");
    }
  }
  return directories;
}

std::vector<ListedPatchSet> patch_sets_of(std::span<const Deployable> deployables) {
  std::vector<ListedPatchSet> all;
  for (const Deployable& each : deployables) all.insert(all.end(), each.patch_sets.begin(), each.patch_sets.end());
  return all;
}

/// Whether a deployable has the repository, or only an attempt to build it can tell.
bool may_be_consumer(const Deployable& deployable, const kustomize::BuildSettings& settings) {
  if (has_new_version(deployable, settings.job)) return true;
  return deployable.faults.failed() || (deployable.tree && may_hide_patch_sets(*deployable.tree, settings));
}

/// Such a deployable fails today, so whatever it has, the new version is not to blame.
void warn_of_invalid(const Deployable& deployable, Diagnostics& diagnostics) {
  const Diagnostic& fault = deployable.faults.all().front();
  diagnostics.add({.severity = Severity::Warning,
                   .code = Code::LeftOut,
                   .where = {.file = deployable.path},
                   .message = "skipped, since it fails today and shows no sign of the repository",
                   .hint = fmt::format("{}: {}", to_string(fault.where), fault.message),
                   .advisory = true});
}

/// If an override fits no repository, a PatchSet that cannot be read may be why.
bool overrides_fit(const StandIns& stand_ins, const fleet::Checkouts& checkouts, const engine::RepositoriesMet& met,
                   Diagnostics& diagnostics) {
  if (diagnostics.attempt([&] { met.check(stand_ins.overrides()); })) return true;
  for (const fleet::Consumer& each : checkouts.consumers) {
    if (each.diagnostics.failed()) diagnostics.append(each.diagnostics);
  }
  for (const Diagnostic& each : checkouts.unsearched) diagnostics.add(each);
  return false;
}

/// A branch says little without its commit.
std::string version_of(const source::Revision& revision) {
  if (revision.url.empty()) return "its directory";
  std::string ref = revision.ref.empty() ? "HEAD" : revision.ref;
  if (revision.pin.empty() || fleet::is_version(ref)) return ref;
  return ref == revision.pin ? fmt::format("{:.12}", ref) : fmt::format("{}@{:.12}", ref, revision.pin);
}

Upgrade upgrade_for(const engine::Override& wanted, const Revisions& repositories) {
  std::set<std::string> versions;
  for (const source::Revision& each : repositories) versions.insert(version_of(each));
  if (versions.empty()) versions.emplace("as pinned");
  Upgrade upgrade{wanted.shown_name(), {versions.begin(), versions.end()}, wanted.version()};
  std::sort(upgrade.from.rbegin(), upgrade.from.rend(), fleet::comes_before);
  return upgrade;
}

/// Throws Error if none of the repositories has the ref: the consumers are not to blame for that.
void fetch_new_version(const engine::Override& wanted, Revisions repositories, source::Sources& sources,
                       Diagnostics& diagnostics) {
  std::erase_if(repositories, [&](const source::Revision& each) { return each.url.empty(); });
  if (wanted.ref.empty() || repositories.empty()) return;
  for (source::Revision& each : repositories) {
    each.ref = wanted.ref;
    each.pin.clear();
  }
  sources.prefetch(repositories);
  Diagnostics faults;
  const auto resolves = [&](const source::Revision& each) {
    return faults.attempt([&] { static_cast<void>(sources.resolve(each, diagnostics)); });
  };
  if (std::ranges::any_of(repositories, resolves)) return;
  Diagnostic fault = faults.all().front();
  if (std::error_code missing; fs::is_directory(wanted.ref, missing))
    fault.hint = fmt::format("for the directory of that name, write ./{}", wanted.ref);
  throw Error(std::move(fault));
}

/// Fetches every version that the comparison needs, and says which those are.
std::vector<Upgrade> fetch_versions(const StandIns& stand_ins, std::span<const Deployable> deployables,
                                    source::Sources& sources, Diagnostics& diagnostics) {
  std::map<const engine::Override*, Revisions> replaced;
  Revisions in_use;
  for (const ListedPatchSet& each : patch_sets_of(deployables)) {
    const std::vector<StandIns::Match> matches = stand_ins.matches_in(each.patch_set, each.root);
    for (const auto& [repository, wanted] : matches) replaced[wanted].push_back(repository);
    std::ranges::move(engine::repositories_of(each.patch_set, each.root), std::back_inserter(in_use));
  }
  std::vector<Upgrade> upgrades;
  for (const engine::Override& each : stand_ins.overrides()) {
    fetch_new_version(each, replaced[&each], sources, diagnostics);
    upgrades.push_back(upgrade_for(each, replaced[&each]));
  }
  std::erase_if(in_use, [](const source::Revision& each) { return each.url.empty(); });
  fleet::prefetch_revisions(std::move(in_use), sources);
  return upgrades;
}

/// What was not searched may hold a consumer, unless it is the new version, or a file that a build would read.
void add_unsearched(const fleet::Checkouts& checkouts, const StandIns& stand_ins, Exclusions& exclusions,
                    Impact& impact) {
  std::set<std::optional<job::FileIdentity>> libraries;
  for (const engine::Override& each : stand_ins.overrides()) {
    if (!each.directory.empty()) libraries.insert(job::identify(each.directory));
  }
  for (Diagnostic reason : checkouts.unsearched) {
    const std::string path = fs::path(reason.where.file).lexically_normal();
    std::error_code gone;
    const fs::path real = fs::canonical(path, gone);
    const bool has_verdict = checkouts.graph.listers().contains(real) ||
                             kustomize::kustomization_file_in(real.parent_path()) == real.string();
    if (!gone && (has_verdict || libraries.contains(job::identify(path)))) continue;
    if (exclusions.cover(path)) {
      ++impact.excluded;
      continue;
    }
    reason.severity = Severity::Error;
    impact.verdicts.push_back({.path = path, .status = Status::NotCompared, .messages = {std::move(reason)}});
  }
}

}  // namespace

void report_not_compared(std::span<const Verdict> verdicts, Diagnostics& diagnostics) {
  const auto first = std::ranges::find(verdicts, Status::NotCompared, &Verdict::status);
  if (first == verdicts.end()) return;
  const Diagnostic& reason = first->messages.front();
  diagnostics.error(reason.code, {.file = first->path},
                    fmt::format("{} of the consumers could not be compared: {}",
                                std::ranges::count(verdicts, Status::NotCompared, &Verdict::status), reason.message),
                    "the report says what each needs; to release without comparing one, give its path to --exclude");
}

Impact assess(std::span<const std::string> paths, const kustomize::BuildSettings& given, source::Sources& sources,
              const os::Progress& progress, Diagnostics& diagnostics) {
  const std::vector<std::string> directories = existing_directories(paths, diagnostics);
  if (directories.empty()) return {};
  // The search reports only what it keeps in `unsearched`, which becomes part of the result.
  Diagnostics of_search;
  const fleet::Checkouts checkouts = fleet::find_consumers(directories, given.job, progress, of_search);
  std::vector<Deployable> deployables = find_deployables(directories, checkouts, given.job);
  const std::vector<ListedPatchSet> patch_sets = patch_sets_of(deployables);
  const StandIns stand_ins(engine::parse_overrides(given.job.overrides), patch_sets);
  engine::RepositoriesMet& met = *given.job.repositories_met;
  for (const ListedPatchSet& each : patch_sets) met.add(engine::repositories_of(each.patch_set, each.root));

  kustomize::BuildSettings settings = given;
  settings.job.overrides_for = [&](const config::PatchSet& patch_set, const std::string& root) {
    return stand_ins.overrides_for(patch_set, root);
  };
  const auto may_hide_more = [&](const Deployable& each) {
    return each.tree && may_hide_patch_sets(*each.tree, settings);
  };
  // A remote base may be the only one to have the repository, and its build will tell.
  const bool may_meet_more = std::ranges::any_of(deployables, may_hide_more);
  if (!may_meet_more && !overrides_fit(stand_ins, checkouts, met, diagnostics)) return {};

  Impact impact;
  Exclusions exclusions(given.job.input.excludes, directories);
  std::erase_if(deployables, [&](const Deployable& each) { return !may_be_consumer(each, settings); });
  const auto is_excluded = [&](const Deployable& each) {
    return exclusions.cover(each.unlisted.empty() ? each.path : each.unlisted);
  };
  impact.excluded = std::erase_if(deployables, is_excluded);
  impact.upgrades = fetch_versions(stand_ins, deployables, sources, diagnostics);

  std::set<const Deployable*> judged;
  std::set<std::string> inputs;
  for (Judged& each : judge_all(deployables, checkouts, settings, sources, progress, Wanted::Effects)) {
    judged.insert(each.deployable);
    const bool is_of_input = each.verdict.path != each.deployable->path;
    if (is_of_input && !inputs.insert(each.verdict.path).second) continue;
    if (is_of_input && exclusions.cover(each.verdict.path)) {
      ++impact.excluded;
    } else {
      impact.verdicts.push_back(std::move(each.verdict));
    }
  }
  for (const Deployable& each : deployables) {
    if (each.faults.failed() && !each.is_built_on && !judged.contains(&each)) warn_of_invalid(each, diagnostics);
  }
  add_unsearched(checkouts, stand_ins, exclusions, impact);
  std::ranges::stable_sort(impact.verdicts, {}, &Verdict::path);
  exclusions.note_unused("consumer", diagnostics);
  report_not_compared(impact.verdicts, diagnostics);
  return impact;
}

}  // namespace patchset::commands::impact

#include "patchset/project/compile/compile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "editor_schemas.hpp"
#include "edits.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/prover.hpp"
#include "refusals.hpp"
#include "source.hpp"
#include "translations.hpp"

namespace patchset::compile {
namespace {

using kustomize::display_path;
using translate::Restore;
using Chosen = std::vector<const Source*>;
using Restores = std::map<std::string, Restore>;  ///< These are by the sources' paths.

/// A user is a kustomization whose build runs some of the sources.
struct User {
  std::string path{};
  std::vector<Source*> sources{};
  std::vector<TranslatedRun> runs{};
  Diagnostics diagnostics{};
  bool is_built = false;
};

template <typename Sources>
Chosen those_not_left(const Sources& sources) {
  Chosen chosen;
  std::ranges::copy_if(sources, std::back_inserter(chosen), [](const Source* each) { return !each->is_left(); });
  return chosen;
}

class Compiler {
 public:
  Compiler(const rewrite::Checkouts& checkouts, const Request& request, kustomize::Store& store,
           source::Sources& fetched, Diagnostics& diagnostics)
      : checkouts_(checkouts),
        request_(request),
        store_(store),
        diagnostics_(diagnostics),
        prover_(checkouts.graph(), request.build, store, fetched),
        sources_(sources_in_scope(checkouts, request, store, diagnostics)) {
    for (Source& each : sources_) all_.push_back(&each);
  }

  /// An ejected source restores nothing of what it creates, unless `restores` has it.
  Compilation run(const Restores& restores) {
    restores_to_try_ = restores;
    for (Source& each : sources_) {
      const auto found = restores.find(each.path);
      if (request_.goal == Goal::Eject)
        each.settings = {.ejects = true, .restores = found != restores.end() ? found->second : Restore::Nothing};
      refuse_misplaced(each, checkouts_, store_);
    }
    find_users();
    build_users();
    settle_translations();
    if (request_.goal != Goal::Check) {
      refuse_deployed_as_manifests(sources_, checkouts_);
      refuse_private(sources_, checkouts_, store_);
      while (leave_those_that_change_a_build()) continue;
    }
    return compilation();
  }

  /// Gives the run's `restores`, raised for the sources that failed their proof and might pass if they restored more.
  [[nodiscard]] const Restores& restores_to_try() const { return restores_to_try_; }

 private:
  /// A check needs only the builds that give a PatchSet its input, and a proof needs all that build on those too.
  void find_users() {
    const kustomize::Graph& graph = checkouts_.graph();
    std::map<std::string, std::vector<Source*>> by_user;
    for (Source& source : sources_) {
      if (source.is_left()) continue;
      std::set<std::string> paths;
      for (const auto* listings : {&source.listings, &source.created_listings}) {
        for (const Listing& each : *listings) {
          const bool is_enough = request_.goal == Goal::Check;
          for (const auto* user : is_enough ? graph.hosts_of(*each.lister) : graph.users_of(each.lister->path)) {
            if (!user->is_component() && !request_.is_excluded(user->path)) paths.insert(user->path);
          }
        }
      }
      for (const std::string& path : paths) by_user[path].push_back(&source);
    }
    for (auto& [path, sources] : by_user) users_.push_back({path, std::move(sources)});
  }

  void build_users() {
    os::work_through(users_.size(), "building kustomizations", request_.progress, [&](std::size_t i) {
      User& user = users_[i];
      const rewrite::Prover::Original& original = prover_.original(user.path, [&](const kustomize::Build& build) {
        user.diagnostics = build.diagnostics;
        if (build.diagnostics.failed()) return;
        if (!std::ranges::all_of(build.runs, [](const auto& each) { return each.plugin.has_value(); })) {
          user.diagnostics.warn(Code::NotCompiled, {.file = display_path(user.path)},
                                "a remote base of this kustomization runs a PatchSet, so it still needs the plugin",
                                "compile that base in its own repository");
        }
        user.runs = translate_runs(build, user.path, those_not_left(user.sources));
      });
      user.is_built = !original.fault;
      if (original.fault && !user.diagnostics.failed()) user.diagnostics.add(*original.fault);
    });
    std::set<std::string> covered;
    for (const User& user : users_) {
      if (user.is_built) covered.merge(checkouts_.graph().reach_of(user.path));
    }
    // A base need not build by itself, if an overlay of it does.
    std::erase_if(users_, [&](const User& user) { return !user.is_built && covered.contains(user.path); });
    for (const User& user : users_) {
      for (Source* source : user.sources) {
        messages_[source].append(user.diagnostics);
        if (user.is_built) continue;
        broken_.insert(source);
        source->leave({.code = Code::BuildFailed,
                       .message = fmt::format("it is run by {}, which does not build", display_path(user.path)),
                       .hint = "mend that build, or skip it with --exclude"});
      }
    }
  }

  void settle_translations() {
    std::map<const Source*, std::vector<TranslatedRun>> runs;
    for (const User& user : users_) {
      for (const Source* source : user.sources) std::ranges::copy(user.runs, std::back_inserter(runs[source]));
    }
    for (Source& source : sources_) {
      settle_translation(source, runs[&source]);
      if (std::ranges::any_of(runs[&source],
                              [&](const TranslatedRun& run) { return run.is_overridden && is_run_of(source, run); }))
        source.leave({}, "an override among its args stands in for a pin", "take the override out");
      refuse_marked(source, store_);
      if (source.is_left()) continue;
      if (Diagnostics fault; !fault.attempt([&] { static_cast<void>(changes_for(Chosen{&source})); }))
        source.leave(fault.all().front());
    }
  }

  /// Gives the files that go with these sources, for which it searches the checkouts only if some may.
  std::set<std::string> removals_for(Chosen sources) {
    std::erase_if(sources, [&](const Source* each) { return !each->settings.ejects && !each->listings.empty(); });
    if (sources.empty()) return {};
    if (!references_) references_.emplace(checkouts_, store_, diagnostics_);
    return files_to_remove(sources, *references_);
  }

  std::string difference_in(const User& user, const Chosen& sources, const std::set<std::string>& removals) {
    rewrite::Trial trial{.changes = changes_for(sources), .is_as_deployed = true};
    // A generated file that is up to date is not among the changes, and this user may not have listed it so far.
    for (const Source* source : sources) {
      trial.files.push_back(kustomize::compiled_path(source->path));
      trial.files.push_back(kustomize::created_path(source->path));
    }
    for (const std::string& path : removals) trial.changes.emplace(path, std::nullopt);
    const kustomize::Tree& tree = prover_.original(user.path).tree;
    for (const kustomize::Plugin& plugin : tree.plugins) {
      if (const auto found = request_.pending.find(plugin.file->path); found != request_.pending.end())
        trial.changes.insert(*found);
    }
    return prover_.difference(user.path, trial).text;
  }

  /// Gives the sources that alone change the user's build, or all of them if only together they do.
  Chosen culprits_in(const User& user) {
    const Chosen together = those_not_left(user.sources);
    Chosen alone;
    // Without its own changes, a file that is out of date would be taken for a fault of another source.
    for (const Source* source : together) {
      if (together.size() > 1 && !source->is_compiled() && !difference_in(user, {source}, {}).empty())
        alone.push_back(source);
    }
    return alone.empty() ? together : alone;
  }

  /// Builds each user as it would be deployed, unless it has passed with the same sources. Says whether one differed.
  bool leave_those_that_change_a_build() {
    const std::set<std::string> removals = removals_for(those_not_left(all_));
    std::vector<std::pair<std::string, Chosen>> faults(users_.size());
    passed_.resize(users_.size());
    os::work_through(users_.size(), "building them without the plugin", request_.progress, [&](std::size_t i) {
      const User& user = users_[i];
      const Chosen sources = those_not_left(user.sources);
      if (sources.empty() || sources == passed_[i]) return;
      std::string difference = difference_in(user, sources, removals);
      passed_[i] = difference.empty() ? sources : Chosen();
      if (!difference.empty()) faults[i] = {std::move(difference), culprits_in(user)};
    });
    bool has_left_one = false;
    for (std::size_t i = 0; i < users_.size(); ++i) {
      for (Source* source : users_[i].sources) {
        if (std::ranges::count(faults[i].second, source) == 0) continue;
        has_left_one = true;
        if (!source->translation.created.empty() && source->settings.restores != Restore::Everything) {
          restores_to_try_[source->path] =
              source->settings.restores == Restore::Nothing ? Restore::Metadata : Restore::Everything;
        }
        source->leave({},
                      fmt::format("plain kustomize would not build {} as the function does: {}",
                                  display_path(users_[i].path), faults[i].first),
                      "run this PatchSet with the plugin, or move the entry for that resource into one of its own");
      }
    }
    return has_left_one;
  }

  Compilation compilation() {
    const Chosen chosen = those_not_left(all_);
    Compilation done{.changes = changes_for(chosen)};
    std::set<std::string> removals = removals_for(chosen);
    if (request_.goal == Goal::Eject) removals.merge(editor_schemas_left_by(removals, checkouts_));
    for (const std::string& path : removals) done.changes[path] = std::nullopt;
    done.builds = std::ranges::count_if(passed_, [](const Chosen& each) { return !each.empty(); });
    for (const Source& source : sources_) {
      Outcome outcome{.path = source.path, .diagnostics = messages_[&source]};
      if (const std::optional<Diagnostic>& refusal = source.translation.refusal) {
        outcome.path = source.file();
        outcome.result = broken_.contains(&source) ? Outcome::Result::Broken : Outcome::Result::Left;
        outcome.reason = *refusal;
      } else if (!changes_for(Chosen{&source}).empty() ||
                 done.changes.contains(kustomize::compiled_path(source.path))) {
        outcome.result = Outcome::Result::Compiled;
      } else if (source.listings.empty()) {
        continue;
      }
      done.outcomes.push_back(std::move(outcome));
    }
    return done;
  }

  const rewrite::Checkouts& checkouts_;
  const Request& request_;
  kustomize::Store& store_;
  Diagnostics& diagnostics_;
  rewrite::Prover prover_;
  std::optional<rewrite::FileReferences> references_;

  std::vector<Source> sources_;
  std::vector<const Source*> all_;
  std::set<const Source*> broken_;
  Restores restores_to_try_;
  std::map<const Source*, Diagnostics> messages_;
  std::vector<User> users_;
  std::vector<Chosen> passed_;  ///< Each user's build stays the same with these sources compiled.
};

}  // namespace

Compilation compile(const rewrite::Checkouts& checkouts, const Request& request, kustomize::Store& store,
                    source::Sources& sources, Diagnostics& diagnostics) {
  Diagnostics repeated;
  for (Restores restores;;) {
    Compiler compiler(checkouts, request, store, sources, restores.empty() ? diagnostics : repeated);
    Compilation compilation = compiler.run(restores);
    if (compiler.restores_to_try() == restores) return compilation;
    restores = compiler.restores_to_try();
  }
}

}  // namespace patchset::compile

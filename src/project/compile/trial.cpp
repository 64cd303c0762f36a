#include "patchset/project/compile/trial.hpp"

#include <utility>
#include <vector>

#include "edits.hpp"
#include "patchset/project/kustomize/mirror.hpp"
#include "refusals.hpp"
#include "translations.hpp"

namespace patchset::compile {

CompiledTrial compile_trial(rewrite::Prover& prover, const std::string& directory, const rewrite::Trial& trial,
                            const std::set<std::string>& sources) {
  CompiledTrial done;
  const auto compile_them = [&](const rewrite::TrialBuild& built) {
    std::vector<Source> found = sources_in(built.tree, built.store);
    std::erase_if(found, [&](const Source& each) { return !sources.contains(built.mirror.outside(each.path)); });
    std::vector<const Source*> chosen;
    chosen.reserve(found.size());
    for (const Source& each : found) chosen.push_back(&each);

    const std::vector<TranslatedRun> runs = translate_runs(built.build, directory, chosen);
    for (Source& each : found) {
      settle_translation(each, runs);
      refuse_marked(each, built.store);
      if (const std::optional<Diagnostic>& refusal = each.translation.refusal) throw Error(*refusal);
      for (const std::string& file : each.copied_files)
        done.copied_files[built.mirror.outside(each.path)].insert(built.mirror.outside(file));
    }
    for (auto& [path, bytes] : changes_for(chosen)) done.changes[built.mirror.outside(path)] = std::move(bytes);
  };
  done.difference = prover.difference(directory, trial, [&](const rewrite::TrialBuild& built) {
    if (Diagnostics fault; !fault.attempt([&] { compile_them(built); }))
      done.refusal = built.in_users_terms(fault.all().front());
  });
  return done;
}

}  // namespace patchset::compile

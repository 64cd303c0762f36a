#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "patchset/project/compile/compile.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "update.hpp"

namespace patchset::commands::update {
namespace {

using compile::Outcome;

const std::string& real_file_of(const Update& update) { return update.consumer->file->found().real_path; }

/// Gives the kustomizations that may list the compiled file of a PatchSet that moves.
std::vector<std::string> listers_to_compile(const std::vector<Update>& updates) {
  std::set<std::string> listers;
  for (const Update& each : updates) {
    if (each.diagnostics.failed()) return {};
    if (!each.changes_file() || kustomize::source_of_compiled(kustomize::compiled_path(real_file_of(each))).empty())
      continue;
    for (const kustomize::Directory* lister : each.consumer->listers) listers.insert(lister->path);
  }
  return {listers.begin(), listers.end()};
}

void explain_not_compiled(const Outcome& outcome, bool force, Diagnostics& diagnostics) {
  const auto add = [&](Diagnostic each) {
    each.severity = Severity::Warning;
    each.advisory = true;
    // A checkout can name any file, and the report may be published.
    each.where.excerpt.clear();
    diagnostics.add(std::move(each));
  };
  add({.code = force ? Code::OutOfDate : Code::NotCompiled,
       .where = {.file = kustomize::display_path(outcome.path)},
       .message = force ? "--force moves it, but it cannot be compiled again, so builds keep the old version"
                        : "it stays as it is, since it cannot be compiled again",
       .hint =
           force ? "mend it, and run `patchset compile`" : "to mend it under the new version, move it with --force"});
  for (const Diagnostic& each : outcome.diagnostics.all()) {
    if (each.severity == Severity::Error) add(each);
  }
  if (outcome.result == Outcome::Result::Left) add(outcome.reason);
}

/// Notes each outcome in the updates of its file, and says whether that has left one.
bool note_outcomes(const std::vector<Outcome>& outcomes, std::vector<Update>& updates, bool force) {
  bool has_left_one = false;
  for (Update& update : updates) {
    if (!update.changes_file()) continue;
    const auto outcome = std::ranges::find(outcomes, real_file_of(update), &Outcome::path);
    if (outcome == outcomes.end()) continue;
    update.is_compiled = !outcome->is_left();
    if (update.is_compiled) continue;
    explain_not_compiled(*outcome, force, update.diagnostics);
    if (force) continue;
    has_left_one = update.is_left = true;
    update.is_untried = outcome->result == Outcome::Result::Broken;
  }
  return has_left_one;
}

}  // namespace

Writes writes_of(std::vector<Update>& updates, const kustomize::BuildSettings& settings, source::Sources& sources,
                 bool force, Diagnostics& diagnostics) {
  // What still moves was compiled together with what is left, so it is compiled again without that.
  for (;;) {
    Writes writes{.edits = edits_of(updates)};
    const std::vector<std::string> listers = listers_to_compile(updates);
    if (listers.empty()) return writes;

    compile::Request request{.build = settings, .progress = os::show_progress};
    for (const job::FileEdit& edit : writes.edits) {
      request.pending[edit.file.real_path] = edit.bytes;
      writes.store->substitute(edit.file.real_path, edit.bytes.value_or(""));
    }
    const rewrite::Checkouts checkouts(listers, *writes.store);
    auto [outcomes, changes, builds] = compile::compile(checkouts, request, *writes.store, sources, diagnostics);
    if (note_outcomes(outcomes, updates, force)) continue;

    // A kustomization may have both an inline PatchSet that moves and a new entry for a created file.
    for (job::FileEdit& edit : writes.edits) {
      if (auto both = changes.extract(edit.file.real_path)) edit.bytes = std::move(both.mapped());
    }
    for (job::FileEdit& edit : rewrite::edits_of(changes, *writes.store)) writes.edits.push_back(std::move(edit));
    return writes;
  }
}

}  // namespace patchset::commands::update

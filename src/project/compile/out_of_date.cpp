#include "patchset/project/compile/out_of_date.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "edits.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "translations.hpp"

namespace patchset::compile {

void warn_of_out_of_date(const kustomize::Tree& tree, const kustomize::Build& build, kustomize::Store& store,
                         Diagnostics& diagnostics) {
  if (build.diagnostics.failed()) return;
  for (Source& source : sources_in(tree, store)) {
    if (const std::optional<Diagnostic>& stray = source.translation.refusal) {
      diagnostics.warn(Code::OutOfDate, stray->where, stray->message, stray->hint);
      continue;
    }
    std::erase_if(source.listings, [](const Listing& each) { return !each.is_generated; });
    if (source.listings.empty()) continue;
    const std::array<const Source*, 1> only = {&source};
    const std::vector<TranslatedRun> runs = translate_runs(build, tree.top().path, only);
    if (std::ranges::any_of(runs, &TranslatedRun::is_overridden)) continue;
    settle_translation(source, runs);

    bool is_current = false;
    if (!source.is_left()) Diagnostics().attempt([&] { is_current = changes_for(only).empty(); });
    if (is_current) continue;
    const std::string directory = kustomize::display_path(source.listings.front().holder->path);
    std::string hint = "run `patchset compile " + shell_word(directory) + "`";
    if (const std::optional<Diagnostic>& refusal = source.translation.refusal)
      hint = "`patchset compile` now refuses it: " + refusal->message;
    diagnostics.warn(Code::OutOfDate, {.file = kustomize::display_path(kustomize::compiled_path(source.path))},
                     "this is out of date, so plain kustomize may fail or build something else", std::move(hint));
  }
}

}  // namespace patchset::compile

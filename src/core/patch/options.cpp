#include "patchset/core/patch/options.hpp"

namespace patchset::patch {

Options Options::over(const Options& fallback) const {
  const auto either = [](const auto& own, const auto& other) { return own ? own : other; };
  Options merged{either(allow_name_change, fallback.allow_name_change),
                 either(allow_kind_change, fallback.allow_kind_change),
                 either(on_no_match, fallback.on_no_match),
                 either(list_order, fallback.list_order),
                 lists,
                 either(overwrite, fallback.overwrite),
                 either(unless_set, fallback.unless_set),
                 either(create_parents, fallback.create_parents),
                 either(allow_missing, fallback.allow_missing),
                 either(if_exists, fallback.if_exists),
                 at};
  merged.lists.insert(merged.lists.end(), fallback.lists.begin(), fallback.lists.end());
  return merged;
}

}  // namespace patchset::patch

#include "pattern_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "patchset/core/match/near_miss.hpp"

namespace patchset::engine {
namespace {

class PatternChecker {
 public:
  PatternChecker(std::span<const krm::Resource> resources, const RunSettings& settings, Diagnostics& diagnostics)
      : resources_(resources), settings_(settings), diagnostics_(diagnostics) {}

  void check_bounds(const match::Bounds& bounds) {
    for (const auto& [list, patterns] : {std::pair("allow", &bounds.allow), std::pair("deny", &bounds.deny)}) {
      for (std::size_t i = 0; i < patterns->size(); ++i) {
        const yaml::Node written = bounds.written[list].items()[i];
        check_spelling((*patterns)[i].identity, written, list);
        check_namespace_is_known((*patterns)[i].identity, written["namespace"]);
      }
    }
  }

  void check_leave(const match::Bounds& leave) {
    for (std::size_t i = 0; i < leave.allow.size(); ++i)
      check_namespace_is_known(leave.allow[i].identity, leave.written["allowCreate"].items()[i]["namespace"]);
  }

  void check_selector(const match::Selector& selector) {
    if (selector.form == match::Selector::Form::Target)
      check_namespace_is_known(selector.identity, selector.written["namespace"]);
    if (selector.form == match::Selector::Form::Glob)
      check_namespace_is_known(selector.identity, selector.written["metadata"]["namespace"]);
  }

 private:
  void check_spelling(const match::IdentityPattern& pattern, const yaml::Node& written, std::string_view list) {
    const std::optional<match::Slip> slip = match::find_slip(pattern, resources_);
    if (!slip) return;
    const yaml::Node value = written[slip->field];
    const std::string_view meant = slip->meant.empty() ? "\"\"" : slip->meant;
    diagnostics_.error(
        Code::InvalidSelector, value.where(),
        fmt::format("the {} {} in {} matches nothing, and so misses {}", slip->field, value.text(), list, meant),
        slip->is_regex
            ? "allow and deny take globs: write * for any characters, and give each alternative a pattern of its own"
            : fmt::format("did you mean {}? If not, write it as the glob '{}*'", meant, value.text()));
  }

  void check_namespace_is_known(match::IdentityPattern pattern, const yaml::Node& written) {
    if (!settings_.lacks_namespace || pattern.ns.is_any() || pattern.ns.text() == krm::kNoNamespace) return;
    pattern.ns = {};
    const auto unplaced = std::ranges::find_if(resources_, [&](const krm::Resource& each) {
      return !krm::is_tooling(each.role) && each.lacks_namespace() && pattern.matches(each);
    });
    if (unplaced == resources_.end()) return;
    diagnostics_.error(Code::Usage, written.where(),
                       fmt::format("{} names no namespace, and Helm does not say which it goes into, so it cannot be "
                                   "told whether that is {}",
                                   to_string(unplaced->id.ref()), written.text()),
                       "pass the release's namespace: --post-renderer-args --namespace=NS");
  }

  std::span<const krm::Resource> resources_;
  const RunSettings& settings_;
  Diagnostics& diagnostics_;
};

}  // namespace

void check_patterns(const Plan& plan, std::span<const krm::Resource> resources, const RunSettings& settings,
                    Diagnostics& diagnostics) {
  PatternChecker checker(resources, settings, diagnostics);
  for (const config::Repository& repository : plan.patch_set.repositories) checker.check_bounds(repository.bounds);
  for (const config::Entry* entry : plan.patch_set.all_entries()) checker.check_bounds(entry->bounds);
  if (!settings.lacks_namespace) return;
  for (const PlannedEntry& planned : plan.entries) {
    for (const Patch& patch : planned.patches) checker.check_selector(patch.selector);
    for (const Use& use : planned.uses) {
      if (use.target != nullptr) checker.check_selector(*use.target);
    }
  }
}

void check_patterns_on_created(const Plan& plan, std::span<const krm::Resource> created, const RunSettings& settings,
                               Diagnostics& diagnostics) {
  if (created.empty() || diagnostics.failed()) return;
  check_patterns(plan, created, settings, diagnostics);
  PatternChecker checker(created, settings, diagnostics);
  for (const config::Repository& repository : plan.patch_set.repositories) checker.check_leave(repository.may_create);
}

}  // namespace patchset::engine

#include "patchset/engine/apply/matcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/core/match/near_miss.hpp"
#include "patchset/engine/apply/guards.hpp"
#include "patchset/engine/apply/transform.hpp"
#include "patchset/engine/plan/misfit.hpp"

namespace patchset::engine {

using patch::OnNoMatch;

namespace {

/// A rule for every Job has nothing to do in a build without one. A name, a namespace or a label is meant to be there.
bool is_likely_misspelt(const match::Selector& selector, std::span<const krm::Resource> resources) {
  const match::IdentityPattern& identity = selector.identity;
  const auto says_nothing = [](const match::Pattern& each) { return each.is_any() || each.text() == ".*"; };
  if (!says_nothing(identity.name) || !says_nothing(identity.ns) || !selector.labels.empty() ||
      !selector.annotations.empty())
    return true;
  // The kind is there, so its group or version is what differs.
  const auto has_other_api = [&](const krm::Resource& each) {
    return identity.kind.is_exact() && identity.kind.matches(each.name.kind) && !identity.matches(each);
  };
  return std::ranges::any_of(resources, has_other_api) || match::find_slip(identity, resources).has_value();
}

/// A rule for every init container has nothing to do in a build without one.
bool is_likely_misspelt(const path::Path& at) {
  return !at.starts_in_pod() || std::ranges::any_of(at.tokens, &path::Token::names_elements);
}

}  // namespace

std::vector<std::size_t> Matcher::select(const match::Selector& selector, const Scope& scope) {
  // Looking at each resource of a small scope is quicker than a search of them all.
  constexpr std::size_t kSmallScope = 64;
  if (scope && scope->size() <= kSmallScope) {
    std::vector<std::size_t> found = *scope;
    std::erase_if(found, [&](std::size_t position) { return !match::picks(selector, workspace_.resources[position]); });
    return found;
  }
  std::vector<std::size_t> found = workspace_.index.find(selector);
  if (scope) std::erase_if(found, [&](std::size_t position) { return !std::ranges::binary_search(*scope, position); });
  return found;
}

std::vector<std::size_t> Matcher::scope_of(const config::Entry& entry) {
  return select(entry.target ? *entry.target : match::Selector::of_target({}));
}

std::vector<std::size_t> Matcher::find(const Patch& patch, const Scope& scope) {
  std::vector<std::size_t> found = select(patch.selector, scope);
  if (patch.names_one_resource()) {
    check_named(patch, found);
    return found;
  }
  const std::vector<std::size_t> placeless = without_place(workspace_, found, patch);
  std::erase_if(found, [&](std::size_t position) {
    const krm::Resource& resource = workspace_.resources[position];
    if (std::ranges::binary_search(placeless, position)) {
      report_missed_pod(workspace_, position, patch);
      return true;
    }
    if (patch.barrier(resource) == nullptr) return false;
    check_may_pass_over(workspace_, position, patch);
    workspace_.note_skip(position, patch, patch.via != nullptr ? patch.via->label() : patch.entry->title(),
                         "it is out of bounds (allow, deny)");
    return true;
  });
  return found;
}

void Matcher::check_named(const Patch& patch, std::span<const std::size_t> found) const {
  if (found.empty()) return;
  if (found.size() > 1) {
    const auto name = [&](std::size_t i) {
      const krm::Resource& resource = workspace_.resources[found[i]];
      return fmt::format("{} ({})", to_string(resource.id.ref()), to_string(resource.original.where()));
    };
    throw Error(Code::AmbiguousMatch, patch.document.where(),
                fmt::format("{} resources match {}, among them {} and {}", found.size(), patch.selector.describe(),
                            name(0), name(1)),
                "use a name that only one has or has had, or give the entry a target to patch them all");
  }
  const krm::Resource& resource = workspace_.resources[found[0]];
  if (const match::Bounds* bounds = patch.barrier(resource)) {
    throw out_of_bounds(patch.document,
                        fmt::format("this patch names {}, which is out of its bounds", to_string(resource.id.ref())),
                        *bounds);
  }
}

std::string Matcher::nearest_miss(const match::Selector& selector) {
  // Each hint looks at every resource, so only the first misses of a large run get one.
  constexpr std::size_t kMostComparisons = 2'000'000;
  const bool is_first = compared_for_hints_ == 0;
  compared_for_hints_ += workspace_.resources.size();
  if (!is_first && compared_for_hints_ > kMostComparisons) return {};
  return match::explain_no_match(selector, workspace_.resources);
}

Diagnostic Matcher::describe_no_match(const Patch& patch) {
  const auto lacks_place = [&](std::size_t position) {
    return !patch.has_place_in(workspace_.resources[position].root);
  };
  const std::vector<std::size_t> selected =
      patch.options.at.empty() ? std::vector<std::size_t>() : select(patch.selector);
  const bool has_target = patch.selector.written.exists();
  if ((!selected.empty() || !has_target) && std::ranges::all_of(selected, lacks_place)) {
    // The schema of each kind that was looked at may show a typo.
    for (const std::size_t position : selected) workspace_.typos.check(patch, workspace_.resources[position].root);
    const path::Path& first = patch.options.at.front();
    return {.severity = Severity::Warning,
            .code = Code::NoMatch,
            .where = first.written.where(),
            .message =
                fmt::format("no resource{} has a place at {}{}", has_target ? " of " + patch.selector.describe() : "",
                            first.text(), patch.options.at.size() > 1 ? " or the other paths" : ""),
            .hint = "`at` never creates a place; check the path, or patch the place's parent",
            .is_likely_typo = is_likely_misspelt(first)};
  }
  const bool targeted = patch.selector.form == match::Selector::Form::Target;
  const yaml::Node place = !has_target ? patch.document
                           : targeted  ? patch.selector.written
                                       : krm::name_field(patch.document);
  return {.severity = Severity::Warning,
          .code = Code::NoMatch,
          .where = place.where(),
          .message = fmt::format("no resource matches {}{}", patch.selector.describe(),
                                 targeted ? " of the patch at " + to_string(patch.document.where()) : ""),
          .hint = nearest_miss(patch.selector),
          .is_likely_typo = is_likely_misspelt(patch.selector, workspace_.resources)};
}

void Matcher::report_no_match(const Patch& patch) {
  const OnNoMatch policy =
      patch.options.on_no_match.value_or(patch.names_one_resource() ? OnNoMatch::Error : OnNoMatch::Warn);
  if (policy == OnNoMatch::Ignore) return;
  Diagnostic miss = with_chain(describe_no_match(patch), patch);
  if (policy == OnNoMatch::Error) miss.severity = Severity::Error;
  if (patch.options.on_no_match) miss.is_likely_typo = false;
  workspace_.diagnostics.add(std::move(miss));
}

void Matcher::report_unreached(const config::Entry& entry) {
  const OnNoMatch policy = entry.options.on_no_match.value_or(OnNoMatch::Warn);
  if (policy == OnNoMatch::Ignore) return;
  const yaml::Node name = std::get<config::FragmentUse>(entry.source).name;
  Diagnostic miss{policy == OnNoMatch::Error ? Severity::Error : Severity::Warning, Code::NoMatch};
  if (entry.target && select(*entry.target).empty()) {
    miss.where = entry.target->written.where();
    miss.message = fmt::format("no resource matches {} of the use of {}", entry.target->describe(), name.text());
    miss.hint = nearest_miss(*entry.target);
    miss.is_likely_typo = !entry.options.on_no_match && is_likely_misspelt(*entry.target, workspace_.resources);
  } else {
    const FragmentLibrary& library = workspace_.plan.fragments;
    miss.where = name.where();
    miss.message = fmt::format("no resource{} matches the fragment {}",
                               entry.target ? " of " + entry.target->describe() : "", name.text());
    miss.hint = fmt::format("it is for {}, within its bounds", describe_fit(*library.find(name.text()), library));
  }
  workspace_.diagnostics.add(std::move(miss));
}

}  // namespace patchset::engine

#include "patchset/project/library/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "judge.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/core/config/computed.hpp"
#include "patchset/core/patch/value.hpp"
#include "patchset/core/yaml/edit.hpp"

namespace patchset::library {
namespace {

using engine::Fragment;
using Selectors = std::vector<const match::Selector*>;

bool concerns_only_metadata(const TouchedPath& touched) {
  if (!touched.steps.empty()) return touched.steps.front().token.text() == "metadata";
  return std::ranges::all_of(touched.value->node.entries(), [](const yaml::MapEntry& entry) {
    return entry.key.text() == "apiVersion" || entry.key.text() == "kind" || entry.key.text() == "metadata";
  });
}

/// Gives the path with `way` in front of its steps.
TouchedPath below(std::span<const std::string_view> way, TouchedPath touched) {
  for (auto key = way.rbegin(); key != way.rend(); ++key)
    touched.steps.insert(touched.steps.begin(), {.token = path::Token(std::string(*key)), .may_be_wildcard = true});
  touched.steps_of_at += way.size();
  return touched;
}

class Checker {
 public:
  Checker(const engine::Plan& plan, source::Sources& sources) : plan_(plan), kinds_(plan, sources) {}

  void check_own_patches(const Fragment& fragment) {
    subject_ = &fragment;
    attempt([&] { check_patches(Binding::with_defaults(fragment), {}); });
  }

  void check_uses(const Fragment& fragment) {
    subject_ = &fragment;
    uses_followed_ = 0;
    arguments_ = {};
    attempt([&] { follow_uses(Binding::with_defaults(fragment), {}, 1); });
  }

  Checked finish() && {
    std::ranges::stable_sort(checked_.findings, {},
                             [](const Diagnostic& each) { return std::tie(each.where.file, each.where.line); });
    return std::move(checked_);
  }

 private:
  void check_patches(const Binding& binding, const Selectors& scope) {
    for (const Fragment::Part& part : binding.fragment.parts) {
      const auto* patch = std::get_if<engine::Patch>(&part);
      if (patch == nullptr) continue;
      Selectors selectors = scope;
      const std::optional<match::Selector> bound = bound_target(patch->declared, binding);
      selectors.push_back(bound ? &*bound : &patch->selector);
      const bool names_its_kind = patch->options.at.empty() && !patch->creates;
      const SelectedKinds selected = kinds_.select(selectors, names_its_kind ? patch->document : yaml::Node());
      for (const Diagnostic& slip : selected.slips) report(slip);
      for (const TouchedPath& touched : touched_paths_of(*patch)) {
        if (patch->creates && touched.value != nullptr) {
          attempt([&] { check_new_resource(touched, binding, patch->document); });
          continue;
        }
        attempt([&] { check_path(touched, binding, touched.starts_in_pod ? Kinds::pods_of(selected) : selected); });
      }
    }
  }

  /// Gives nothing unless the entry's target is made of arguments. Those that are not known are left out.
  std::optional<match::Selector> bound_target(const yaml::Node& entry, const Binding& binding) {
    yaml::Node target = entry["target"];
    for (const auto& [key, value] : entry["target"].entries()) {
      if (!binding.knows_all_in(value)) target = yaml::set(arguments_, target, key, {});
    }
    return config::bind_target(target, binding.arguments, arguments_);
  }

  /// What is created is of its own kind, and only what is read for it is of the target's.
  void check_new_resource(const TouchedPath& touched, const Binding& binding, const yaml::Node& document) {
    match::Selector own = match::Selector::of_target({});
    if (const krm::Identity id = krm::Identity::of(document); !id.api_version.empty()) {
      own.identity.group = match::Pattern::exact(id.group());
      own.identity.version = match::Pattern::exact(id.version());
    }
    const SelectedKinds selected = kinds_.select(Selectors{&own}, document);
    for (const Diagnostic& slip : selected.slips) report(slip);
    check_path(touched, binding, selected);
  }

  void check_path(const TouchedPath& touched, const Binding& binding, const SelectedKinds& selected) {
    const Coverage coverage = touched.starts_in_pod && selected.has_custom_pods ? Coverage::CustomPod : Coverage::Whole;
    std::vector<DeadEnd> dead_ends;
    for (const std::vector<KindSchema>& versions : selected.known) {
      Verdict verdict = kindest_verdict(touched, binding, versions, coverage);
      for (Diagnostic& finding : verdict.findings) report(std::move(finding));
      if (verdict.dead_end) dead_ends.push_back(std::move(*verdict.dead_end));
    }
    if (dead_ends.size() == selected.known.size()) report_dead_end(dead_ends, selected.unknown.empty());
    if (selected.unknown.empty()) return;

    Verdict verdict = judge(touched, binding, Kinds::pod(), Coverage::MetadataOnly, plan_.catalog);
    for (Diagnostic& finding : verdict.findings) report(std::move(finding));
    if (verdict.dead_end) report_dead_end({&*verdict.dead_end, 1}, true);
    if (touched.value == nullptr || concerns_only_metadata(touched)) return;
    for (const std::string& kind : selected.unknown) checked_.unchecked[kind].emplace(binding.fragment.name.text());
  }

  /// A patch that names no version or group is right if it is so for one of them.
  [[nodiscard]] Verdict kindest_verdict(const TouchedPath& touched, const Binding& binding,
                                        const std::vector<KindSchema>& versions, Coverage coverage) const {
    std::vector<Verdict> verdicts;
    verdicts.reserve(versions.size());
    for (const KindSchema& each : versions)
      verdicts.push_back(judge(below(each.way_to_pod, touched), binding, each, coverage, plan_.catalog));
    return *std::ranges::min_element(
        verdicts, {}, [](const Verdict& each) { return std::pair(each.dead_end.has_value(), each.findings.size()); });
  }

  /// Reports a place that none of the known kinds has.
  void report_dead_end(std::span<const DeadEnd> dead_ends, bool knows_every_kind) {
    auto telling = std::ranges::find_if(dead_ends, &DeadEnd::is_misspelt);
    if (telling == dead_ends.end() && knows_every_kind)
      telling = std::ranges::find(dead_ends, TouchedPath::Need::Should, &DeadEnd::need);
    if (telling != dead_ends.end()) report(telling->finding);
  }

  void follow_uses(const Binding& user, const Selectors& scope, std::size_t depth) {
    for (const Fragment::Part& part : user.fragment.parts) {
      const auto* inclusion = std::get_if<engine::Inclusion>(&part);
      if (inclusion == nullptr) continue;
      if (++uses_followed_ > kMaxUnfolded || depth >= kMaxUseDepth) {
        throw Error(Code::Limit, subject_->name.where(), "its uses multiply or nest past the limits of a run",
                    "look for fragments that use others many times over");
      }
      const Fragment* used = plan_.fragments.find(inclusion->use.name.text());
      if (used == nullptr) {
        report(engine::unknown_fragment(inclusion->use.name, plan_.fragments).diagnostic());
        continue;
      }
      Selectors narrowed = scope;
      const std::optional<match::Selector> bound = bound_target(inclusion->written, user);
      if (inclusion->target) narrowed.push_back(bound ? &*bound : &*inclusion->target);
      const Binding binding = bind_use(*inclusion, user, *used);
      if (inclusion->use.with.is_set() || !narrowed.empty()) check_patches(binding, narrowed);
      follow_uses(binding, narrowed, depth + 1);
    }
  }

  Binding bind_use(const engine::Inclusion& inclusion, const Binding& user, const Fragment& used) {
    const yaml::Node& with = inclusion.use.with;
    const bool is_passed_whole = patch::is_expression(with);
    if (is_passed_whole && !user.knows_all_in(with)) return {used};
    const yaml::Node given = is_passed_whole ? patch::bind_argument(with, user.arguments, arguments_) : with;

    Binding binding = Binding::with_defaults(used);
    for (const config::DeclaredParameter& parameter : used.parameters) {
      const std::string_view name = parameter.name.text();
      if (!given[name].exists()) continue;
      if (!is_passed_whole && !user.knows_all_in(given[name])) {
        binding.arguments.erase(name);
        continue;
      }
      const yaml::Node value =
          is_passed_whole ? given[name] : patch::bind_argument(given[name], user.arguments, arguments_);
      if (!value.exists()) continue;
      // An argument that is passed on twice over doubles at each step.
      arguments_.charge_expansion(patch::measure(value, 0, inclusion.use.name), inclusion.use.name);
      binding.arguments[name] = parameter.with_inner_defaults(value, arguments_);
      for (Diagnostic& fault : parameter.rules.check(name, binding.arguments[name])) report(std::move(fault));
    }
    return binding;
  }

  template <typename Step>
  void attempt(const Step& step) {
    if (Diagnostics faults; !faults.attempt(step)) report(faults.all().front());
  }

  /// There is one finding for each place and kind of fault, however many kinds and uses lead there.
  void report(Diagnostic finding) {
    if (!reported_.emplace(to_string(finding.where), finding.code).second) return;
    finding.severity = Severity::Warning;
    finding.resource = {
        .api_version = "patchset.dev/v1", .kind = "Fragment", .name = std::string(subject_->name.text())};
    checked_.findings.push_back(std::move(finding));
  }

  const engine::Plan& plan_;
  Kinds kinds_;
  const Fragment* subject_ = nullptr;
  std::size_t uses_followed_ = 0;
  yaml::Arena arguments_;
  std::set<std::pair<std::string, Code>> reported_;
  Checked checked_;
};

}  // namespace

Checked check_fragments(const engine::Plan& plan, source::Sources& sources) {
  Checker checker(plan, sources);
  // A fragment's own patches come first, so that a fault goes to the fragment that has it rather than to one that uses
  // it.
  for (const auto& [name, fragment] : plan.fragments.all()) checker.check_own_patches(fragment);
  for (const auto& [name, fragment] : plan.fragments.all()) checker.check_uses(fragment);
  return std::move(checker).finish();
}

}  // namespace patchset::library

#include "opt_ins.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/base/os/parallel.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/match/near_miss.hpp"
#include "patchset/core/patch/directives.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/engine/apply/create.hpp"
#include "patchset/engine/apply/guards.hpp"
#include "patchset/engine/apply/transform.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

Node use_annotation(const Node& resource) { return krm::annotations(resource)[krm::kUse]; }

bool has_word(const std::vector<OptIn>& opt_ins, std::string_view word) {
  return std::ranges::find(opt_ins, word, &OptIn::word) != opt_ins.end();
}

/// An opt-in for another PatchSet is left for that one, unless its name is ours with a slip in it.
std::optional<Diagnostic> find_misaddressed(const Node& annotation, const OptIn& opt_in, const Plan& plan) {
  if (opt_in.is_for(plan.patch_set.name) || plan.fragments.find(opt_in.name) == nullptr) return std::nullopt;
  const std::string_view addressee = opt_in.word.substr(0, opt_in.word.size() - opt_in.name.size() - 1);
  if (!match::is_mistyped(addressee, plan.patch_set.name)) return std::nullopt;
  return likely_typo(annotation, fmt::format("it asks the PatchSet {} for the fragment {}", addressee, opt_in.name),
                     fmt::format("did you mean {}/{}?", plan.patch_set.name, opt_in.name));
}

ModeEntry mode_entry_of(const Fragment& fragment) {
  return {fmt::format("use:{}", fragment.name.text()), fmt::format("fragment {}", fragment.name.text()),
          fragment.entry->mode.value_or(config::Mode::ApplyOnce), "", fragment.document};
}

/// Gives all patches but the documents of a short form that are for other kinds.
std::vector<const Patch*> candidates_for(const krm::Resource& resource, const UnfoldedUse& unfolded) {
  std::vector<const Patch*> patches;
  for (const Patch& patch : unfolded.patches) {
    const bool is_own_short_form = patch.via->outer == nullptr && patch.via->fragment->is_short;
    if (!is_own_short_form || patch.selector.matches(resource)) patches.push_back(&patch);
  }
  return patches;
}

void check_bounds(const krm::Resource& resource, const Fragment& fragment, const Patch& patch) {
  const match::Bounds* bounds = patch.barrier(resource);
  if (bounds == nullptr) return;
  throw out_of_bounds(use_annotation(resource.original),
                      fmt::format("it asks for the fragment {}, but is out of {} bounds", fragment.name.text(),
                                  patch.via->outer == nullptr ? "that fragment's" : "the " + patch.via->label() + "'s"),
                      *bounds);
}

}  // namespace

OptIns::OptIns(Workspace& workspace, Modes& modes, std::list<UnfoldedUse>& store)
    : workspace_(workspace), modes_(modes), store_(store), misfits_(workspace.plan.fragments) {}

std::vector<OptIn> OptIns::own_opt_ins(const Node& resource) const {
  std::vector<OptIn> opt_ins = read_opt_ins(resource);
  std::erase_if(opt_ins, [&](const OptIn& each) { return !each.is_for(workspace_.plan.patch_set.name); });
  return opt_ins;
}

void OptIns::apply() {
  const std::vector<krm::Resource>& resources = workspace_.resources;
  const auto has_findings = [&](std::size_t i) {
    return !krm::is_tooling(resources[i].role) && !check_resource_annotations(resources[i].original).empty();
  };
  for (const std::size_t position : os::positions_where(resources.size(), has_findings)) {
    for (Diagnostic& finding : check_resource_annotations(resources[position].original))
      workspace_.report(position, std::move(finding));
  }
  if (workspace_.plan.patch_set.fragments.empty()) return;
  unbind_those_that_left();
  for (const std::size_t position : workspace_.annotated) apply_to(position);
}

void OptIns::unbind_those_that_left() {
  const auto has_mode = [](const config::Entry& entry) { return entry.mode.has_value(); };
  if (std::ranges::none_of(workspace_.plan.patch_set.fragments, has_mode)) return;
  for (const auto& [name, fragment] : workspace_.plan.fragments.all()) {
    if (!fragment.entry->mode) continue;
    const ModeEntry mode_entry = mode_entry_of(fragment);
    for (const std::size_t position : modes_.claim(mode_entry.key)) {
      const std::vector<OptIn> asked = own_opt_ins(workspace_.resources[position].root);
      if (std::ranges::find(asked, name, &OptIn::name) == asked.end()) modes_.take_turn(position, mode_entry, {});
    }
  }
}

void OptIns::apply_to(std::size_t position) {
  const Node root = workspace_.resources[position].root;
  const Node annotation = use_annotation(root);
  if (annotation.is_collection()) {
    workspace_.report(position, {Severity::Error, Code::InvalidInput, annotation.where(),
                                 "patchset.dev/use must be text", "write the names with commas between them"});
  }
  if (!annotation.is_set()) return;
  for (const OptIn& opt_in : read_opt_ins(root)) {
    if (std::optional<Diagnostic> warning = find_misaddressed(annotation, opt_in, workspace_.plan))
      workspace_.report(position, std::move(*warning));
  }
  std::set<std::string_view> done;
  for (const OptIn& opt_in : own_opt_ins(root)) {
    const krm::Resource& resource = workspace_.resources[position];
    if (resource.deleted()) return;
    workspace_.attempt(position, [&] {
      const Fragment* fragment = workspace_.plan.fragments.find(opt_in.name);
      if (fragment == nullptr) throw misfits_.unknown(opt_in.name, resource, annotation);
      handled_[position].push_back({opt_in, fragment->entry->mode.has_value()});
      if (done.insert(opt_in.name).second) apply_one(position, *fragment);
    });
  }
}

const UnfoldedUse& OptIns::unfold_for(const krm::Resource& resource, const Fragment& fragment) {
  yaml::Arena& arena = workspace_.arena;
  const std::string_view name = fragment.name.text();
  const Node arguments = read_arguments(resource.original, name, arena);
  if (const auto known = with_defaults_.find(&fragment); known != with_defaults_.end() && !arguments.exists())
    return *known->second;

  const config::FragmentUse use{yaml::make_string(arena, name, use_annotation(resource.original)), arguments};
  const UseRequest request{fragment, use, nullptr, secret::is_secret(resource.original)};
  UnfoldedUse& unfolded =
      store_.emplace_back(unfold(request, workspace_.plan.fragments, workspace_.plan.patch_set, arena));
  if (!arguments.exists()) {
    unfolded.uses.front().name = {};
    with_defaults_[&fragment] = &unfolded;
  }
  return unfolded;
}

void OptIns::check_fit(std::size_t position, const Fragment& fragment, std::span<const Patch* const> patches) {
  const krm::Resource& resource = workspace_.resources[position];
  UseScope use_scope;
  bool fits = !fragment.is_short && modes_.has_record(position, mode_entry_of(fragment).key);
  for (const Patch* patch : patches) {
    if (patch->selector.matches(resource) && !patch->has_place_in(resource.root))
      report_missed_pod(workspace_, position, *patch);
    if (use_scope.selects(*patch, resource)) {
      check_bounds(resource, fragment, *patch);
      fits = true;
    } else if (workspace_.settings.edits_files && !patch->options.at.empty() && patch::says_delete(patch->document) &&
               patch->selector.matches(resource)) {
      // An earlier run may have deleted the place, and left the opt-in in the file.
      fits = true;
    }
  }
  if (!fits) throw misfits_.does_not_fit(fragment, resource, use_annotation(resource.original));
}

void OptIns::warn_of_deprecated(std::size_t position, const UnfoldedUse& unfolded) {
  for (const Use& use : unfolded.uses) {
    if (use.fragment->deprecated.empty()) continue;
    if (use.outer == nullptr) {
      workspace_.report(position, deprecation(*use.fragment, use_annotation(workspace_.resources[position].original)));
    } else if (warned_inclusions_.insert(use.name.data).second) {
      workspace_.diagnostics.add(deprecation(*use.fragment, use.name));
    }
  }
}

void OptIns::apply_one(std::size_t position, const Fragment& fragment) {
  const krm::Resource& resource = workspace_.resources[position];
  const UnfoldedUse& unfolded = unfold_for(resource, fragment);
  const std::vector<const Patch*> patches = candidates_for(resource, unfolded);
  check_fit(position, fragment, patches);
  warn_of_deprecated(position, unfolded);

  if (fragment.entry->mode) {
    ModeEntry mode_entry = mode_entry_of(fragment);
    mode_entry.version = version_of(patches);
    modes_.take_turn(position, mode_entry, patches);
    return;
  }
  apply_in_order(position, fragment, patches);
}

/// Each patch has its turn on the resource that opted in, and on all that the earlier ones have created for it.
void OptIns::apply_in_order(std::size_t position, const Fragment& fragment, std::span<const Patch* const> patches) {
  UseScope use_scope;
  std::map<std::size_t, UseScope> created;
  for (const Patch* patch : patches) {
    std::vector<std::size_t> selected;
    if (const krm::Resource& asking = workspace_.resources[position];
        !asking.deleted() && use_scope.selects(*patch, asking)) {
      check_bounds(asking, fragment, *patch);
      selected.push_back(position);
    }
    for (auto& [other, scope] : created) {
      const krm::Resource& resource = workspace_.resources[other];
      if (other == position || patch->creates_once() || resource.deleted() || !scope.selects(*patch, resource))
        continue;
      if (patch->barrier(resource) == nullptr) {
        selected.push_back(other);
      } else {
        check_may_pass_over(workspace_, other, *patch);
      }
    }
    if (selected.empty()) continue;
    if (!patch->creates) {
      apply_patch(workspace_, selected, *patch, patch->via->label());
      continue;
    }
    for (const std::size_t made : create_resources(workspace_, selected, *patch, patch->via->label()))
      created[made].enter(*patch->via);
  }
}

/// Opt-ins are read before any patch applies. One for a fragment that we lack is taken to be for a later PatchSet.
void OptIns::warn_of_late_opt_ins(std::size_t position) {
  const krm::Resource& resource = workspace_.resources[position];
  const Node annotation = use_annotation(resource.root);
  const Node as_read = resource.is_created ? Node() : resource.original;
  if (yaml::shared(annotation, use_annotation(as_read))) return;
  const std::vector<OptIn> earlier = own_opt_ins(as_read);
  for (const OptIn& opt_in : own_opt_ins(resource.root)) {
    const bool is_ours = opt_in.names_a_patch_set() || workspace_.plan.fragments.find(opt_in.name) != nullptr;
    if (!is_ours || std::ranges::find(earlier, opt_in.name, &OptIn::name) != earlier.end()) continue;
    const std::string message =
        fmt::format("a patch opts it in to the fragment {}, but opt-ins are read before patches apply", opt_in.name);
    workspace_.report(position,
                      likely_typo(annotation, message,
                                  fmt::format("write an entry with `use: {}` and a target instead", opt_in.name)));
  }
}

void OptIns::settle_annotation(krm::Resource& resource, const std::vector<Handled>& handled) const {
  std::vector<OptIn> words = read_opt_ins(resource.root);
  bool changed = false;
  for (const auto& [opt_in, has_mode] : handled) {
    const std::string_view word = opt_in.word;
    if (has_mode && !has_word(words, word)) {
      words.push_back(opt_in);
      changed = true;
    } else if (!has_mode && !workspace_.settings.edits_files) {
      changed = std::erase_if(words, [&](const OptIn& each) { return each.word == word; }) > 0 || changed;
    }
  }
  if (changed) resource.root = with_opt_ins(resource.root, words, workspace_.arena);
}

void OptIns::finish() {
  const auto may_be_late = [&](std::size_t i) {
    return workspace_.resources[i].changed() && use_annotation(workspace_.resources[i].root).exists();
  };
  for (const std::size_t position : os::positions_where(workspace_.resources.size(), may_be_late))
    warn_of_late_opt_ins(position);
  for (const auto& [position, handled] : handled_) {
    if (!workspace_.resources[position].deleted()) settle_annotation(workspace_.resources[position], handled);
  }
}

}  // namespace patchset::engine

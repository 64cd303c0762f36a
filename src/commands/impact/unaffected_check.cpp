#include "unaffected_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "obstacles.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/source/revision.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/lines.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/library/fragments.hpp"
#include "patchset/project/library/load.hpp"

namespace patchset::commands::impact {
namespace {

using library::Names;

std::string_view text_of_document(const yaml::Node& document) {
  const yaml::Lines lines(document.source->text());
  return lines.between(document.begin, lines.line_end(document.end));
}

std::vector<std::string_view> texts_of_fragment(const engine::Fragment& fragment) {
  if (!fragment.is_short) return {text_of_document(fragment.document)};
  std::vector<std::string_view> texts;
  for (const engine::Fragment::Part& part : fragment.parts) {
    if (const auto* patch = std::get_if<engine::Patch>(&part)) texts.push_back(text_of_document(patch->document));
  }
  return texts;
}

/// Any new wording counts. Comments and quotes become data inside a string, a description may be part of a record's
/// digest, and a deprecation is a warning.
Names fragments_that_differ(const engine::FragmentLibrary& before, const engine::FragmentLibrary& after) {
  library::Changes changes = library::compare(before, after);
  Names names = std::move(changes.changed);
  names.merge(changes.added);
  names.merge(changes.removed);
  for (const auto& [name, old] : before.all()) {
    const engine::Fragment* now = after.find(name);
    if (now != nullptr && texts_of_fragment(old) != texts_of_fragment(*now)) names.emplace(name);
  }
  return library::with_all_their_users(std::move(names), after);
}

std::multiset<std::string_view> warnings_of(const engine::Plan& plan) {
  std::multiset<std::string_view> messages;
  for (const Diagnostic& each : plan.diagnostics.all()) {
    if (each.severity == Severity::Warning) messages.insert(each.message);
  }
  return messages;
}

/// A plan may be shared with another PatchSet, so only what Libraries declare counts.
std::vector<std::string> pod_templates_of_libraries(const engine::Plan& plan) {
  std::vector<std::string> declared;
  for (const path::PodTemplate& each : *plan.pod_templates) {
    if (each.is_from_library) declared.push_back(yaml::canonical_json(each.written));
  }
  return declared;
}

/// Whether a PatchSet's config alone says what it does.
bool is_transparent(const kustomize::Plugin& plugin) {
  if (plugin.is_built_in()) return true;
  const krm::FunctionSpec declared = krm::FunctionSpec::of(plugin.config);
  const bool has_other_root = !declared.source_mount.empty() && declared.source_mount != ".";
  return plugin.is_ours() && declared.flags.empty() && !has_other_root;
}

/// Whether its local files say all that the build does. Throws Error if they may hide a plugin.
bool is_plain_to_see(const kustomize::Tree& tree) {
  kustomize::check_nothing_is_hidden(tree);
  const auto exists = [](const kustomize::BuildInput& input) { return job::identify(input.path).has_value(); };
  return is_self_contained(tree) && std::ranges::all_of(kustomize::inputs_of(tree), exists) &&
         std::ranges::all_of(tree.plugins, is_transparent);
}

}  // namespace

UnaffectedCheck::Result UnaffectedCheck::look_at(const Deployable& deployable) {
  // Plain manifests are patched sooner than searched.
  if (!deployable.tree || deployable.faults.failed()) return {};
  Evidence evidence{.fingerprint = fmt::format("{} {}\n", deployable.is_built_on, deployable.unlisted.empty())};
  Diagnostics faults;
  bool is_known = false;
  faults.attempt([&] {
    if (!is_plain_to_see(*deployable.tree)) return;
    evidence.asked_for = opt_ins_.scan(*deployable.tree, faults);
    is_known = std::ranges::all_of(deployable.patch_sets,
                                   [&](const ListedPatchSet& each) { return add_patch_set(each, evidence); });
  });
  if (!is_known || faults.failed()) return {};

  const fleet::OptInScan& asked_for = evidence.asked_for;
  const auto has_changes = [](const Difference* each) { return !each->changed.empty(); };
  const auto stays = [&](const std::string& word) {
    const std::string name = word.substr(word.find('/') + 1);
    const auto has_it = [&](const Difference* each) { return each->before->fragments.find(name) != nullptr; };
    const auto changes_it = [&](const Difference* each) { return each->changed.contains(name); };
    return std::ranges::any_of(evidence.differences, has_it) && std::ranges::none_of(evidence.differences, changes_it);
  };
  const bool fragments_stay = asked_for.may_be_others ? std::ranges::none_of(evidence.differences, has_changes)
                                                      : std::ranges::all_of(asked_for.names, stays);
  if (fragments_stay && !evidence.differs) return {.is_unaffected = true};

  // The name of a PatchSet counts only where an opt-in, a record or another PatchSet may refer to it.
  const auto is_addressed = [](const std::string& word) { return word.find('/') != std::string::npos; };
  if (deployable.patch_sets.size() > 1 || asked_for.may_be_others ||
      std::ranges::any_of(asked_for.names, is_addressed)) {
    for (const ListedPatchSet& each : deployable.patch_sets)
      evidence.fingerprint += fmt::format("{}\n", each.patch_set.name);
  }
  if (!faults.attempt([&] { add_tree(*deployable.tree, evidence); })) return {};
  return {.fingerprint = std::move(evidence.fingerprint)};
}

void UnaffectedCheck::add_tree(const kustomize::Tree& tree, Evidence& evidence) {
  for (const kustomize::BuildInput& input : kustomize::inputs_of(tree)) {
    if (input.role == kustomize::BuildInput::Role::Plugin) continue;
    const void* id = files_.get(input.path, [&] { return id_of(fleet::read_regular_file(input.path)); });
    evidence.fingerprint += fmt::format("{}\n", id);
  }
  for (const kustomize::Plugin& plugin : tree.plugins) {
    const std::string config = plugin.is_ours() ? "ours" : yaml::canonical_json(plugin.config);
    const std::filesystem::path file = std::filesystem::path(plugin.file->path).lexically_relative(tree.top().path);
    evidence.fingerprint += fmt::format("{} {}\n", file.string(), id_of(config));
  }
}

std::vector<Diagnostic> UnaffectedCheck::uncovered_inputs(const Deployable& deployable) {
  if (deployable.unlisted.empty()) return {};
  const ListedPatchSet& listed = deployable.patch_sets.back();
  Evidence evidence;
  // The verdict of the PatchSet itself reports what does not load.
  Diagnostics().attempt([&] { static_cast<void>(add_patch_set(listed, evidence)); });
  if (evidence.differences.empty() || evidence.differences.front()->changed.empty()) return {};
  const auto changes = [&](std::string_view word) {
    return evidence.differences.front()->changed.contains(fleet::fragment_asked_of(listed.patch_set, word));
  };
  const std::vector<engine::Override> versions = job_.overrides_for(listed.patch_set, listed.root);
  const std::filesystem::path checkout = os::checkout_around(fleet::place_of_name(deployable.unlisted));
  std::vector<Diagnostic> reasons;
  for (const auto& stray : opt_ins_.strays()) {
    const auto holds_it = [&](const engine::Override& each) {
      return !each.directory.empty() &&
             job::path_below(source::RepositoryId::of_directory(each.directory).text(), stray.first);
    };
    const auto name = std::ranges::find_if(stray.second, changes);
    if (name == stray.second.end() || os::checkout_around(stray.first) != checkout ||
        std::ranges::any_of(versions, holds_it))
      continue;
    reasons.push_back({Severity::Error,
                       Code::LeftOut,
                       {.file = kustomize::display_path(stray.first)},
                       fmt::format("it opts in to {}, which changes, and may be given to {}", *name, deployable.path),
                       "run the command that patches it with and without --override"});
  }
  return reasons;
}

std::shared_ptr<const engine::Plan> UnaffectedCheck::fragments_of(const config::PatchSet& patch_set,
                                                                  const engine::LoadSettings& settings) {
  std::string key;
  for (const engine::Override& each : settings.overrides)
    key += fmt::format("{}={} {}\n", each.name, each.version(), each.replaced_ref.value_or("*"));
  return lookups_.get(key, [&] { return std::make_unique<fleet::LookupCache>(checkouts_, sources_); })
      ->fragments_of(patch_set, settings);
}

bool UnaffectedCheck::add_patch_set(const ListedPatchSet& listed, Evidence& evidence) {
  const config::PatchSet& patch_set = listed.patch_set;
  if (!listed.is_sound || std::ranges::any_of(patch_set.fragments, library::needs_input)) return false;
  engine::LoadSettings before = job::load_settings(job_);
  before.root = listed.root;
  before.overrides.clear();
  engine::LoadSettings after = before;
  after.overrides = job_.overrides_for(patch_set, listed.root);

  const std::shared_ptr<const engine::Plan> old = fragments_of(patch_set, before);
  const std::shared_ptr<const engine::Plan> now = fragments_of(patch_set, after);
  if (old->diagnostics.failed() || now->diagnostics.failed()) return false;
  const Difference& difference = differences_.get(fmt::format("{} {}", fmt::ptr(old.get()), fmt::ptr(now.get())), [&] {
    Difference found{old, now, fragments_that_differ(old->fragments, now->fragments)};
    found.written.add_writes_of(old->fragments);
    return found;
  });
  evidence.differences.push_back(&difference);
  // A fragment that nobody uses can still warn when it is loaded, which under `strict` is an error.
  if (warnings_of(*old) != warnings_of(*now)) evidence.differs = true;
  if (pod_templates_of_libraries(*old) != pod_templates_of_libraries(*now)) evidence.differs = true;
  evidence.asked_for.add(difference.written);
  evidence.asked_for.add_edits(patch_set.written);
  for (const config::Entry& entry : patch_set.patches) {
    const auto* use = std::get_if<config::FragmentUse>(&entry.source);
    if (use != nullptr) evidence.asked_for.names.emplace(use->name.text());
  }
  yaml::Arena arena;
  const yaml::Node metadata = yaml::set(arena, patch_set.written["metadata"], "name", yaml::make_string(arena, ""));
  evidence.fingerprint +=
      fmt::format("{} {}\n", patch_set.fragments.empty() ? nullptr : fmt::ptr(&difference),
                  id_of(yaml::canonical_json(yaml::set(arena, patch_set.written, "metadata", metadata))));
  add_files_named_by(patch_set, before, after, evidence);
  return true;
}

void UnaffectedCheck::add_files_named_by(const config::PatchSet& patch_set, const engine::LoadSettings& before,
                                         const engine::LoadSettings& after, Evidence& evidence) {
  Diagnostics unheard;
  engine::Fetcher old(patch_set, before, sources_, unheard);
  engine::Fetcher now(patch_set, after, sources_, unheard);
  const auto ids_of = [&](const std::vector<source::File>& files) {
    std::string ids;
    for (const source::File& file : files) ids += fmt::format("{} ", id_of(file.bytes));
    return ids;
  };
  for (const std::vector<config::Entry>* entries : {&patch_set.schemas, &patch_set.patches}) {
    for (const config::Entry& entry : *entries) {
      if (!engine::is_fetched(entry.source)) continue;
      std::vector<source::File> files = old.fetch(entry).files;
      const std::string old_ids = ids_of(files);
      const std::string new_ids = ids_of(now.fetch(entry).files);
      evidence.differs = evidence.differs || old_ids != new_ids;
      evidence.fingerprint += fmt::format("{}-> {}\n", old_ids, new_ids);
      if (entries == &patch_set.schemas) continue;
      yaml::Arena arena;
      for (source::File& file : files) {
        const yaml::Stream stream = yaml::parse(file.origin, std::move(file.bytes), arena);
        for (const yaml::Document& each : stream.documents) evidence.asked_for.add_edits(each.root);
      }
    }
  }
}

}  // namespace patchset::commands::impact

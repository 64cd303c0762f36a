#include "patchset/engine/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <vector>

#include "patchset/base/text/suggest.hpp"
#include "patchset/core/config/entry.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/patch/apply.hpp"
#include "patchset/core/patch/body.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/core/yaml/merged.hpp"
#include "patchset/engine/plan/own_annotations.hpp"
#include "patchset/engine/plan/use.hpp"
#include "pod_templates.hpp"
#include "reader.hpp"

namespace patchset::engine {
namespace {

using yaml::Node;

/// With a target, kustomize makes label values strings and ignores `labels: {}`.
Node with_text_labels(const Node& body, yaml::Arena& arena) {
  const Node labels = body["metadata"]["labels"];
  if (!labels.is_map()) return body;
  std::vector<yaml::MapEntry> entries(labels.entries().begin(), labels.entries().end());
  for (yaml::MapEntry& entry : entries) {
    if (entry.value.is_scalar() && entry.value.is_set()) entry.value = yaml::as_string(entry.value);
  }
  const Node text = entries.empty() ? Node() : yaml::with_entries(arena, labels, entries);
  return yaml::set(arena, body, "metadata", yaml::set(arena, body["metadata"], "labels", text));
}

/// Gives a merge patch without the annotations that speak of the patch itself.
Node without_own_annotations(const Node& document, yaml::Arena& arena) {
  Node body = krm::set_annotation(arena, krm::hide_bookkeeping(arena, document), krm::kOptions, "");
  // On a file in a package, this says that the patch itself is not to be deployed.
  if (!krm::file_path(document).empty())
    body = krm::set_annotation(arena, body, "config.kubernetes.io/local-config", "");
  // Metadata that held only those must not come to be in a place that has none.
  const bool emptied = body["metadata"].entries().empty() && !document["metadata"].entries().empty();
  return emptied ? yaml::set(arena, body, "metadata", {}) : body;
}

void check_rename(const Patch& patch) {
  const krm::Identity id = krm::Identity::of(patch.document);
  if (!patch.options.may_rename() || (!match::is_glob(id.name) && !match::is_glob(id.kind))) return;
  throw Error(Code::InvalidPatch, patch.document.where(),
              fmt::format("{} cannot be used on a document with a glob in its name or kind",
                          patch.options.allow_name_change.value_or(false) ? "allowNameChange" : "allowKindChange"),
              "write the new name and kind in the document, and select the resource with a target");
}

void reject_fragments(const Documents& file, const config::Entry& entry) {
  for (const yaml::Document& document : file) {
    const krm::Identity id = krm::Identity::of(document.root);
    if (!krm::is_fragment(id)) continue;
    const Node place = entry.written.exists() ? config::source_field(entry.written) : document.root;
    throw Error(Code::InvalidPatch, place.where(), fmt::format("{} is a Fragment, not a patch", id.name),
                fmt::format("load it under a PatchSet's `fragments`, and apply it with `use: {}`", id.name));
  }
}

/// Outside a fragment, nothing could give a parameter a value.
void reject_parameters(const Patch& patch) {
  for (const Node& name : patch::parameters_used(patch.body)) {
    throw Error(Code::InvalidPatch, name.where(), fmt::format("$param {} is outside a Fragment", name.text()),
                "only a Fragment has parameters; write the value itself");
  }
}

bool is_written_as_yaml(const config::Entry& entry) {
  const auto* inline_text = std::get_if<config::InlineText>(&entry.source);
  return inline_text != nullptr && inline_text->text.is_collection();
}

/// Gives a patch without a body. `declaring` is `entry` itself, or an entry of a Fragment.
Patch start_patch(const config::Entry& entry, const config::Entry& declaring, const Node& document, const Plan& plan) {
  const bool in_fragment = &declaring != &entry;
  Patch patch{.entry = &entry,
              .declared = in_fragment ? declaring.written : Node(),
              .document = document,
              .options = in_fragment ? entry.options.over(declaring.options) : entry.options,
              .bounds = bounds_of(entry, plan.patch_set),
              .has_mode = entry.mode.has_value()};
  patch.options.at = declaring.options.at;
  if (in_fragment && entry.options.unless_set && declaring.options.unless_set) {
    // A guard that the consumer adds must not lift the fragment's own.
    std::vector<path::Path>& guards = *patch.options.unless_set;
    guards.insert(guards.end(), declaring.options.unless_set->begin(), declaring.options.unless_set->end());
  }
  return patch;
}

Patch compile_creation(const config::Entry& entry, const config::Entry& declaring, Plan& plan) {
  const Node& document = std::get<config::NewResource>(declaring.source).resource;
  Patch patch = start_patch(entry, declaring, document, plan);
  patch.creates = true;
  patch.selector = declaring.target.value_or(match::Selector::of_target({}));
  patch.body = patch::load_new_resource(document, plan.arena);
  if (&declaring == &entry) reject_parameters(patch);
  set_pod_templates(patch, plan);
  return patch;
}

Patch compile_document(const config::Entry& entry, const config::Entry& declaring, const Node& document,
                       const Node& content, Plan& plan) {
  const bool in_fragment = &declaring != &entry;
  Patch patch = start_patch(entry, declaring, document, plan);
  Node body = content;
  if (document.is_map()) {
    check_patch_annotations(document, plan.diagnostics);
    patch.options = patch.options.over(config::document_options(document, plan.arena));
    body = without_own_annotations(content, plan.arena);
    if (declaring.target && declaring.options.at.empty()) body = with_text_labels(body, plan.arena);
    check_rename(patch);
  }
  const bool reads_values = in_fragment || !patch.options.at.empty() || is_written_as_yaml(entry);
  patch.body = patch::load_body(body, reads_values ? patch::Values::AreRead : patch::Values::AreData, plan.arena);
  patch::check_options(patch.body, declaring.written["options"]);
  if (!in_fragment) reject_parameters(patch);
  patch::check_literal_groups(patch.body, plan.diagnostics);
  set_pod_templates(patch, plan);
  return patch;
}

/// Faulty documents are reported in the plan, and left out.
std::vector<Patch> compile_files(const config::Entry& entry, const config::Entry& declaring,
                                 const std::vector<Documents>& files, Plan& plan) {
  const patch::Aim aim{.has_target = declaring.target.has_value(),
                       .has_at = !declaring.options.at.empty(),
                       .in_fragment = &declaring != &entry || is_written_as_yaml(entry)};
  if (const Node option = declaring.written["options"]["ifExists"]; option.is_set()) {
    plan.diagnostics.error(Code::InvalidPatch, option.where(), "the option ifExists has no meaning for a patch",
                           "remove it; it goes with create");
  }
  const auto selector_of = [&](const Node& document) {
    if (aim.has_target) return *declaring.target;
    return aim.has_at ? match::Selector::of_target({}) : match::Selector::of_document(document, plan.scopes());
  };
  std::vector<Patch> patches;
  for (const Documents& file : files) {
    if (!plan.diagnostics.attempt([&] { reject_fragments(file, declaring); })) continue;
    const std::vector<Node> documents = patch::sort_documents(file, aim, plan.diagnostics);
    if (patches.empty()) patches.reserve(documents.size());
    for (const Node& parsed : documents) {
      plan.diagnostics.attempt([&] {
        const Node document = yaml::with_own_keys_winning(parsed, plan.arena);
        Patch patch = compile_document(entry, declaring, document, document, plan);
        patch.selector = selector_of(document);
        patches.push_back(std::move(patch));
      });
    }
  }
  for (Patch& patch : patches) patch.has_siblings = patches.size() > 1;
  return patches;
}

/// Compiles a fragment of the short form. Throws Error.
Patch compile_short(const config::Entry& entry, const Node& document, Plan& plan) {
  if (document.is_list()) {
    throw Error(Code::InvalidFragment, document.where(), "a fragment must be a merge patch, and this is a JSON patch",
                "make it an entry of a `kind: Fragment`, or list it under `patches` with a target");
  }
  const Node content = without_fragment_annotations(document, plan.patch_set.name, plan.arena);
  Patch patch = compile_document(entry, entry, document, content, plan);
  patch.selector = match::Selector::of_fragment(document);
  if (patch.options.allow_name_change.value_or(false)) {
    throw Error(
        Code::InvalidFragment, document.where(),
        fmt::format("allowNameChange would rename every user of the fragment to {}", krm::Identity::of(document).name),
        "remove the option");
  }
  return patch;
}

void check_parameters_are_declared(const Fragment& fragment, Diagnostics& diagnostics) {
  std::vector<std::string_view> declared;
  for (const config::DeclaredParameter& parameter : fragment.parameters) declared.push_back(parameter.name.text());
  const auto check = [&](const std::vector<Node>& used) {
    for (const Node& name : used) {
      if (std::ranges::find(declared, name.text()) != declared.end()) continue;
      diagnostics.error(
          Code::InvalidFragment, name.where(),
          fmt::format("the fragment {} declares no parameter {}", fragment.name.text(), name.text()),
          declared.empty() ? "declare it under `parameters`" : suggest(name.text(), declared, "its parameters are"));
    }
  };
  for (const config::DeclaredParameter& parameter : fragment.parameters)
    check(patch::parameters_in(parameter.default_value));
  for (const Fragment::Part& part : fragment.parts) {
    const Patch* patch = std::get_if<Patch>(&part);
    const Node& entry = patch != nullptr ? patch->declared : std::get<Inclusion>(part).written;
    for (const char* field : {"target", "at", "with"}) check(patch::parameters_in(entry[field]));
    if (patch != nullptr) check(patch::parameters_used(patch->body));
  }
}

Fragment load_full(const config::Entry& entry, const Node& document, Plan& plan) {
  config::FragmentDocument decoded = config::decode_fragment(document, plan.arena, plan.diagnostics);
  Fragment fragment{.name = decoded.name,
                    .document = document,
                    .entry = &entry,
                    .description = decoded.description,
                    .deprecated = decoded.deprecated,
                    .parameters = std::move(decoded.parameters)};
  for (const config::Entry& inner : decoded.patches) {
    plan.diagnostics.attempt([&] {
      if (const auto* use = std::get_if<config::FragmentUse>(&inner.source)) {
        fragment.parts.emplace_back(Inclusion{*use, inner.target, bounds_of(entry, plan.patch_set), inner.written});
        return;
      }
      if (std::holds_alternative<config::NewResource>(inner.source)) {
        fragment.parts.emplace_back(compile_creation(entry, inner, plan));
        return;
      }
      for (Patch& patch : compile_files(entry, inner, {parse_inline(inner, plan)}, plan))
        fragment.parts.emplace_back(std::move(patch));
    });
  }
  check_parameters_are_declared(fragment, plan.diagnostics);
  return fragment;
}

/// A misspelt Fragment would pass for a fragment of the short form that fits nothing.
void reject_misspelt_fragment(const Node& document) {
  const krm::Identity id = krm::Identity::of(document);
  const bool half_right = id.group() == krm::kOwnGroup || id.kind == "Fragment";
  if (!half_right || !document["patches"].exists() || krm::is_patch_set(document)) return;
  throw Error(Code::InvalidFragment, document["kind"].where(),
              fmt::format("{} {} is not what a Fragment is called", id.api_version, id.kind),
              "start it with `apiVersion: patchset.dev/v1` and `kind: Fragment`");
}

Fragment load_short(const config::Entry& entry, const Node& document, Plan& plan) {
  reject_misspelt_fragment(document);
  Patch patch = compile_short(entry, document, plan);
  const Node annotations = krm::annotations(document);
  Fragment fragment{.name = krm::name_field(document),
                    .document = document,
                    .entry = &entry,
                    .is_short = true,
                    .description = annotations[kDescription].text(),
                    .deprecated = annotations[kDeprecated].text()};
  for (const OptIn& asked : read_opt_ins(document)) {
    // A fragment that was cut out of a resource may still carry that resource's opt-in to it.
    if (!asked.is_for(plan.patch_set.name) || asked.name == fragment.name.text()) continue;
    const config::FragmentUse use{yaml::make_string(plan.arena, asked.name, annotations[krm::kUse]),
                                  read_arguments(document, asked.name, plan.arena)};
    fragment.parts.emplace_back(Inclusion{use, patch.selector, patch.bounds});
  }
  fragment.parts.emplace_back(std::move(patch));
  return fragment;
}

/// Fills the plan's library. Faulty fragments are reported in the plan, and left out.
void load_fragments(const config::Entry& entry, std::vector<Documents> files, Plan& plan) {
  const auto is_library = [](const Documents& file) {
    return !file.empty() && krm::is_library(krm::Identity::of(file[0].root));
  };
  if (files.size() == 1 && is_library(files[0]) && entry.written["path"].is_set()) {
    return plan.diagnostics.error(
        Code::InvalidConfig, config::source_field(entry.written).where(), "this path holds a Library, and no fragment",
        "declare it under `repositories`, with `directory` or `url`, and name that repository here without a path");
  }
  take_libraries(files, plan);
  for (const Documents& file : files) {
    Documents short_forms;
    for (const yaml::Document& document : file) {
      const krm::Identity id = krm::Identity::of(document.root);
      if (krm::is_fragment(id)) {
        plan.diagnostics.attempt([&] { plan.fragments.add(load_full(entry, document.root, plan)); });
      } else {
        short_forms.push_back(document);
      }
    }
    // A lone JSON patch is let through, to be told that it is no fragment rather than that it needs a target.
    const patch::Aim aim{.has_target = short_forms.size() == 1 && short_forms[0].root.is_list()};
    for (const Node& document : patch::sort_documents(short_forms, aim, plan.diagnostics))
      plan.diagnostics.attempt(
          [&] { plan.fragments.add(load_short(entry, yaml::with_own_keys_winning(document, plan.arena), plan)); });
  }
}

/// kpt tells each item where its package lies; the shortest path is the top one.
std::string package_root(const krm::Input& input) {
  if (!input.has_sent_files()) return {};
  std::string_view shortest;
  for (const yaml::Node& item : input.items()) {
    const std::string_view path = krm::annotations(item)[krm::kPackagePath].text();
    if (!path.empty() && (shortest.empty() || path.size() < shortest.size())) shortest = path;
  }
  return std::string(shortest);
}

void load_schemas(const config::Entry& entry, Reader& reader, Plan& plan) {
  std::size_t kinds = 0;
  std::vector<Documents> files = reader.read(entry, krm::Role::SchemaFile);
  const bool names_a_path = !files.empty() && entry.written["path"].is_set();
  take_libraries(files, plan);
  for (const Documents& file : files) {
    for (const yaml::Document& document : file)
      plan.diagnostics.attempt([&] { kinds += plan.catalog.add(document.root); });
  }
  if (kinds > 0 || plan.diagnostics.failed()) return;
  if (std::holds_alternative<config::InputSchemas>(entry.source)) {
    plan.diagnostics.warn(Code::NoEffect, entry.written.where(), "fromInput found no CRD in the input",
                          "list the CRDs among the resources, or name them by path");
  } else if (names_a_path || !files.empty()) {  // A Library may list none.
    plan.diagnostics.error(Code::InvalidSchema, entry.written.where(), fmt::format("{} holds no schema", entry.label),
                           "name CRDs, or an OpenAPI document whose definitions have x-kubernetes-group-version-kind");
  }
}

bool names_secrets(const match::Selector& selector) {
  return patch::is_expression(selector.written["kind"]) ||
         (!selector.identity.kind.is_any() && selector.identity.kind.matches("Secret"));
}

/// The patches of the fragments that it uses count as well as its own.
bool is_meant_for_secrets(const Fragment& fragment, const FragmentLibrary& library, std::set<const Fragment*>& seen) {
  if (!seen.insert(&fragment).second) return false;
  return std::ranges::any_of(fragment.parts, [&](const Fragment::Part& part) {
    if (const auto* patch = std::get_if<Patch>(&part))
      return names_secrets(patch->selector) || secret::contains_secret(patch->body.written);
    const auto& inclusion = std::get<Inclusion>(part);
    const Fragment* used = library.find(inclusion.use.name.text());
    return (inclusion.target && names_secrets(*inclusion.target)) ||
           (used != nullptr && is_meant_for_secrets(*used, library, seen));
  });
}

void plan_use(const config::Entry& entry, Plan& plan) {
  const auto& use = std::get<config::FragmentUse>(entry.source);
  const Fragment* fragment = plan.fragments.find(use.name.text());
  if (fragment == nullptr) throw unknown_fragment(use.name, plan.fragments);
  std::set<const Fragment*> seen;
  const bool is_secret =
      (entry.target && names_secrets(*entry.target)) || is_meant_for_secrets(*fragment, plan.fragments, seen);
  UnfoldedUse unfolded = unfold({*fragment, use, &entry, is_secret}, plan.fragments, plan.patch_set, plan.arena);
  for (const Use& each : unfolded.uses) {
    if (!each.fragment->deprecated.empty()) plan.diagnostics.add(deprecation(*each.fragment, each.name));
  }
  for (const Patch& patch : unfolded.patches) patch::check_literal_groups(patch.body, plan.diagnostics);
  plan.entries.push_back({&entry, std::move(unfolded.patches), std::move(unfolded.uses)});
}

}  // namespace

std::shared_ptr<const Plan> load_plan(config::PatchSet patch_set, std::shared_ptr<const krm::Input> input,
                                      LoadSettings settings, source::Sources& sources) {
  const std::shared_ptr<Plan> plan = std::make_shared<Plan>();
  if (settings.root.empty()) settings.root = package_root(*input);
  plan->patch_set = std::move(patch_set);
  plan->settings = std::move(settings);
  plan->input = std::move(input);
  plan->diagnostics.belong_to(std::string(plan->patch_set.name));

  load_own_pod_templates(*plan);
  Reader reader(*plan, sources);
  for (const config::Entry& entry : plan->patch_set.schemas) load_schemas(entry, reader, *plan);

  for (const config::Entry& entry : plan->patch_set.fragments)
    load_fragments(entry, reader.read(entry, krm::Role::PatchFile), *plan);
  plan->fragments.check_cycles(plan->diagnostics);
  check_inclusions(plan->fragments, plan->diagnostics);

  // A fragment that could not be loaded would be reported again by each use.
  const bool library_is_whole = !plan->diagnostics.failed();
  for (const config::Entry& entry : plan->patch_set.patches) {
    if (std::holds_alternative<config::NewResource>(entry.source)) {
      plan->diagnostics.attempt([&] { plan->entries.push_back({&entry, {compile_creation(entry, entry, *plan)}}); });
    } else if (!std::holds_alternative<config::FragmentUse>(entry.source)) {
      plan->entries.push_back({&entry, compile_files(entry, entry, reader.read(entry, krm::Role::PatchFile), *plan)});
    } else if (library_is_whole) {
      plan->diagnostics.attempt([&] { plan_use(entry, *plan); });
    }
  }
  return plan;
}

}  // namespace patchset::engine

#include "translations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>
#include <variant>

#include "patchset/core/krm/resource.hpp"
#include "patchset/core/source/url.hpp"
#include "patchset/core/yaml/spell.hpp"
#include "patchset/project/rewrite/text.hpp"

namespace patchset::compile {
namespace {

using translate::Translation;
using yaml::Node;

std::vector<Node> patch_sets_in(const yaml::Stream& stream) {
  std::vector<Node> configs = krm::unpacked(stream.documents);
  std::erase_if(configs, std::not_fn(krm::is_own_config));
  return configs;
}

/// A file that was compiled from a moving source would be out of date with no edit to show for it.
std::optional<Diagnostic> refusal_of_unpinned(const engine::Plan& plan) {
  const config::PatchSet& patch_set = plan.patch_set;
  const auto refuse = [](const Node& written, std::string message, std::string hint) {
    return Diagnostic{Severity::Error, Code::NotPinned, written.where(), std::move(message), std::move(hint)};
  };
  for (const config::Entry* entry : patch_set.all_entries()) {
    const config::Repository* repository = patch_set.repository_of(*entry);
    const auto* url = std::get_if<config::GitUrl>(&entry->source);
    if (repository != nullptr && !repository->url.empty() && repository->commit.empty() &&
        !source::as_commit_id(repository->ref) &&
        engine::find_override(plan.settings.overrides, engine::revision_of(*repository, plan.settings.root)) ==
            nullptr) {
      return refuse(repository->written["name"], fmt::format("the repository {} is not pinned", repository->name),
                    "pin it with `patchset update`");
    }
    if (url != nullptr && !source::as_commit_id(url->ref)) {
      return refuse(entry->written["path"], fmt::format("the git URL of {} is not pinned", entry->title()),
                    "declare it under `repositories` and run `patchset update`, or give a full commit id as the ref");
    }
    if (std::holds_alternative<config::Download>(entry->source)) {
      return refuse(entry->written["path"], fmt::format("{} is a download, which cannot be pinned", entry->title()),
                    "take the file from a pinned repository, or keep a copy beside the PatchSet");
    }
  }
  return std::nullopt;
}

/// Notes which of the plan's local files these patches, and the defaults of their fragments, are written in.
void note_copied_files(std::span<const engine::Patch> patches, const engine::Plan& plan, TranslatedRun& run) {
  std::set<const SourceText*> texts;
  for (const engine::Patch& patch : patches) {
    texts.insert(patch.document.source);
    for (const engine::Use* use = patch.via; use != nullptr; use = use->outer)
      texts.insert(use->fragment->document.source);
  }
  texts.erase(nullptr);
  for (const SourceText* text : texts) {
    std::error_code elsewhere;
    std::string path = std::filesystem::canonical(text->name(), elsewhere);
    if (plan.local_files.contains(path)) run.copied_files.insert(std::move(path));
  }
}

/// Adds what the plan says of its sources to a run that has its translation.
void note_sources(const engine::Plan& plan, const translate::Settings& settings, TranslatedRun& run) {
  for (const engine::PlannedEntry& entry : plan.entries) note_copied_files(entry.patches, plan, run);
  for (const auto& [path, role] : plan.local_files) {
    const auto holds_it = [&, &path = path](const config::Repository& each) {
      std::error_code missing;
      const auto library =
          std::filesystem::canonical(std::filesystem::path(run.lister->path) / each.directory, missing);
      return !each.directory.empty() && job::path_below(library, path);
    };
    if (role == krm::Role::PatchFile && std::ranges::none_of(plan.patch_set.repositories, holds_it))
      run.own_files.insert(path);
  }
  run.is_overridden = !plan.settings.overrides.empty();
  if (settings.ejects) return;
  if (std::optional<Diagnostic> refusal = refusal_of_unpinned(plan)) run.translation = {.refusal = refusal};
}

/// Gives what later PatchSets create in files that kustomize reads before this run: those of the same kustomization,
/// and of one that has it as a Component.
std::vector<Node> awaited_by(const kustomize::PatchSetRun& run, const kustomize::Build& build) {
  const kustomize::Directory& lister = *run.plugin->lister;
  const auto is_read_already = [&](const kustomize::Directory& other) {
    return &other == &lister || (lister.is_component() && std::ranges::count(other.bases, lister.path) > 0);
  };
  // A kustomization may be part of a build several times, and only what follows its last run is later each time.
  std::vector<Node> awaited;
  for (const kustomize::PatchSetRun& other : build.runs) {
    if (!other.plugin || !is_read_already(*other.plugin->lister)) continue;
    if (other.plugin->config.data == run.plugin->config.data) {
      awaited.clear();
      continue;
    }
    const engine::Result& result = other.run.result;
    for (const krm::Resource& each : result.resources) {
      if (each.is_created && !each.deleted()) awaited.push_back(each.root);
    }
  }
  return awaited;
}

void append_documents(std::string& text, std::string_view documents) {
  if (!text.empty() && !documents.empty() && !documents.starts_with("---")) text += "---\n";
  text += documents;
}

/// Joins the translations of a stream's PatchSets, with its other configs in their places between them.
Translation joined(const yaml::Stream& stream, const std::function<Translation(const Node&)>& translation_of) {
  Translation whole;
  for (const yaml::Document& document : stream.documents) {
    for (const Node& config : krm::unpacked({&document, 1})) {
      if (krm::is_own_config(config)) {
        Translation part = translation_of(config);
        if (part.refusal) return part;
        append_documents(whole.transformers, part.transformers);
        append_documents(whole.created, part.created);
      } else if (yaml::shared(config, document.root)) {
        std::string_view text = stream.source->text().substr(document.begin, document.end - document.begin);
        if (text.starts_with(kBom)) text.remove_prefix(kBom.size());
        append_documents(whole.transformers, rewrite::with_line_breaks(text));
      } else {
        append_documents(whole.transformers, yaml::spell(config) + "\n");
      }
    }
  }
  return whole;
}

Translation agreed_translation(const Node& config, std::span<const TranslatedRun* const> runs) {
  const auto refuse = [&](std::string message, std::string hint) {
    return Translation{
        .refusal = Diagnostic{Severity::Error, Code::NotCompiled, config.where(), std::move(message), std::move(hint)}};
  };
  if (runs.empty()) {
    return refuse("no kustomization that was built here runs it",
                  "list it in the kustomizations that have the resources, and compile those");
  }
  for (const TranslatedRun* run : runs) {
    if (run->translation.refusal) return run->translation;
  }
  const TranslatedRun& first = *runs.front();
  for (const TranslatedRun* run : runs) {
    if (run->translation.transformers == first.translation.transformers &&
        run->translation.created == first.translation.created)
      continue;
    const std::string user = kustomize::display_path(first.user);
    return refuse(run->user == first.user
                      ? fmt::format("{} runs it more than once, with different results", user)
                      : fmt::format("{} and {} need different results of it", user, kustomize::display_path(run->user)),
                  "give each kustomization a PatchSet of its own, and share the entries as a fragment");
  }
  return first.translation;
}

}  // namespace

bool is_run_of(const Source& source, const TranslatedRun& run) {
  return std::ranges::count(source.listings, run.lister, &Listing::lister) > 0 &&
         std::ranges::count(patch_sets_in(*source.stream), run.config, &Node::data) > 0;
}

std::vector<TranslatedRun> translate_runs(const kustomize::Build& build, const std::string& user,
                                          std::span<const Source* const> sources) {
  std::vector<TranslatedRun> runs;
  for (const kustomize::PatchSetRun& done : build.runs) {
    if (!done.plugin) continue;
    TranslatedRun run{.config = done.plugin->config.data, .lister = done.plugin->lister, .user = user};
    const auto source = std::ranges::find_if(sources, [&](const Source* each) { return is_run_of(*each, run); });
    if (source == sources.end()) continue;
    const translate::Settings& settings = (*source)->settings;
    const engine::Result& result = done.run.result;
    run.translation = translate::translate(result, settings, awaited_by(done, build));
    note_sources(*result.plan, settings, run);
    for (const engine::UnfoldedUse& opt_in : result.opt_ins) note_copied_files(opt_in.patches, *result.plan, run);
    runs.push_back(std::move(run));
  }
  return runs;
}

void settle_translation(Source& source, std::span<const TranslatedRun> runs) {
  if (source.stream == nullptr || source.is_left()) return;
  source.translation = joined(*source.stream, [&](const Node& config) {
    std::vector<const TranslatedRun*> own;
    for (const TranslatedRun& run : runs) {
      if (run.config != config.data || !is_run_of(source, run)) continue;
      own.push_back(&run);
      source.copied_files.insert(run.copied_files.begin(), run.copied_files.end());
      source.own_files.insert(run.own_files.begin(), run.own_files.end());
    }
    return agreed_translation(config, own);
  });
}

}  // namespace patchset::compile

// Prints what a run would change, as a unified diff.
#include <fmt/core.h>

#include <filesystem>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/explain/explanation.hpp"
#include "patchset/commands/report/unified_diff.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/secret/secret.hpp"
#include "patchset/core/yaml/render.hpp"
#include "patchset/project/inspect/inspect.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/job/job.hpp"
#include "patchset/project/job/new_files.hpp"

namespace patchset::commands {
namespace {

struct DiffFlags {
  bool all = false;
};

/// Names the file that `--in-place` would change: from the working directory if it lies below that, or else from `/`.
std::string name_for_patch(const job::FoundFile* found, bool removed) {
  if (found == nullptr) return "stdin";
  const std::filesystem::path path = removed && found->is_only_linked()
                                         ? std::filesystem::absolute(found->name()).lexically_normal()
                                         : std::filesystem::path(found->real_path);
  return job::path_below(std::filesystem::current_path(), path).value_or(path.relative_path());
}

std::vector<Alignment> document_starts(const yaml::Stream& stream, const yaml::Rendered& rendered) {
  std::vector<Alignment> starts;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < stream.documents.size(); ++i) {
    starts.push_back({stream.documents[i].begin, offset});
    offset += rendered.document(i).size();
  }
  return starts;
}

std::vector<secret::ByteRange> secrets_in(const std::string& text, const secret::Mask& mask) {
  if (!mask.is_needed()) return {};
  yaml::Arena arena;
  return mask.ranges(yaml::parse("", text, arena));
}

/// A resource that was made for no other may have been added to the file.
secret::Mask mask_of(const job::EditedFile& edited, const engine::Result& result) {
  std::vector<secret::Versions> resources;
  for (const std::size_t position : result.positions_in(edited.file))
    resources.push_back({result.resources[position].original, result.resources[position].root});
  for (const yaml::AddedDocument& added : edited.added) resources.push_back({added.root, added.root});
  return secret::Mask(resources);
}

std::string diff_of_file(const job::EditedFile& edited, const secret::Mask& mask, const os::Palette& paint,
                         Diagnostics& notes) {
  const yaml::Stream& stream = edited.file.stream;
  const bool removed = edited.emptied() && edited.found != nullptr;
  const yaml::Rendered rendered = edited.rendered();
  const std::string text = removed ? "" : rendered.str();
  if (text == stream.source->text()) return "";
  if (stream.source->encoding() != Encoding::Utf8) {
    notes.info(Code::NotKept, {.file = stream.source->name()},
               "this file is UTF-16 and its diff is UTF-8, so `patch` cannot apply it", "use --in-place");
  }
  const std::string name = name_for_patch(edited.found, removed);
  return file_header(name, removed ? "" : name, paint) +
         unified_hunks({stream.source->text(), mask.ranges(stream)}, {text, secrets_in(text, mask)},
                       removed ? std::vector<Alignment>() : document_starts(stream, rendered), paint);
}

/// Gives the resources of a build's stream as kustomize wrote them, but without what it notes on them for itself.
std::vector<std::string> resource_texts(const yaml::Stream& stream, std::vector<yaml::Node> roots, yaml::Arena& arena) {
  for (yaml::Node& root : roots) {
    if (root.is_set()) root = krm::hide_bookkeeping(arena, root);
  }
  const yaml::Rendered rendered(stream, roots);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < stream.documents.size(); ++i) {
    const std::string text = rendered.document(i);
    texts.push_back(text.substr(text.starts_with("---\n") ? sizeof "---" : 0));
  }
  return texts;
}

/// Puts what kustomize made of each resource in the place of what we did. Only our own result shows where a patch has
/// copied a secret value to, so a Secret keeps that.
void take_kustomizes_results(const inspect::PatchRun& done, std::vector<std::string>& texts, yaml::Arena& arena) {
  const std::span<const yaml::Node> items = done.result->items();
  std::vector<std::string> own =
      resource_texts(done.result->files().front().stream, {items.begin(), items.end()}, arena);
  const std::vector<yaml::Node> results = inspect::results_by_position(done);
  auto next = own.begin();
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::string text = results[i].exists() ? std::move(*next++) : "";
    if (!secret::contains_secret(done.run.result.resources[i].original) && !secret::contains_secret(results[i]))
      texts[i] = std::move(text);
  }
}

std::string author_of(const BuildStep& step) {
  const config::PatchSet& patch_set = step.run->config.patch_set;
  const std::string file = patch_set.written.where().file;
  return step.own_patches != nullptr ? "the patches of " + file : fmt::format("{} ({})", patch_set.name, file);
}

std::string diff_by_resource(const BuildStep& step, const os::Palette& paint) {
  const job::Run& run = *step.run;
  const krm::InputFile& file = run.manifests.input->files().front();
  const secret::Mask mask = job::mask_for(run.result, file);
  yaml::Arena arena;
  const std::span<const yaml::Node> items = run.manifests.input->items();
  std::vector<std::string> before = resource_texts(file.stream, {items.begin(), items.end()}, arena);
  std::vector<std::string> after = resource_texts(file.stream, run.result.documents_of(file, arena).roots, arena);
  if (step.own_patches != nullptr) take_kustomizes_results(*step.own_patches, after, arena);
  after.resize(items.size());
  for (const krm::Resource& created : std::span(run.result.resources).subspan(items.size()))
    after.push_back(created.deleted() ? "" : yaml::document_text(krm::hide_bookkeeping(arena, created.root)));
  before.resize(items.size());
  before.resize(after.size());
  const std::string by = "\tby " + printable(author_of(step));

  std::string text;
  for (const std::size_t i : run.result.positions_in(file)) {
    if (before[i] == after[i]) continue;
    const krm::Resource& resource = run.result.resources[i];
    const std::string old_name =
        resource.is_created ? "/dev/null" : to_string(krm::Identity::of(resource.original).ref());
    const std::string new_name = after[i].empty() ? "/dev/null" : to_string(presentable_name(resource, mask));
    text += paint(os::Colour::Bold, "--- " + printable(old_name)) + "\n" +
            paint(os::Colour::Bold, "+++ " + printable(new_name)) + paint(os::Colour::Dim, by) + "\n" +
            unified_hunks({before[i], secrets_in(before[i], mask)}, {after[i], secrets_in(after[i], mask)}, {}, paint);
  }
  return text;
}

std::string diff_of_build(const Request& request, Response& response, const DiffFlags& flags) {
  const std::vector<BuildStep> steps = steps_of_build(response, request, BuildPurpose::Compare, flags.all).steps;
  if (response.diagnostics.failed()) return "";
  if (steps.empty() && !flags.all) {
    response.diagnostics.info(Code::NoEffect, {.file = request.arguments.kustomization},
                              "no PatchSet runs in this build, and kustomize's own patches are not shown",
                              "add --all to show them");
  }
  std::string text;
  for (const BuildStep& step : steps) {
    if (!step.run->result.resources.empty()) text += diff_by_resource(step, request.palette);
  }
  return text;
}

std::string diff_of_files(const Request& request, Response& response) {
  const job::Run& run = run_into(response, request.arguments.job, {.edits_files = true}, request.sources);
  warn_of_unread_bases(run, "diff", response.diagnostics);
  if (response.diagnostics.failed()) return "";
  yaml::Arena scratch;
  std::string text;
  std::vector<job::EditedFile> files = job::edited_files(run, scratch);
  const std::vector<job::NewFile> new_files = job::new_files(run, request.arguments.job.input, files);
  for (const job::EditedFile& edited : files) {
    if (edited.changed())
      text += diff_of_file(edited, mask_of(edited, run.result), request.palette, response.diagnostics);
  }
  for (const job::NewFile& file : new_files) {
    const std::vector<secret::ByteRange> secrets = secrets_in(file.text, job::mask_for(run.result, file.positions));
    text += file_header("", name_for_patch(&file.found, false), request.palette) +
            unified_hunks({"", {}}, {file.text, secrets}, {}, request.palette);
  }
  return text;
}

void run_diff(const Request& request, Response& response, const DiffFlags& flags) {
  std::string text = wants_build(request.arguments, flags.all) ? diff_of_build(request, response, flags)
                                                               : diff_of_files(request, response);
  response.differs = !text.empty();
  response.output = std::move(text);
}

}  // namespace

Command diff_command() {
  const auto flags = std::make_shared<DiffFlags>();
  return {.name = "diff",
          .help = "Print what would change, as a unified diff",
          .flags = {all_patches_flag(flags->all)},
          .run = with_flags(flags, run_diff)};
}

}  // namespace patchset::commands

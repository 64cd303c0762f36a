// Patches manifests, which is what patchset does when no command is named.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "patchset/base/diag/fold.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/common/stream_output.hpp"
#include "patchset/core/krm/resource_list.hpp"
#include "patchset/project/job/new_files.hpp"
#include "patchset/project/kustomize/checks.hpp"
#include "patchset/project/kustomize/real_places.hpp"

namespace patchset::commands {
namespace {

using yaml::Node;

/// Gives the PatchSet that kustomize has sent the spellings and places of the file that the kustomization lists. It
/// stays as it is where no such file can be read, as in a container without a mount.
config::PatchSet as_user_wrote_it(config::PatchSet sent, Diagnostics& diagnostics) {
  struct Memory {
    std::shared_ptr<const yaml::Arena> sent;
    kustomize::Store store{};
    yaml::Arena arena{};
  };
  const auto memory = std::make_shared<Memory>();
  memory->sent = sent.memory;

  // kustomize starts a plugin or a function in the kustomization's directory.
  kustomize::Tree tree;
  if (!Diagnostics().attempt([&] { tree = kustomize::read_tree(".", memory->store); })) return sent;
  std::vector<yaml::Node> written;
  for (const kustomize::Plugin& plugin : tree.plugins) {
    const krm::Identity id = krm::Identity::of(plugin.config);
    if (plugin.lister == &tree.top() && id.kind == sent.written["kind"].text() && id.name == sent.name)
      written.push_back(plugin.config);
  }
  if (written.size() != 1) return sent;
  return config::decode(kustomize::with_real_places(sent.written, written.front(), memory->arena), diagnostics,
                        {memory, &memory->arena});
}

/// A ResourceList is answered even when the run fails: with its items as they came, and the errors as `results`.
Output reply_to_caller(const job::Run& run, const Diagnostics& diagnostics, yaml::Arena& scratch) {
  job::EditedFile reply{{}, run.manifests.input->files()[0], nullptr};
  if (diagnostics.failed()) {
    for (const yaml::Document& document : reply.file.stream.documents) reply.roots.push_back(document.root);
  } else {
    reply.roots = run.result.documents_of(reply.file, scratch).roots;
  }
  for (Node& root : reply.roots) {
    if (root.is_set()) root = krm::with_results(scratch, root, diagnostics.all());
  }
  return single_stream(reply);
}

void note_left_out(Location where, krm::Role role, const Node& document, Diagnostics& left_out) {
  if (role == krm::Role::SchemaFile && document["kind"].text() == "CustomResourceDefinition") {
    left_out.info(Code::LeftOut, std::move(where), "left out of the output, as a CRD that is named as a schema",
                  "to deploy it as well, write `schemas: [{fromInput: true}]` instead of its path");
  } else {
    left_out.info(Code::LeftOut, std::move(where), fmt::format("left out of the output, as {}", krm::describe(role)));
  }
}

void note_whole_file(const krm::InputFile& file, std::span<const krm::Resource> resources, Diagnostics& left_out) {
  const Location where{.file = file.stream.source->name()};
  const auto has_content = [](const yaml::Document& each) { return each.root.is_set() && !krm::is_list(each.root); };
  if (!resources.empty()) {
    const auto crd = std::ranges::find(resources, "CustomResourceDefinition",
                                       [](const krm::Resource& each) { return each.id.kind; });
    const krm::Resource& telling = crd != resources.end() ? *crd : resources.front();
    note_left_out(where, telling.role, telling.original, left_out);
  } else if (std::ranges::any_of(file.stream.documents, has_content)) {
    note_left_out(where, krm::Role::Unnamed, {}, left_out);
  }
}

/// Gives the files that hold a resource, without the configs that share a file with one.
std::vector<job::EditedFile> deployable_files(const job::Run& run, Diagnostics& left_out, yaml::Arena& scratch) {
  const krm::Input& input = *run.manifests.input;
  std::vector<krm::Resource> resources = run.result.resources;
  std::vector<job::EditedFile> files;
  for (std::size_t i = 0; i < run.manifests.given().size(); ++i) {
    const krm::InputFile& file = input.files()[i];
    const std::span<krm::Resource> own = std::span(resources).subspan(file.first, file.count);
    if (std::ranges::all_of(own, krm::is_tooling, &krm::Resource::role)) {
      note_whole_file(file, own, left_out);
      continue;
    }
    for (krm::Resource& each : own) {
      if (each.role != krm::Role::Config || krm::is_config_map(each.id)) continue;
      note_left_out(each.original.where(), each.role, each.original, left_out);
      each.root = {};
    }
    job::EditedFile edited{input.documents_with(resources, file, {}, scratch), file, &run.manifests.files[i]};
    if (!edited.emptied()) files.push_back(std::move(edited));
  }
  return files;
}

/// One file is printed as it is, unless it is a bare list from a directory.
Output files_as_stream(const job::Run& run, bool verbose, Diagnostics& diagnostics, yaml::Arena& scratch) {
  Diagnostics left_out;
  const std::vector<job::EditedFile> files = deployable_files(run, left_out, scratch);
  add_folded_notes(left_out, verbose, diagnostics);
  const std::vector<Node> unplaced = job::unplaced_roots(run);
  const bool keeps_form = files.size() == 1 && unplaced.empty() &&
                          (files[0].found->below.empty() || std::ranges::none_of(files[0].roots, &Node::is_list));
  if (keeps_form) return single_stream(files[0]);
  return joined_stream(files, unplaced);
}

/// Roles go by path, so a patch's other hard link passes for a manifest.
void refuse_to_edit_sources(std::span<const job::FileEdit> edits, const engine::Plan& plan) {
  std::set<std::optional<job::FileIdentity>> sources;
  for (const auto& [path, role] : plan.local_files) sources.insert(job::identify(path));
  for (const job::FileEdit& edit : edits) {
    if (!sources.contains(job::identify(edit.file.real_path))) continue;
    throw Error(Code::CannotWrite, {.file = edit.file.name()},
                "cannot write it: it is a hard link to a patch or schema of this run",
                "no file was changed; skip it with --exclude");
  }
}

/// A symlink can come with a checkout, and must not lead a write out of what the user named.
void refuse_to_edit_outside(std::span<const job::FileEdit> edits, std::span<const std::string> named) {
  for (const job::FileEdit& edit : edits) {
    if (!edit.bytes || !edit.file.is_only_linked()) continue;
    const auto holds_target = [&](const std::filesystem::path& given) {
      std::error_code gone;
      const std::filesystem::path directory = std::filesystem::is_directory(given, gone) ? given : given.parent_path();
      return job::path_below(job::real_path(directory / "."), edit.file.real_path).has_value();
    };
    if (std::ranges::any_of(named, holds_target)) continue;
    throw Error(Code::OutsideRoot, {.file = edit.file.name()},
                "cannot write it: it is a symlink that leads out, to " + edit.file.real_path,
                "no file was changed; name that file with -f too if it should change, or skip the link with --exclude");
  }
}

std::vector<job::FileEdit> edits_in_place(const job::Run& run, const job::InputRequest& input, yaml::Arena& scratch,
                                          Diagnostics& notes) {
  std::vector<job::FileEdit> edits;
  std::vector<job::EditedFile> files = job::edited_files(run, scratch);
  std::vector<job::NewFile> new_files = job::new_files(run, input, files);
  for (const job::EditedFile& edited : files) {
    if (!edited.changed()) continue;
    const SourceText& source = *edited.file.stream.source;
    if (edited.emptied()) {
      edits.push_back({*edited.found, &source});
    } else if (std::string text = edited.rendered().str(); text != source.text()) {
      edits.push_back({*edited.found, &source, source.encode(std::move(text))});
    }
  }
  refuse_to_edit_sources(edits, *run.result.plan);
  refuse_to_edit_outside(edits, input.paths);
  for (job::NewFile& file : new_files) {
    notes.info(Code::Applied, {.file = file.found.name()}, "this file is new",
               "if a kustomization lists the others, list it too");
    edits.push_back({file.found, nullptr, std::move(file.text)});
  }
  return edits;
}

/// Helm 4 takes a post-renderer that prints nothing for one that failed.
Output stream_for_helm(const job::EditedFile& edited) {
  if (edited.emptied()) return "---\n";
  return single_stream(edited);
}

void run_filter(const Request& request, Response& response) {
  const Arguments& arguments = request.arguments;
  if (!arguments.kustomization.empty()) {
    response.output = build_into(response, request, BuildPurpose::Deploy).output;
    return;
  }
  job::Job job = arguments.job;
  job.as_written = as_user_wrote_it;
  const job::Run& run = run_into(response, job, {.edits_files = arguments.in_place}, request.sources);
  Diagnostics& diagnostics = response.diagnostics;
  // Nothing runs after a post-renderer, so an opt-in that is still there will never be served.
  if (arguments.is_under_helm && !diagnostics.failed()) {
    const bool judges_opt_ins = job.strict || run.config.patch_set.strict.value_or(true);
    kustomize::check_deployable(run, {.judges_opt_ins = judges_opt_ins, .judges_tooling = false}, diagnostics);
  }
  yaml::Arena scratch;
  if (run.manifests.input->resource_list().exists()) {
    response.output = reply_to_caller(run, diagnostics, scratch);
  } else if (diagnostics.failed()) {
    return;
  } else if (arguments.in_place) {
    response.edits = edits_in_place(run, arguments.job.input, scratch, diagnostics);
  } else if (!arguments.job.input.is_standard_input()) {
    response.output = files_as_stream(run, arguments.job.verbose, diagnostics, scratch);
  } else {
    const std::vector<job::EditedFile> files = job::edited_files(run, scratch);
    response.output = arguments.is_under_helm ? stream_for_helm(files[0]) : single_stream(files[0]);
  }
}

}  // namespace

Command filter_command() {
  return {.name = "",
          .help =
              "Patches Kubernetes manifests as kustomize does, and leaves other bytes alone.\n"
              "Without a command, it prints the patched form of a ResourceList or any YAML or\n"
              "JSON stream on standard input, of the files of -f, or of the build of -k.\n",
          .run = run_filter};
}

}  // namespace patchset::commands

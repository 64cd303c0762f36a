// Writes a first PatchSet or library, and says what to do next.
#include <fmt/core.h>

#include <algorithm>

#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/schema/json_schema.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/changes.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "starter.hpp"

namespace patchset::commands {
namespace init {
namespace {

struct InitFlags {
  std::string directory{};
  bool library = false;
  std::string url{};
  std::string ref{};
};

/// Holds what `init` will do. All paths are real ones.
struct Start {
  std::filesystem::path directory{};
  kustomize::Store store{};
  rewrite::Changes changes{};
  std::vector<Row> next_steps{};

  [[nodiscard]] std::string name_or(const char* otherwise) const {
    const std::string name = kebab_case(directory.filename().string());
    return name.empty() ? otherwise : name;
  }
};

void require_free_name(const std::filesystem::path& path, const char* hint) {
  if (os::is_on_disk(path))
    throw Error(Code::AlreadyExists, {.file = kustomize::display_path(path)},
                "this is there already, and init overwrites nothing", hint);
}

std::string word_for_path(const std::filesystem::path& path) {
  const std::string shown = kustomize::display_path(path);
  return shell_word(shown.starts_with('-') ? "./" + shown : shown);
}

/// Gives the way to the nearest schema file at or above the directory, up to `top`. If there is none, it adds one.
std::string provide_schema(Start& start, const std::filesystem::path& top, Diagnostics& notes) {
  const std::string current = editor::json_schema();
  for (std::filesystem::path place = start.directory;; place = place.parent_path()) {
    if (const std::filesystem::path file = place / kSchemaFile; os::is_on_disk(file)) {
      std::string found;
      Diagnostics().attempt([&] { found = rewrite::with_line_breaks(start.store.text(file).text()); });
      if (found != current) {
        notes.info(Code::AlreadyExists, {.file = kustomize::display_path(file)},
                   "this is not the schema of this version, and was left as it is",
                   "to renew it, run: patchset schema > " + word_for_path(file));
      }
      return file.lexically_relative(start.directory);
    }
    if (top.empty() || place == top || !place.has_relative_path()) break;
  }
  start.changes[start.directory / kSchemaFile] = current;
  return kSchemaFile;
}

/// Lists the PatchSet under `transformers`, unless it is there already.
void list_in_kustomization(Start& start, const std::string& file) {
  const kustomize::Directory& lister = start.store.directory(start.directory);
  const Location where{.file = kustomize::display_path(file)};
  const yaml::Node listed = lister.field("transformers");
  if (!lister.document.is_map())
    throw Error(Code::BuildFailed, where, "this kustomization has no fields", "list its `resources` first");
  if (listed.is_set() && !listed.is_list())
    throw Error(Code::BuildFailed, listed.where(), "transformers must be a list", "put a dash before each element");
  const auto is_own = [](const yaml::Node& entry) {
    return std::filesystem::path(entry.text()).lexically_normal() == kPatchSetFile;
  };
  if (std::ranges::any_of(listed.items(), is_own)) return;
  if (lister.file->path != file) {
    throw Error(Code::CannotWrite, where, "this is a symlink, so other directories may share the kustomization",
                "put a copy in its place, or run init where the file lies");
  }
  const SourceText& old = *lister.file->stream.source;
  rewrite::DocumentEdit edit(old.name(), std::string(old.text()));
  edit.add(krm::folded_key(lister.document, "transformers"), kPatchSetFile);
  start.changes[file] = old.encode(edit.text());
}

void start_patch_set(Start& start, const InitFlags& flags, source::Sources& sources, Diagnostics& notes) {
  const std::filesystem::path file = start.directory / kPatchSetFile;
  require_free_name(file, flags.url.empty() ? "edit it, or name another directory"
                                            : "add the library to its `repositories` and `fragments`, and pin it with "
                                              "`patchset update`");
  // The next `compile` would replace what the lost source made.
  require_free_name(kustomize::compiled_path(file), "bring back the patchset.yaml that it was compiled from");
  const std::string kustomization = kustomize::kustomization_file_in(start.directory);
  if (!kustomization.empty()) list_in_kustomization(start, kustomization);
  std::optional<PinnedLibrary> library;
  if (!flags.url.empty()) library = pin_library(flags.url, flags.ref, start.directory, sources, notes);
  const std::string schema = provide_schema(start, os::checkout_around(start.directory), notes);
  start.changes[file] = patch_set_text(start.name_or("patches"), schema, library);

  const std::string directory = word_for_path(start.directory);
  const std::string config = word_for_path(file);
  std::vector<Row>& steps = start.next_steps;
  if (library) {
    steps.push_back({{"patchset list -c " + config},
                     {fmt::format("# the fragments of {} {}", library->revision.name, library->revision.ref)}});
  }
  if (kustomization.empty()) {
    steps.push_back({{fmt::format("patchset diff -c {} -f MANIFESTS", config)}, {"# see what it changes"}});
    steps.push_back({{fmt::format("patchset -c {} -f MANIFESTS", config)}, {"# print the result"}});
    notes.info(Code::NoEffect, {.file = kustomize::display_path(start.directory)}, "there is no kustomization here",
               "if you add one, list patchset.yaml under its `transformers`");
    return;
  }
  steps.push_back({{"patchset diff -k " + directory}, {"# see what it changes"}});
  steps.push_back({{"patchset -k " + directory}, {"# build it"}});
  steps.push_back({{"patchset compile " + directory}, {"# before you push: plain kustomize needs this"}});
}

void start_library(Start& start, Diagnostics& notes) {
  for (auto& [path, text] : library_texts(start.name_or("library"))) {
    require_free_name(start.directory / path, "name another directory");
    start.changes[start.directory / path] = std::move(text);
  }
  // A library may become a repository of its own, so it takes no schema from above.
  static_cast<void>(provide_schema(start, start.directory, notes));
  const std::string directory = word_for_path(start.directory);
  start.next_steps = {{{"patchset test " + directory}, {"# check the fragments, and run the tests"}},
                      {{"patchset list " + directory}, {"# show what it offers"}},
                      {{"patchset init OVERLAY --url URL"}, {"# use it, once it is a git repository at URL"}}};
}

std::filesystem::path real_directory(const std::string& given) {
  std::error_code fault;
  std::filesystem::path path =
      (std::filesystem::weakly_canonical(std::filesystem::absolute(given), fault) / "").parent_path();
  if (fault || (os::is_on_disk(path) && !std::filesystem::is_directory(path, fault)))
    throw Error(Code::Usage, {.file = given}, "this is not a directory", "name a directory, new or not");
  return path;
}

void run_init(const Request& request, Response& response, const InitFlags& flags) {
  if (flags.library && !flags.url.empty())
    throw Error(Code::Usage, {}, "--url does not go with --library", "--library makes a library, and --url uses one");
  if (flags.url.empty() && !flags.ref.empty())
    throw Error(Code::Usage, {}, "--ref needs --url", "name the library that it is a version of");
  const auto start = std::make_shared<Start>();
  response.memory = start;
  start->directory = real_directory(flags.directory);
  if (flags.library) {
    start_library(*start, response.diagnostics);
  } else {
    start_patch_set(*start, flags, request.sources, response.diagnostics);
  }
  if (request.arguments.job.strict) response.diagnostics.promote_warnings();
  if (response.diagnostics.failed()) return;

  response.edits = rewrite::edits_of(start->changes, start->store);
  std::vector<Row> files;
  for (const job::FileEdit& edit : response.edits) {
    response.files_in_use.paths.push_back(edit.file.real_path);
    files.push_back({{edit.read == nullptr ? "wrote" : "edited", os::Colour::Green}, {edit.file.name()}});
  }
  response.output = in_columns(files, "", request.palette) +
                    (flags.library ? "\nWrite your fragments beside the example. Then:\n"
                                   : "\nWrite your patches in patchset.yaml. Then:\n") +
                    in_columns(start->next_steps, "  ", request.palette);
}

}  // namespace

}  // namespace init

Command init_command() {
  const auto flags = std::make_shared<init::InitFlags>();
  return {.name = "init",
          .help = "Write a first PatchSet and list it in the kustomization, or write a first library",
          .flags = {{"directory", &flags->directory, "Where to write", "DIR", {}, "leave it out for this one", "."},
                    {"--library", &flags->library, "Write a library with one fragment and its test"},
                    {"--url", &flags->url, "Where the PatchSet fetches its library from", "URL", {}, "give a git URL"},
                    {"--ref",
                     &flags->ref,
                     "The version of it to use (default: the newest)",
                     "REF",
                     {},
                     "give a branch, a tag or a full commit id"}},
          .operand = Operand::Nothing,
          .resolves_refs = true,
          .run = with_flags(flags, init::run_init)};
}

}  // namespace patchset::commands

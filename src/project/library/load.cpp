#include "patchset/project/library/load.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "patchset/core/yaml/spell.hpp"

namespace patchset::library {
namespace {

namespace fs = std::filesystem;

std::string library_directory(const fs::path& path) {
  const fs::path directory = path.filename() == config::kLibraryFile ? path.parent_path() : path;
  if (directory.empty()) return ".";
  if (std::error_code unreadable; fs::is_directory(directory, unreadable)) return directory;
  throw Error(Code::SourceNotFound, {.file = path}, "this is not a directory",
              fmt::format("name the directory that has the {}", config::kLibraryFile));
}

std::string read_library_name(const std::string& directory) {
  const std::unique_ptr<source::FileTree> tree = source::open_directory({directory});
  if (!tree->contains(config::kLibraryFile)) {
    throw Error(Code::SourceNotFound, {.file = directory},
                fmt::format("this directory has no {}", config::kLibraryFile),
                "start a library with `patchset init --library`, or see a PatchSet's fragments with `list -c FILE`");
  }
  source::File file = std::move(tree->read(config::kLibraryFile).front());
  yaml::Arena arena;
  const yaml::Stream stream = yaml::parse(file.origin, std::move(file.bytes), arena);
  static_cast<void>(config::decode_library(stream.documents, file.origin, "fragments"));
  for (const yaml::Document& document : stream.documents) {
    if (const std::string_view name = document.root["metadata"]["name"].text(); !name.empty()) return std::string(name);
  }
  return "library";
}

}  // namespace

Library load_library(const std::string& path, job::Job job, source::Sources& sources) {
  job.root = library_directory(path);
  const std::string consumer = fmt::format(
      "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata: {{name: {0}}}\n"
      "repositories: [{{name: {0}, directory: ., allowCreate: [{{}}]}}]\nschemas: [{{repository: {0}}}]\nfragments: "
      "[{{repository: {0}}}]\n",
      yaml::quoted(read_library_name(job.root)));
  const auto memory = std::make_shared<yaml::Arena>();
  SourceText& text = memory->add_source("", consumer);
  // Nobody has written this PatchSet, so what is said of it is said of the Library.
  text.set_relabel([file = (fs::path(job.root) / config::kLibraryFile).lexically_normal().string()](
                       std::size_t /*offset*/, Location& where) { where = {.file = file}; });
  Diagnostics none;
  config::PatchSet patch_set = config::decode(yaml::parse(text, *memory).documents.front().root, none, memory);
  return {job.root,
          engine::load_plan(std::move(patch_set), std::make_shared<krm::Input>(), job::load_settings(job), sources)};
}

std::shared_ptr<const engine::Plan> load_fragments_of(config::PatchSet patch_set, const engine::LoadSettings& settings,
                                                      source::Sources& sources) {
  patch_set.schemas.clear();
  patch_set.patches.clear();
  std::erase_if(patch_set.fragments, needs_input);
  return engine::load_plan(std::move(patch_set), std::make_shared<krm::Input>(), settings, sources);
}

}  // namespace patchset::library

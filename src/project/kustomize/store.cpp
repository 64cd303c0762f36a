#include "patchset/project/kustomize/store.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <utility>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/yaml/embedded.hpp"
#include "patchset/project/job/files.hpp"
#include "patchset/project/kustomize/compiled.hpp"

namespace patchset::kustomize {
namespace {

namespace fs = std::filesystem;
using Role = BuildInput::Role;

/// A file is downloaded only over HTTP. What may be a kustomization is also cloned, unless a file has that name.
bool is_fetched(const BuildInput& input) {
  const std::string start = lower_case(std::string_view(input.written).substr(0, sizeof "https://"));
  if (input.role != Role::Chart && (start.starts_with("http://") || start.starts_with("https://"))) return true;
  return (input.role == Role::Part || input.role == Role::Plugin) && is_remote(input.written) &&
         input.lister->file_system->type_of(input.path) != fs::file_type::regular;
}

void add_inputs(const Directory& lister, const krm::Kustomization& lists, std::vector<BuildInput>& inputs) {
  const auto add = [&](Role role, std::string_view written, std::string_view start) {
    inputs.push_back({role, std::string(written), path_named_by(lister, written), &lister, start});
    if (is_fetched(inputs.back())) inputs.back().path.clear();
  };
  for (const auto& [role, entries] : {std::pair{Role::Part, &lists.parts},
                                      {Role::Plugin, &lists.plugins},
                                      {Role::Patch, &lists.patches},
                                      {Role::Schema, &lists.schemas},
                                      {Role::Material, &lists.material}}) {
    for (const std::string_view entry : *entries) {
      if (!entry.empty()) add(role, entry, entry);
    }
  }
  for (const krm::Kustomization::Chart& chart : lists.charts) {
    std::string written(lists.chart_home.empty() ? "charts" : lists.chart_home);
    if (!chart.version.empty() && !chart.repository.empty())
      written.append("/").append(chart.name).append("-").append(chart.version);
    add(Role::Chart, written.append("/").append(chart.name), lists.chart_home);
    // kustomize pulls a chart only if it is not yet where a pull would put it.
    if (!chart.repository.empty() && lister.file_system->type_of(inputs.back().path) != fs::file_type::directory)
      inputs.push_back({Role::Chart, std::string(chart.repository), "", &lister});
  }
}

std::unique_ptr<File> parse_file(const std::string& path, const std::string& name, std::string bytes) {
  auto file = std::make_unique<File>();
  file->path = path;
  file->stream = yaml::parse(name, std::move(bytes), file->arena);
  return file;
}

void sort_into(const BuildInput& input, std::vector<std::string>& directories, std::vector<std::string>& files) {
  std::error_code missing;
  const fs::path real = input.lister->file_system->real_path(input.path, missing);
  const fs::file_type type = input.lister->file_system->type_of(real);
  if (type == fs::file_type::directory) directories.push_back(real);
  if (type == fs::file_type::regular) files.push_back(real);
}

std::unique_ptr<Directory> read_directory(const std::string& path, const File& file, const os::FileSystem& files) {
  auto directory = std::make_unique<Directory>();
  directory->path = path;
  directory->file = &file;
  directory->file_system = &files;
  const auto& documents = file.stream.documents;
  const auto first = std::ranges::find_if(documents, &yaml::Node::is_set, &yaml::Document::root);
  if (first != documents.end()) directory->document = first->root;

  const krm::Kustomization& lists = directory->lists = krm::Kustomization::read(directory->document);
  for (const BuildInput& input : inputs_of(*directory)) {
    if (input.is_remote()) {
      directory->remotes.push_back(input.written);
    } else if (input.role == BuildInput::Role::Part) {
      sort_into(input, directory->bases, directory->resource_files);
    } else if (input.role == BuildInput::Role::Plugin) {
      sort_into(input, directory->plugin_directories, directory->plugin_files);
    }
  }
  for (const yaml::Node& text : lists.inline_plugins)
    directory->inline_plugins.push_back(yaml::read_embedded_stream(text, directory->arena));
  return directory;
}

/// A symlink that leads elsewhere would take a file past kustomize's load restrictor.
std::string real_source(const std::string& source, const std::string& compiled, const os::FileSystem& files) {
  std::error_code missing;
  const fs::path real = files.real_path(source, missing);
  if (files.type_of(real) == fs::file_type::regular && real.parent_path() == fs::path(compiled).parent_path())
    return real;
  throw Error(Code::SourceNotFound, {.file = display_path(compiled)},
              fmt::format("this file was compiled from {}, which {}", fs::path(source).filename().string(),
                          missing ? "is missing" : "is no file of the same directory"),
              "restore it, or list the renamed PatchSet in the place of this file and run `patchset compile`");
}

void put_sources_in_place(Directory& directory) {
  const os::FileSystem& files = *directory.file_system;
  for (std::vector<std::string>* list : {&directory.plugin_files, &directory.resource_files}) {
    for (std::string& path : *list) {
      const std::string source = source_of_compiled(path, files);
      if (source.empty()) continue;
      const std::string real = real_source(source, path, files);
      directory.compiled_files[real] = std::exchange(path, real);
    }
  }
  // What a PatchSet once created stays in a build that no longer runs it.
  std::erase_if(directory.resource_files, [&](const std::string& path) {
    const std::string source = source_of_created(path, files);
    std::error_code missing;
    const bool is_run =
        !source.empty() && (std::ranges::count(directory.plugin_files, files.real_path(source, missing).string()) > 0 ||
                            (!missing && !directory.plugin_directories.empty()));
    if (is_run) directory.created_files.push_back(path);
    return is_run;
  });
}

void add_sources(const Directory& directory, std::vector<BuildInput>& inputs) {
  std::vector<BuildInput> sources;
  for (BuildInput& input : inputs) {
    std::error_code missing;
    const std::string real = directory.file_system->real_path(input.path, missing);
    input.is_replaced = std::ranges::count(directory.created_files, real) > 0;
    for (const auto& [source, compiled] : directory.compiled_files) {
      if (compiled != real) continue;
      input.is_replaced = true;
      sources.push_back({input.role, fs::path(source).lexically_relative(directory.path), source, &directory});
    }
  }
  inputs.insert(inputs.end(), sources.begin(), sources.end());
}

}  // namespace

std::string path_named_by(const Directory& lister, std::string_view entry) {
  // kustomize tidies a path before it follows any symlink in it.
  const fs::path path = (fs::path(lister.path) / entry).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<BuildInput> inputs_of(const Directory& directory) {
  const std::string own = kustomization_file_in(directory.path, *directory.file_system);
  std::vector<BuildInput> inputs = {{Role::Kustomization, fs::path(own).filename(), own, &directory}};
  add_inputs(directory, directory.lists, inputs);
  if (!directory.compiled_files.empty() || !directory.created_files.empty()) add_sources(directory, inputs);
  return inputs;
}

std::vector<BuildInput> inputs_of(const Directory& lister, const yaml::Node& built_in_plugin) {
  std::vector<BuildInput> inputs;
  add_inputs(lister, krm::Kustomization::read_built_in_plugin(built_in_plugin), inputs);
  return inputs;
}

std::string Store::real_path(const std::string& path) const {
  std::error_code fault;
  std::string real = file_system_->real_path(path, fault);
  if (!fault) return real;
  throw Error(Code::CannotRead, {.file = path}, "cannot read it: " + os::describe_errno(fault.value()),
              "check the path and its permissions");
}

void Store::substitute(const std::string& path, std::string bytes) {
  files_.get(path, [&] { return parse_file(path, display_path(path), std::move(bytes)); })->is_substitute = true;
}

const File& Store::file(const std::string& path) {
  return *files_.get(path, [&] {
    const std::string name = display_path(path);
    return parse_file(path, name, file_system_->read(name, kMaxInputBytes));
  });
}

const SourceText& Store::text(const std::string& path) {
  const SourceText* parsed = nullptr;
  if (Diagnostics().attempt([&] { parsed = file(path).stream.source; })) return *parsed;
  return *other_texts_.get(path, [&] {
    const std::string name = display_path(path);
    return std::make_unique<SourceText>(name, file_system_->read(name, kMaxInputBytes));
  });
}

const Directory& Store::directory(const std::string& path) {
  return *directories_.get(path, [&] {
    const std::string file_path = kustomization_file_in(path, *file_system_);
    if (file_path.empty()) {
      throw Error(Code::BuildFailed, {.file = display_path(path)}, "this directory has no kustomization.yaml",
                  "name one that has; plain manifests go with -f");
    }
    std::unique_ptr<Directory> directory = read_directory(path, file(real_path(file_path)), *file_system_);
    if (compiled_ == Compiled::FromSource) put_sources_in_place(*directory);
    return directory;
  });
}

std::string kustomization_file_in(const fs::path& directory, const os::FileSystem& files) {
  for (const std::string_view name : krm::kKustomizationFiles) {
    if (files.type_of(directory / name) == fs::file_type::regular) return directory / name;
  }
  return "";
}

std::vector<std::string> find_kustomizations(std::span<const std::string> directories) {
  std::set<std::string> found;
  const auto note = [&](const os::DirectoryEntry& entry) {
    if (!entry.is_directory() && krm::is_kustomization_name(entry.path)) found.insert(entry.path.parent_path());
    return true;
  };
  const auto refuse = [](const fs::path& directory, const std::error_code& fault) {
    throw Error(Code::CannotRead, {.file = display_path(directory)},
                "cannot list it: " + os::describe_errno(fault.value()), "name a directory that you may read");
  };
  for (const std::string& directory : directories) os::walk(job::real_path(directory), note, refuse);
  return {found.begin(), found.end()};
}

std::string display_path(const std::string& path) {
  std::error_code gone;
  const std::string relative = fs::path(path).lexically_relative(fs::current_path(gone));
  return !relative.empty() && relative.size() < path.size() ? relative : path;
}

bool is_remote(std::string_view entry) {
  // Without a scheme, kustomize wants a user or GitHub, and then a repository of two segments or with its suffix.
  static const RE2 url(R"((?i)://|^git::|^(?:[a-z][a-z0-9-]*@[^/:]*|github\.com)[/:].*(?:/|\.git))", RE2::Latin1);
  return RE2::PartialMatch(re2::StringPiece(entry.data(), entry.size()), url);
}

}  // namespace patchset::kustomize

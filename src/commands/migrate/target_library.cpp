#include "target_library.hpp"

#include <fmt/core.h>

#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/config/fragment.hpp"
#include "patchset/project/library/load.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/prover.hpp"

namespace patchset::commands::migrate {

namespace fs = std::filesystem;

TargetLibrary::TargetLibrary(const std::string& path, const MigrationContext& context, source::Sources& sources) {
  std::error_code fault;
  const fs::path top = (fs::weakly_canonical(fs::absolute(path), fault) / "").parent_path();
  if (fault || (fs::exists(top, fault) && !fs::is_directory(top, fault)))
    throw Error(Code::Usage, {.file = path}, "this cannot be the library's directory", "name a directory, new or not");
  link_ = {kebab_case(top.filename().string()), top};
  if (fs::exists(top / config::kLibraryFile, fault)) {
    plan_ = library::load_library(path, {}, sources).plan;
    if (plan_->diagnostics.failed()) throw Error(plan_->diagnostics.first_error());
    index_ = &context.store.file(job::real_path(top / config::kLibraryFile));
    link_.name = kebab_case(plan_->patch_set.name);
  }
  if (link_.name.empty()) link_.name = "library";
  choose_directory();
  for (const FoundPatchSet& each : context.references.patch_sets())
    note_fragments_beside(each, context.settings, sources);
}

/// A PatchSet that loads two fragments of one name fails.
void TargetLibrary::note_fragments_beside(const FoundPatchSet& user, const Settings& settings,
                                          source::Sources& sources) {
  if (user.config["fragments"].size < 2) return;
  Diagnostics faults;
  config::PatchSet others;
  faults.attempt([&] { others = config::decode(user.config, faults); });
  const auto is_of_library = [&](const config::Entry& entry) {
    const config::Repository* repository = others.repository_of(entry);
    if (repository != nullptr) return leads_to_library(repository->written, user.root, link_, settings);
    const fs::path path = (fs::path(user.root) / entry.written["path"].text()).lexically_normal();
    return job::path_below(link_.directory, path).has_value();
  };
  if (faults.failed() || std::erase_if(others.fragments, is_of_library) == 0) return;
  others.patches.clear();
  others.schemas.clear();
  const auto plan = engine::load_plan(std::move(others), std::make_shared<krm::Input>(), {.root = user.root}, sources);
  for (const auto& [name, fragment] : plan->fragments.all()) names_of_users_.emplace(name);
}

/// Chooses the one directory that the Library lists, if it is that simple, or else one whose files are all fragments.
void TargetLibrary::choose_directory() {
  std::error_code fault;
  const fs::path top = link_.directory;
  std::set<fs::path> listed;
  if (index_ != nullptr) {
    for (const yaml::Node& path : config::decode_library(index_->stream.documents, index_->path, "fragments")) {
      if (fs::is_directory(top / path.text(), fault))
        listed.insert((fs::path(path.text()) / "").lexically_normal().parent_path());
    }
  }
  const auto is_in_the_way = [&](const std::string& name) {
    return !listed.contains(name) && fs::exists(top / name, fault) && !fs::is_empty(top / name, fault);
  };
  directory_ = listed.size() == 1 ? *listed.begin() : fs::path(first_free("fragments", is_in_the_way));
  is_listed_ = listed.contains(directory_);
}

std::vector<const engine::Fragment*> TargetLibrary::fragments() const {
  std::vector<const engine::Fragment*> all;
  if (plan_ == nullptr) return all;
  for (const auto& [name, fragment] : plan_->fragments.all()) all.push_back(&fragment);
  return all;
}

std::set<std::string> TargetLibrary::taken_names() const {
  std::set<std::string> names = names_of_users_;
  // Its file would make a kustomization of the fragments' directory.
  names.emplace("kustomization");
  for (const engine::Fragment* each : fragments()) names.emplace(each->name.text());
  std::error_code missing;
  for (const os::DirectoryEntry& each : os::disk().list(link_.directory / directory_, missing))
    names.insert(each.path.stem());
  return names;
}

std::vector<std::string> TargetLibrary::files() const {
  if (plan_ == nullptr) return {};
  std::vector<std::string> paths = {fs::path(link_.directory) / config::kLibraryFile};
  for (const auto& [path, role] : plan_->local_files) paths.push_back(path);
  return paths;
}

std::string TargetLibrary::file_of(const std::string& fragment) const {
  for (const engine::Fragment* each : fragments()) {
    if (each->name.text() == fragment) return job::real_path(each->document.source->name());
  }
  return (link_.directory / directory_ / (fragment + ".yaml")).lexically_normal();
}

Changes TargetLibrary::with(const std::map<std::string, std::string>& fragments, const PatchListFile* model) const {
  const fs::path top = link_.directory;
  Changes changes;
  for (const auto& [name, text] : fragments) changes[file_of(name)] = text;
  if (fragments.empty() || is_listed_) return changes;

  const std::string entry = "path: " + scalar_text((directory_ / "").string());
  if (index_ == nullptr) {
    changes[top / config::kLibraryFile] =
        fmt::format("{}apiVersion: patchset.dev/v1\nkind: Library\nmetadata:\n  name: {}\nfragments:\n{}",
                    model != nullptr ? model->document_start() : "", scalar_text(link_.name),
                    indented("- " + entry + "\n", model != nullptr ? model->lists.early.indent : 0));
    return changes;
  }
  const SourceText& old = *index_->stream.source;
  DocumentEdit library(old.name(), std::string(old.text()));
  library.add("fragments", entry);
  changes[index_->path] = old.encode(library.text());
  return changes;
}

std::ptrdiff_t TargetLibrary::lines_to_start() const {
  std::ptrdiff_t lines = index_ != nullptr && !is_listed_ ? -count_lines(index_->stream.source->text()) : 0;
  for (const auto& [path, bytes] : with({{"", ""}})) lines += count_lines(bytes.value_or(""));
  return lines;
}

}  // namespace patchset::commands::migrate

#include "migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/project/rewrite/checkouts.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "proof.hpp"

namespace patchset::commands::migrate {
namespace {

namespace fs = std::filesystem;
using kustomize::Directory;
using kustomize::display_path;

/// This judges a kustomization that is no YAML, such as a template of one.
bool may_have_patches(const std::string& directory) {
  try {
    return os::read_file(kustomize::kustomization_file_in(directory), kMaxInputBytes).find("patches") !=
           std::string::npos;
  } catch (const Error&) {
    return true;
  }
}

bool is_left(const Candidate& candidate) { return candidate.left.has_value(); }

/// A container reaches a library only as it was declared to, which a proof on this machine would not show.
bool can_use_library(const kustomize::File& file) {
  const std::vector<yaml::Node> roots = roots_of(file.stream);
  if (roots.size() != 1 || !krm::is_patch_set(roots[0]) || !has_patches(roots[0])) return false;
  return yaml::is_block_collection(roots[0]) && krm::FunctionSpec::of(roots[0]).image.empty();
}

std::string destination_of(const Move& move) {
  std::vector<std::string> files;
  for (const fs::path file : {move.early_file, move.late_file}) {
    if (!file.empty()) files.push_back(file.lexically_relative(move.list_file->directory->path));
  }
  return fmt::format("to {}", fmt::join(files, " and "));
}

class Migrator {
 public:
  Migrator(const Settings& settings, kustomize::Store& store, source::Sources& sources, Diagnostics& diagnostics)
      : diagnostics_(diagnostics),
        checkouts_(settings.directories, store),
        references_(checkouts_, store, diagnostics),
        protected_(checkouts_, store),
        context_{settings, checkouts_, references_, store, migration_.memory},
        prover_(context_, sources) {
    if (!settings.library.empty()) library_.emplace(settings.library, context_, sources);
  }

  Migration run() && {
    report_unreadable();
    read_kustomizations();
    if (library_) read_patch_sets();
    while (!try_all()) continue;
    for (auto& [path, outcome] : outcomes_) migration_.outcomes.push_back(std::move(outcome));
    return std::move(migration_);
  }

 private:
  void leave(const std::string& directory, Diagnostic why) {
    why.severity = Severity::Warning;
    why.code = Code::NotMigrated;
    Diagnostics redacted;
    redacted.add(why);
    outcomes_[directory] = {directory, false, redacted.all().front().message};
    why.message.insert(0, "left as it is: ");
    diagnostics_.add(std::move(why));
  }

  void report_unreadable() {
    for (const auto& [directory, fault] : checkouts_.graph().unreadable()) {
      if (!checkouts_.covers(directory) || kustomize::kustomization_file_in(directory).empty()) continue;
      Diagnostic why = fault;
      why.message.insert(0, "it cannot be read: ");
      why.severity = Severity::Warning;
      may_have_patches(directory) ? leave(directory, why) : diagnostics_.add(why);
    }
  }

  void read_kustomizations() {
    for (const Directory* directory : checkouts_.kustomizations()) {
      if (!has_patches(directory->document)) continue;
      try {
        if (fs::path(directory->file->path).parent_path() != directory->path) {
          throw Error(Code::NotMigrated, {.file = display_path(kustomize::kustomization_file_in(directory->path))},
                      "a symlink shares its kustomization file with another directory", "give each a file of its own");
        }
        list_files_.push_back(PatchListFile::of(*directory, false, context_.store, context_.arena));
      } catch (const Error& error) {
        leave(directory->path, error.diagnostic());
      }
    }
  }

  /// Reads each PatchSet that lies beside the one kustomization that lists it, such as an earlier migration wrote.
  void read_patch_sets() {
    for (const auto& listed : checkouts_.graph().listers()) {
      const std::string& path = listed.first;
      const Directory* directory = listed.second.front();
      if (listed.second.size() > 1 || !checkouts_.covers(directory->path) || !job::path_below(directory->path, path))
        continue;
      // A file that cannot be read stays as it is, and fails every build that lists it.
      Diagnostics().attempt([&] {
        const kustomize::File& file = context_.store.file(path);
        if (!can_use_library(file)) return;
        const yaml::Node root = roots_of(file.stream)[0];
        list_files_.push_back({directory, &file, {read_entries(root, patch_fields_of(root), context_.arena)}});
      });
    }
  }

  /// Plans and proves all moves, and returns false if the plan has to be made anew. That is so if a kustomization is to
  /// keep its `patchesJson6902`, or if a user of the library was left, since a library is planned for its users.
  bool try_all() {
    Sharing plan = library_ ? plan_library() : Sharing();
    if (!library_) {
      for (const PatchListFile& list_file : list_files_) plan.moves.push_back({&list_file, list_file.lists});
    }
    std::vector<Candidate> candidates;
    for (Move& move : plan.moves) candidates.push_back({std::move(move)});
    draw_up_all(candidates);
    const auto is_worth_going_on = [&] { return !library_ || std::ranges::none_of(candidates, is_left); };
    if (is_worth_going_on()) leave_unprovable(candidates, prover_, context_);
    if (is_worth_going_on()) {
      const LibraryFiles files =
          library_ ? LibraryFiles{library_->link().directory, library_->files(), plan.library} : LibraryFiles();
      prove_moves(candidates, files, prover_, context_);
    }

    bool is_final = is_worth_going_on();
    for (const Candidate& each : candidates) {
      if (!each.left) continue;
      const auto list_file =
          std::ranges::find(list_files_, each.move.list_file, [](const PatchListFile& file) { return &file; });
      if (each.move.lifts_too_much && !list_file->keeps_list_merges) {
        list_file->keeps_list_merges = true;
        diagnostics_.info(Code::NotMigrated, each.left->where,
                          "its patches of lists are not lifted, since one needs an option that a `use` cannot have");
      } else if (list_file->could_keep_json6902()) {
        *list_file = PatchListFile::of(*list_file->directory, true, context_.store, context_.arena);
        is_final = false;
      } else {
        leave(list_file->directory->path, *each.left);
        list_files_.erase(list_file);
      }
    }
    if (!is_final) return false;
    std::erase_if(candidates, is_left);
    migration_.fragments = plan.fragments;
    conclude(candidates, plan.library);
    return true;
  }

  /// A patch file that has to stay is not lifted, since its copy in the library would no longer follow it.
  Sharing plan_library() {
    std::vector<std::vector<PatchOccurrence>> lists;
    for (const PatchListFile& list_file : list_files_) {
      for (const EntryList* list : {&list_file.lists.early, &list_file.lists.late}) {
        if (!list->entries.empty()) lists.emplace_back();
        for (const Entry& entry : list->entries)
          lists.back().push_back(read_occurrence(list_file, *list, entry, context_.store, context_.arena));
      }
    }
    while (true) {
      for (std::vector<PatchOccurrence>& list : lists) {
        for (PatchOccurrence& each : list) each.is_shareable = each.is_shareable && !kept_files_.contains(each.file);
      }
      Sharing plan = plan_sharing(lists, *library_, checkouts_.given(), context_.arena);
      if (!keep_files_that_must_stay(plan)) return plan;
    }
  }

  /// Notes the files that the plan would lift and that must stay, and returns whether it found any.
  bool keep_files_that_must_stay(const Sharing& plan) {
    std::vector<const Move*> moves;
    moves.reserve(plan.moves.size());
    for (const Move& move : plan.moves) moves.push_back(&move);
    std::map<std::string, std::set<std::string>> leavers = leavers_of(moves);
    protected_.look_up(plan.lifted_files);
    const std::size_t known = kept_files_.size();
    for (const std::string& file : plan.lifted_files) {
      const std::string reason = checkouts_.covers(file) ? reason_to_keep(file, leavers[file])
                                                         : "lies outside the directories that were given";
      if (reason.empty()) continue;
      kept_files_.insert(file);
      diagnostics_.info(Code::NotMigrated, {.file = display_path(file)},
                        "this patch is not lifted, since its file " + reason);
    }
    return kept_files_.size() > known;
  }

  std::string reason_to_keep(const std::string& file, const std::set<std::string>& leavers = {}) {
    if (std::string reason = protected_.reason_to_keep(file); !reason.empty()) return reason;
    const std::string reader = references_.other_reader(file, leavers);
    if (reader.empty()) return "";
    std::error_code missing;
    return (fs::is_symlink(reader, missing) ? "is shared through the symlink " : "is named by ") + display_path(reader);
  }

  void draw_up_all(std::span<Candidate> candidates) {
    std::set<std::string> paths;
    for (Candidate& each : candidates) {
      const std::string flux = references_.flux_file_around(each.directory().path);
      if (!flux.empty() && !context_.settings.is_route_chosen && each.move.list_file->is_kustomization()) {
        each.leave(fmt::format("{} has a Flux Kustomization, and Flux runs no plugin or function", display_path(flux)),
                   "if Flux does not build this directory, or gets it rendered, name a route with --via");
        continue;
      }
      try {
        draw_up(each.move, context_);
      } catch (const Error& error) {
        each.leave(error.diagnostic().message, error.diagnostic().hint);
      }
      for (const auto& [path, bytes] : each.move.files) paths.insert(path);
    }
    protected_.look_up(paths);
    for (Candidate& each : candidates) leave_if_protected(each);
  }

  void leave_if_protected(Candidate& candidate) {
    const PatchListFile& list_file = *candidate.move.list_file;
    const std::string hint = "move its patches by hand, with what depends on the file in mind";
    if (candidate.left) return;
    // A PatchSet is named by the kustomization that lists it.
    if (const std::string reason = reason_to_keep(list_file.file->path, {list_file.directory->file->path});
        !reason.empty())
      return candidate.leave("this file " + reason, hint);
    for (const auto& [path, bytes] : candidate.move.files) {
      if (const std::string reason = protected_.reason_to_keep(path); !reason.empty())
        return candidate.leave(fmt::format("its new file {} {}", display_path(path), reason), hint);
    }
  }

  /// A library that is to be published from a repository of its own may well be ignored in this one.
  void check_library_is_writable(const Changes& changes) {
    std::set<std::string> paths;
    for (const auto& [path, bytes] : changes) paths.insert(path);
    if (!context_.settings.url.empty()) std::erase_if(paths, [&](const auto& path) { return !fs::exists(path); });
    protected_.look_up(paths);
    for (const std::string& path : paths) {
      const std::string reason = fs::exists(path) ? reason_to_keep(path) : protected_.reason_to_keep(path);
      if (!reason.empty()) {
        throw Error(Code::CannotWrite, {.file = display_path(path)}, "this file of the library " + reason,
                    "nothing was changed; name another directory with --share");
      }
    }
  }

  void conclude(std::span<const Candidate> candidates, const Changes& library) {
    std::vector<const Move*> moves;
    for (const Candidate& each : candidates) {
      const Move& move = *moves.emplace_back(&each.move);
      const std::string& directory = each.directory().path;
      outcomes_.try_emplace(directory, Outcome{directory, true, destination_of(move)});
      for (const Diagnostic& note : move.notes) diagnostics_.add(note);
      if (!move.list_file->keeps_json6902) continue;
      const Diagnostic why = json6902_stays(each.directory()).diagnostic();
      diagnostics_.warn(why.code, why.where, why.message, why.hint);
    }
    warn_of_uncompared(candidates, prover_, context_, diagnostics_);
    if (!moves.empty()) choose_example(*moves.front()->list_file->directory);
    check_library_is_writable(library);
    Changes changes = changes_of(moves, references_);
    changes.insert(library.begin(), library.end());
    migration_.edits = edits_of(changes, context_.store);
  }

  void choose_example(const Directory& moved) {
    const kustomize::Graph::Directories users = checkouts_.graph().users_of(moved.path);
    const Directory& example =
        moved.is_component() ? **std::ranges::find(users, false, &Directory::is_component) : moved;
    migration_.example = example.path;
    migration_.example_needs_helm = prover_.original(example.path).tree.has_charts();
  }

  Migration migration_;
  Diagnostics& diagnostics_;
  Checkouts checkouts_;
  FileReferences references_;
  ProtectedFiles protected_;
  MigrationContext context_;
  MoveProver prover_;
  std::optional<TargetLibrary> library_;
  std::list<PatchListFile> list_files_;
  std::set<std::string> kept_files_;  ///< These patch files are not to be lifted.
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace

Migration migrate(const Settings& settings, kustomize::Store& store, source::Sources& sources,
                  Diagnostics& diagnostics) {
  static_cast<void>(kustomize::build_command());
  return Migrator(settings, store, sources, diagnostics).run();
}

}  // namespace patchset::commands::migrate

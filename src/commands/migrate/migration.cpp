#include "migration.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <list>

#include "names.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/krm/function_spec.hpp"
#include "patchset/core/krm/resource.hpp"
#include "patchset/core/yaml/layout.hpp"
#include "patchset/project/fleet/deployments.hpp"
#include "patchset/project/fleet/exclusions.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/checkouts.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "plan_file.hpp"
#include "sharing.hpp"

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

/// A directory of such a name is refreshed by copying, which would undo a use, and must not follow a library till then.
bool is_copied_in(const fs::path& below) {
  static const RE2 kName(R"((?i)(?:^|[-_./])(?:snapshots?|vendor|vendored)(?:/|$))", RE2::Latin1);
  return RE2::PartialMatch(below.string(), kName);
}

/// Tells whether a kustomization's new uses can go at the end of this PatchSet, which gets no move of its own.
bool can_host(const PatchListFile& patch_set, const Directory& kustomization, const kustomize::Graph& graph) {
  const Directory& component = *patch_set.directory;
  const std::span<const yaml::Node> components = kustomization.field("components").items();
  const auto is_guard = [](std::string_view text) { return text.find("patchset-guard") != std::string_view::npos; };
  return !components.empty() && kustomize::path_named_by(kustomization, components.back().text()) == component.path &&
         graph.users_of(component.path).size() == graph.users_of(kustomization.path).size() + 1 &&
         component.inline_plugins.empty() &&
         std::ranges::all_of(component.plugin_files,
                             [&](const std::string& file) { return file == patch_set.file->path || is_guard(file); }) &&
         std::ranges::all_of(patch_set.lists.early.entries,
                             [&](const Entry& entry) { return entry.node["use"].exists() || is_guard(entry.text); });
}

/// Searches the checkouts, and the library's too.
std::vector<fleet::Deployer> deployers_around(const Checkouts& checkouts, const std::string& library) {
  std::set<std::string> tops = checkouts.tops();
  if (std::error_code fault; !library.empty())
    tops.insert(os::checkout_around(fs::weakly_canonical(fs::absolute(library), fault)));
  tops.erase("");
  return fleet::search_checkouts(tops, checkouts.given()).deployers;
}

std::string destination_of(const Move& move) {
  std::vector<std::string> files;
  for (const fs::path file : {move.early_file, move.late_file}) {
    if (!file.empty()) files.push_back(file.lexically_relative(move.list_file->directory->path));
  }
  return fmt::format("to {}", fmt::join(files, " and "));
}

std::set<std::string> files_written_by(const Move& move) {
  std::set<std::string> paths;
  for (const auto& [path, bytes] : move.files) paths.insert(path);
  for (const std::string& source : move.to_compile) paths.insert(kustomize::compiled_path(source));
  return paths;
}

/// Gives the patch files that a move has compiled, and that kustomize has read for itself until now.
std::set<std::string> files_compiled_by(const Move& move) {
  std::set<std::string> paths;
  if (move.to_compile.empty() || !move.list_file->is_kustomization()) return paths;
  for (const EntryList* list : {&move.lists.early, &move.lists.late}) {
    for (const Entry& entry : list->entries) paths.insert(move.list_file->file_of(entry));
  }
  paths.erase("");
  return paths;
}

class Migrator {
 public:
  Migrator(const Settings& settings, kustomize::Store& store, source::Sources& sources, Diagnostics& diagnostics)
      : settings_(settings),
        sources_(sources),
        diagnostics_(diagnostics),
        checkouts_(settings.directories, store),
        references_(checkouts_, store, diagnostics),
        protected_(checkouts_, store),
        context_{settings_, checkouts_, references_, protected_, store, migration_.memory},
        prover_(context_, sources),
        deployers_(deployers_around(checkouts_, settings.library)) {
    const auto has_flux = [&](const std::string& top) { return !references_.flux_file_around(top).empty(); };
    if (is_sharing() && !settings.is_route_chosen && std::ranges::any_of(checkouts_.given(), has_flux))
      settings_.route = Route::Compiled;
  }

  Migration run() && {
    exclude();
    report_unreadable();
    if (is_sharing()) read_patch_sets();
    read_kustomizations();
    is_sharing() ? share() : move_all();
    for (auto& [path, outcome] : outcomes_) migration_.outcomes.push_back(std::move(outcome));
    return std::move(migration_);
  }

 private:
  [[nodiscard]] bool is_sharing() const { return !settings_.library.empty(); }

  void exclude() {
    fleet::Exclusions exclusions(settings_.excludes, settings_.directories);
    std::vector<std::string> copies;
    const auto judge = [&](const std::string& directory, bool has_work) {
      const auto is_copy = [&](const std::string& top) {
        return is_copied_in(job::path_below(top, directory).value_or(""));
      };
      const bool is_named = exclusions.cover(directory);
      if (!is_named && !(is_sharing() && std::ranges::any_of(checkouts_.given(), is_copy))) return;
      context_.excluded.insert(directory);
      if (!is_named && has_work) copies.push_back(directory);
    };
    for (const auto& [directory, read] : checkouts_.graph().readable()) judge(directory, has_patches(read->document));
    for (const auto& [directory, fault] : checkouts_.graph().unreadable()) judge(directory, false);
    exclusions.note_unused("kustomization", diagnostics_);
    if (copies.empty()) return;
    diagnostics_.info(Code::NotMigrated, {.file = display_path(copies.front())},
                      fmt::format("nothing is lifted from here{}, since the path suggests a copy that is refreshed",
                                  copies.size() > 1 ? " or from " + number_of(copies.size() - 1, "other") : ""),
                      "to lift from such a directory, give it as an argument in the place of the one above it");
  }

  /// Says why a file must not be made, or gives an empty string.
  [[nodiscard]] std::string reason_not_to_make(const std::string& path, bool may_be_ignored = false) {
    if (const fleet::Deployer* deployer = fleet::deployer_that_takes(deployers_, path))
      return fmt::format("would be taken for a manifest by the deployment at {}", to_string(deployer->where));
    return may_be_ignored ? "" : protected_.reason_to_keep(path);
  }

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
      if (!context_.covers(directory) || kustomize::kustomization_file_in(directory).empty()) continue;
      Diagnostic why = fault;
      why.message.insert(0, "it cannot be read: ");
      why.severity = Severity::Warning;
      may_have_patches(directory) ? leave(directory, why) : diagnostics_.add(why);
    }
  }

  void read_kustomizations() {
    for (const Directory* directory : checkouts_.kustomizations()) {
      if (!has_patches(directory->document) || !context_.covers(directory->path)) continue;
      try {
        if (fs::path(directory->file->path).parent_path() != directory->path) {
          throw Error(Code::NotMigrated, {.file = display_path(kustomize::kustomization_file_in(directory->path))},
                      "a symlink shares its kustomization file with another directory", "give each a file of its own");
        }
        list_files_.push_back(is_sharing() ? to_lift_from(*directory)
                                           : PatchListFile::of(*directory, false, context_.store, context_.arena));
      } catch (const Error& error) {
        leave(directory->path, error.diagnostic());
      }
    }
  }

  /// No fragment can run where `patchesJson6902` do, so those are not read.
  [[nodiscard]] PatchListFile to_lift_from(const Directory& directory) {
    PatchListFile list_file{&directory, directory.file, {}, patch_fields_of(directory.document)};
    std::erase(list_file.fields, krm::folded_key(directory.document, "patchesJson6902"));
    list_file.lists.early = read_entries(directory.document, list_file.fields, context_.arena);
    list_file.has_affixes = std::ranges::any_of(
        kustomize::with_bases(directory.bases, context_.store),
        [](const Directory* base) { return base->field("namePrefix").is_set() || base->field("nameSuffix").is_set(); });
    for (const PatchListFile& each : list_files_) {
      if (!each.is_kustomization() && can_host(each, directory, checkouts_.graph())) list_file.host = &each;
    }
    return list_file;
  }

  /// Reads each PatchSet that lies beside the one kustomization that lists it, such as an earlier migration wrote.
  void read_patch_sets() {
    for (const auto& listed : checkouts_.graph().listers()) {
      const std::string& path = listed.first;
      const Directory* directory = listed.second.front();
      if (listed.second.size() > 1 || !context_.covers(directory->path) || !job::path_below(directory->path, path))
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

  /// A kustomization that cannot move is tried again with its `patchesJson6902` kept, if it has some.
  void move_all() {
    for (bool is_final = false; !is_final;) {
      std::vector<Candidate> candidates;
      for (const PatchListFile& list_file : list_files_) candidates.push_back({{&list_file, list_file.lists}});
      draw_up_all(candidates);
      leave_unprovable(candidates, prover_, context_);
      const Changes compiled = prove_moves(candidates, {}, prover_, context_);
      is_final = true;
      for (const Candidate& each : candidates) {
        if (!each.left) continue;
        const auto list_file =
            std::ranges::find(list_files_, each.move.list_file, [](const PatchListFile& file) { return &file; });
        if (list_file->could_keep_json6902()) {
          *list_file = PatchListFile::of(*list_file->directory, true, context_.store, context_.arena);
          is_final = false;
        } else {
          leave(list_file->directory->path, *each.left);
          list_files_.erase(list_file);
        }
      }
      std::erase_if(candidates, is_left);
      if (is_final) conclude(candidates, compiled);
    }
  }

  struct Proved {
    std::vector<Candidate> candidates{};
    Changes compiled{};
  };

  /// A library is planned for its users, so it is planned anew whenever one is left.
  Proved prove(Sharing& sharing) {
    while (true) {
      Proved proved;
      std::vector<Candidate>& candidates = proved.candidates;
      for (Move& move : sharing.plan()) candidates.push_back({std::move(move)});
      const LibraryFiles library = sharing.library_files();
      check_library_is_writable(library.changes);
      const auto is_any_left = [&] { return std::ranges::any_of(candidates, is_left); };
      draw_up_all(candidates);
      if (!is_any_left()) leave_unprovable(candidates, prover_, context_);
      if (!is_any_left()) proved.compiled = prove_moves(candidates, library, prover_, context_);
      if (!is_any_left()) return proved;
      for (const Candidate& each : candidates) {
        for (const auto& [entry, reason] : each.move.refused) sharing.keep(*entry, reason);
        if (!each.left || !each.move.refused.empty()) continue;
        leave(each.directory().path, *each.left);
        sharing.keep(*each.move.list_file);
      }
    }
  }

  /// A plan file names the fragments of a proved plan, so that plan is made again before the file is followed.
  void share() {
    const std::string& plan_path = settings_.plan_to_follow;
    const kustomize::File* plan =
        plan_path.empty() ? nullptr : &context_.store.file(context_.store.real_path(plan_path));
    Sharing sharing(list_files_, context_, sources_);
    Proved proved = prove(sharing);
    migration_.plan = plan_text(sharing.drafts());
    if (plan != nullptr) {
      sharing.follow(*plan);
      proved = prove(sharing);
    }
    for (const Draft& each : sharing.drafts()) {
      migration_.fragments.push_back(
          {each.name, each.known == nullptr, each.users().size(), each.saves, stages_of(each, checkouts_.given())});
    }
    sharing.explain(diagnostics_);
    proved.compiled.merge(sharing.library_files().changes);
    conclude(proved.candidates, std::move(proved.compiled));
  }

  void draw_up_all(std::span<Candidate> candidates) {
    std::set<std::string> paths;
    for (Candidate& each : candidates) {
      const std::string flux = references_.flux_file_around(each.directory().path);
      if (!flux.empty() && !settings_.is_route_chosen && !is_sharing()) {
        each.leave(fmt::format("{} has a Flux Kustomization, and Flux runs no plugin or function", display_path(flux)),
                   "give --via compiled, which needs neither; or, if Flux does not build this directory, name "
                   "another route with --via");
        continue;
      }
      try {
        draw_up(each.move, context_);
      } catch (const Error& error) {
        each.leave(error.diagnostic().message, error.diagnostic().hint);
      }
      paths.merge(files_written_by(each.move));
      paths.merge(files_compiled_by(each.move));
    }
    protected_.look_up(paths);
    for (Candidate& each : candidates) leave_if_protected(each);
  }

  void leave_if_protected(Candidate& candidate) {
    const PatchListFile& list_file = *candidate.move.list_file;
    const std::string hint = "move its patches by hand, with what depends on the file in mind";
    if (candidate.left) return;
    for (const PatchListFile* each : {&list_file, list_file.host}) {
      // A PatchSet is named by the kustomization that lists it.
      const std::string reason =
          each != nullptr ? context_.reason_to_keep(each->file->path, {each->directory->file->path}) : "";
      if (!reason.empty()) return candidate.leave((each == &list_file ? "this file " : "its PatchSet ") + reason, hint);
    }
    // Whatever else edits a patch file would not compile it again.
    for (const std::string& file : files_compiled_by(candidate.move)) {
      if (const std::string reason = context_.reason_to_keep(file, {list_file.file->path}); !reason.empty()) {
        return candidate.leave(
            fmt::format("{} {}, and must not be copied into a compiled file", display_path(file), reason), hint);
      }
    }
    for (const std::string& path : files_written_by(candidate.move)) {
      if (std::error_code missing; fs::exists(path, missing)) continue;
      if (const std::string reason = reason_not_to_make(path); !reason.empty())
        return candidate.leave(fmt::format("its new file {} {}", display_path(path), reason), hint);
    }
  }

  /// A library that is to be published from a repository of its own may well be ignored in this one.
  void check_library_is_writable(const Changes& changes) {
    std::set<std::string> paths;
    for (const auto& [path, bytes] : changes) paths.insert(path);
    protected_.look_up(paths);
    for (const std::string& path : paths) {
      const std::string reason =
          fs::exists(path) ? context_.reason_to_keep(path) : reason_not_to_make(path, !settings_.url.empty());
      if (!reason.empty()) {
        throw Error(Code::CannotWrite, {.file = display_path(path)}, "this file of the library " + reason,
                    "nothing was changed; name another directory with --share");
      }
    }
  }

  /// The `others` are the changes beside those of the moves, over which they win.
  void conclude(std::span<const Candidate> candidates, Changes others) {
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
    const auto needs_plugin = std::ranges::find_if(moves, [](const Move* each) { return each->to_compile.empty(); });
    if (needs_plugin != moves.end()) choose_example(*(*needs_plugin)->list_file->directory);
    others.merge(changes_of(moves, references_));
    migration_.edits = edits_of(others, context_.store);
  }

  void choose_example(const Directory& moved) {
    const kustomize::Graph::Directories users = checkouts_.graph().users_of(moved.path);
    const Directory& example =
        moved.is_component() ? **std::ranges::find(users, false, &Directory::is_component) : moved;
    migration_.example = example.path;
    migration_.example_needs_helm = prover_.original(example.path).tree.has_charts();
  }

  Migration migration_;
  Settings settings_;
  source::Sources& sources_;
  Diagnostics& diagnostics_;
  Checkouts checkouts_;
  FileReferences references_;
  ProtectedFiles protected_;
  MigrationContext context_;
  MoveProver prover_;
  std::vector<fleet::Deployer> deployers_;
  std::list<PatchListFile> list_files_;
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace

Migration migrate(const Settings& settings, kustomize::Store& store, source::Sources& sources,
                  Diagnostics& diagnostics) {
  static_cast<void>(kustomize::build_command());
  return Migrator(settings, store, sources, diagnostics).run();
}

}  // namespace patchset::commands::migrate

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "move.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/core/patch/replaced_list.hpp"
#include "patchset/core/yaml/edit.hpp"
#include "patchset/project/kustomize/compiled.hpp"
#include "patchset/project/rewrite/document_edit.hpp"
#include "patchset/project/rewrite/text.hpp"
#include "proof.hpp"

namespace patchset::commands::migrate {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

/// Works on the errors of one of a move's PatchSets.
class OptionWriter {
 public:
  OptionWriter(Move& move, EntryList& list, const std::string& file, const MigrationContext& context)
      : move_(move),
        list_(list),
        file_(file),
        context_(context),
        tried_(roots_of(yaml::parse(file_, move.files.at(file_).value_or(""), context.arena)).at(0)) {}

  void answer(const Diagnostic& error) {
    if (error.patch_set != tried_["metadata"]["name"].text()) return;
    if (move_.library != nullptr) return refuse_uses_at(error);
    const bool is_dead_target = error.code == Code::NoMatch && error.is_likely_typo;
    if (error.is_likely_typo && !is_dead_target) return tolerate_typos(error);
    for (std::size_t position = 0; position < list_.entries.size(); ++position) {
      if (!is_place_of(position, error.where)) continue;
      if (is_dead_target) {
        set_option(position, "onNoMatch", word("warn"), "its target selects nothing");
      } else if (error.code == Code::ListOrder) {
        set_option(position, "listOrder", word("patch"), "it reorders a list whose order matters");
      } else if (error.code == Code::CannotApply) {
        set_option(position, "lists", lists_to_replace(list_.entries[position], error.resource.kind),
                   "it replaces a list of containers, and drops what it does not repeat");
      }
    }
  }

 private:
  [[nodiscard]] Node word(std::string_view text) const { return yaml::make_string(context_.arena, text); }

  /// The guard's entry, and those that the PatchSet had, come before the move's.
  [[nodiscard]] std::size_t position_in_file(std::size_t position) const {
    return position + tried_["patches"].items().size() - list_.entries.size();
  }

  [[nodiscard]] bool is_place_of(std::size_t position, const Location& where) const {
    const std::span<const Node> written = tried_["patches"].items().subspan(position_in_file(position));
    const Entry& entry = list_.entries[position];
    if (where.file == file_)
      return written[0].where().line <= where.line && (written.size() == 1 || where.line < written[1].where().line);
    if (entry.node["use"].exists()) return fs::path(where.file).stem() == entry.node["use"].text();
    // An inline patch that is no `|` block is a text of its own, which goes by its entry.
    return where.file == fmt::format("patches[{}]", position_in_file(position)) ||
           (!where.file.empty() && where.file == move_.list_file->file_of(entry));
  }

  /// A patch that would need an option is not lifted. Any use may lead to a fragment that none of them names itself.
  void refuse_uses_at(const Diagnostic& error) {
    bool is_found = false;
    for (std::size_t i = 0; i < list_.entries.size(); ++i) is_found = is_found || is_place_of(i, error.where);
    for (std::size_t i = 0; i < list_.entries.size(); ++i) {
      if (is_found && !is_place_of(i, error.where)) continue;
      for (const Entry* entry : list_.entries[i].replaces) move_.refused.emplace(entry, error.message);
    }
  }

  [[nodiscard]] Node lists_to_replace(const Entry& entry, std::string_view kind) const {
    Node lists;
    for (const Node& document : roots_of(move_.list_file->read_patch(entry, context_.store, context_.arena))) {
      if (!document.is_map() || (!entry.node["target"].is_set() && document["kind"].text() != kind)) continue;
      for (const std::string& pointer : patch::lists_with_containers(document))
        lists = yaml::set(context_.arena, lists, word(pointer), word("replace"));
    }
    return lists;
  }

  void set_option(std::size_t position, std::string_view option, const Node& value, std::string_view reason) {
    Entry& entry = list_.entries[position];
    if (!value.is_set() || entry.node["options"][option].exists()) return;
    DocumentEdit edit("an entry", entry.text);
    yaml::Arena& arena = edit.arena();
    const Node old = edit.root().items()[0];
    const Node item = yaml::set(arena, old, "options", yaml::set(arena, old["options"], option, value));
    edit.set_root(yaml::with_items(arena, edit.root(), {&item, 1}));
    entry = Entry::of(entry.lead, edit.text(), context_.arena);
    note(fmt::format("patches[{}] gets the option `{}{}` to keep the build, since {}", position_in_file(position),
                     option, value.is_map() ? "" : ": " + std::string(value.text()), reason),
         "kustomize passed over this in silence; if it is a mistake, mend the patch and remove the option");
  }

  void tolerate_typos(const Diagnostic& error) {
    if (move_.tolerates_typos) return;
    move_.tolerates_typos = true;
    note(fmt::format("it gets `strict: false` to keep the build, since a likely typo{} would fail the plugin",
                     error.resource.kind.empty() ? "" : " in a patch of " + to_string(error.resource)),
         "`patchset -k` shows the typo; mend it, and remove that line");
  }

  void note(std::string message, std::string hint) {
    move_.notes.push_back({Severity::Warning,
                           Code::NotKept,
                           {.file = kustomize::display_path(file_)},
                           std::move(message),
                           std::move(hint)});
  }

  Move& move_;
  EntryList& list_;
  const std::string& file_;
  const MigrationContext& context_;
  Node tried_;  ///< This is the PatchSet as it was in the trial.
};

/// Gives the move the narrowest option for each error of its trial that has one, with a note that says so. It returns
/// whether it added any. The move's files must then be drawn up again.
bool add_keeping_options(Move& move, std::span<const Diagnostic> errors, const MigrationContext& context) {
  const std::size_t known = move.notes.size();
  for (const auto& [list, file] :
       {std::pair(&move.lists.early, &move.early_file), std::pair(&move.lists.late, &move.late_file)}) {
    if (file->empty()) continue;
    OptionWriter writer(move, *list, *file, context);
    for (const Diagnostic& error : errors) writer.answer(error);
  }
  return move.notes.size() > known;
}

using kustomize::Directory;
using kustomize::display_path;
using kustomize::Graph;

/// This is a kustomization whose build shows whether some moves are right.
struct CheckedBuild {
  const Directory* directory = nullptr;
  std::vector<Candidate*> parts{};  ///< These are the candidates in its tree, with bases first.
  const compile::CompiledTrial* tried = nullptr;
};

bool has_passed(const compile::CompiledTrial& tried) { return tried.difference.text.empty() && !tried.refusal; }

/// A Component has no build of its own.
Graph::Directories builds_with(const Candidate& candidate, const Graph& graph) {
  Graph::Directories users = graph.users_of(candidate.directory().path);
  std::erase_if(users, [](const Directory* user) { return user->is_component(); });
  return users;
}

std::vector<CheckedBuild> builds_to_check(std::span<Candidate> candidates, const Graph& graph) {
  std::multimap<std::size_t, Candidate*> by_height;
  for (Candidate& each : candidates) {
    if (!each.left) by_height.emplace(graph.reach_of(each.directory().path).size(), &each);
  }
  std::map<std::string, CheckedBuild> by_path;
  for (const auto& [height, candidate] : by_height) {
    for (const Directory* user : builds_with(*candidate, graph))
      by_path.try_emplace(user->path, CheckedBuild{user}).first->second.parts.push_back(candidate);
  }
  std::vector<CheckedBuild> builds;
  builds.reserve(by_path.size());
  for (auto& [path, build] : by_path) builds.push_back(std::move(build));
  return builds;
}

std::string with_own_place(const Diagnostic& fault) {
  return fault.where.line == 0 ? fault.message : fmt::format("{}: {}", to_string(fault.where), fault.message);
}

void leave_if_unprovable(Candidate& candidate, MoveProver& prover, const MigrationContext& context) {
  const auto leave_for = [&](const std::string& lead, const Diagnostic& fault) {
    candidate.leave(
        lead + with_own_place(fault),
        fault.hint.empty() ? "mend that, or give kustomize the flags that it needs after `--`" : fault.hint);
  };
  if (const Directory& own = candidate.directory(); !own.is_component()) {
    if (const auto& fault = prover.original(own.path).fault) return leave_for("", *fault);
  }
  bool has_build = false;
  for (const Directory* user : builds_with(candidate, context.checkouts.graph())) {
    const auto& fault = prover.original(user->path).fault;
    has_build = has_build || !fault;
    if (fault && context.covers(user->path))
      return leave_for(display_path(user->path) + " builds on it, and cannot be compared: ", *fault);
  }
  if (!has_build) {
    candidate.leave("no kustomization uses this Component, so there is no build to compare",
                    "also give the directory of one that does");
  }
}

const compile::CompiledTrial& try_first(std::size_t count, const CheckedBuild& build, const LibraryFiles& library,
                                        MoveProver& prover) {
  std::vector<const Move*> moves;
  for (const Candidate* each : std::span(build.parts).first(count)) moves.push_back(&each->move);
  return prover.try_moves(build.directory->path, moves, library);
}

/// Takes moves away, the topmost first, until the build is right. That leaves the culprit as the last of `parts`.
void narrow_to_culprit(CheckedBuild& build, const LibraryFiles& library, MoveProver& prover) {
  while (build.parts.size() > 1) {
    const compile::CompiledTrial& tried = try_first(build.parts.size() - 1, build, library, prover);
    if (has_passed(tried)) return;
    build.tried = &tried;
    build.parts.pop_back();
  }
}

/// A build that differs because its base differs tells nothing new.
std::vector<CheckedBuild> lowest_that_differ(std::vector<CheckedBuild> builds, const Graph& graph) {
  std::erase_if(builds, [](const CheckedBuild& each) { return has_passed(*each.tried); });
  std::set<std::string> paths;
  for (const CheckedBuild& each : builds) paths.insert(each.directory->path);
  const auto differs = [&](const std::string& path) { return paths.contains(path); };
  std::erase_if(builds, [&](const CheckedBuild& each) {
    return std::ranges::count_if(graph.reach_of(each.directory->path), differs) > 1;
  });
  return builds;
}

constexpr const char* kCannotBeCompiled = "its PatchSet could not be compiled: ";

void mend_or_leave(Candidate& candidate, const CheckedBuild& build, const MigrationContext& context) {
  if (const std::optional<Diagnostic>& refusal = build.tried->refusal)
    return candidate.leave(kCannotBeCompiled + with_own_place(*refusal), refusal->hint);
  const BuildDifference& difference = build.tried->difference;
  if (add_keeping_options(candidate.move, difference.errors, context)) return draw_up(candidate.move, context);
  const bool is_own = build.directory == &candidate.directory();
  candidate.leave(
      fmt::format("a PatchSet would not keep {}: {}",
                  is_own ? "its build" : "the build of " + display_path(build.directory->path), difference.text),
      "a patch may rely on something that patchset does otherwise than kustomize; see docs/reference/differences.md");
}

/// Tells whether two builds want the same files generated from a PatchSet.
bool agree_on(const std::string& source, const Changes& one, const Changes& other) {
  return std::ranges::all_of(
      std::array{kustomize::compiled_path(source), kustomize::created_path(source)}, [&](const std::string& path) {
        return one.contains(path) == other.contains(path) && (!one.contains(path) || one.at(path) == other.at(path));
      });
}

/// A library that is to be published from a repository of its own may well be ignored in this one.
void leave_if_private(Candidate& candidate, const std::set<std::string>& copied_files, const LibraryFiles& library,
                      const MigrationContext& context) {
  for (const std::string& file : copied_files) {
    if (candidate.move.files.contains(file) || (!library.directory.empty() && job::path_below(library.directory, file)))
      continue;
    if (const std::string reason = context.protected_files.reason_not_to_copy(file); !reason.empty()) {
      return candidate.leave(fmt::format("{}{} {}, and would be copied into a file that is committed",
                                         kCannotBeCompiled, display_path(file), reason),
                             "move its other patches by hand, and keep that one under `patches`");
    }
  }
}

/// Judges what no one build can: whether all agree on a compiled file, and what git says of the files that it copies.
/// It returns whether it left any candidate.
bool leave_uncompilable(std::span<const CheckedBuild> builds, const LibraryFiles& library,
                        const MigrationContext& context) {
  std::set<std::string> copied;
  for (const CheckedBuild& build : builds) {
    for (const auto& [source, files] : build.tried->copied_files) copied.insert(files.begin(), files.end());
  }
  context.protected_files.look_up(copied);
  std::map<const Candidate*, const CheckedBuild*> first_builds;
  for (const CheckedBuild& build : builds) {
    for (Candidate* part : build.parts) {
      const CheckedBuild& first = *first_builds.emplace(part, &build).first->second;
      for (const std::string& source : part->move.to_compile) {
        if (!agree_on(source, first.tried->changes, build.tried->changes)) {
          part->leave(fmt::format("{}{} and {} need different results of it", kCannotBeCompiled,
                                  display_path(first.directory->path), display_path(build.directory->path)),
                      "a Component needs no library to be shared, and may stay as it is");
        } else if (build.tried->copied_files.contains(source)) {
          leave_if_private(*part, build.tried->copied_files.at(source), library, context);
        }
      }
    }
  }
  return std::ranges::any_of(first_builds, [](const auto& each) { return each.first->left.has_value(); });
}

}  // namespace

const compile::CompiledTrial& MoveProver::try_moves(const std::string& directory, std::span<const Move* const> moves,
                                                    const LibraryFiles& library) {
  std::string key = directory;
  std::set<std::string> to_compile;
  for (const Move* move : moves) {
    to_compile.insert(move->to_compile.begin(), move->to_compile.end());
    for (const auto& [path, bytes] : move->files) key += fmt::format("\n{}\n{}", path, bytes.value_or(""));
    key += move->relies_on;
  }
  return trials_.get(key, [&] {
    Trial trial{changes_of(moves, context_.references), library.present};
    trial.changes.insert(library.changes.begin(), library.changes.end());
    if (!context_.settings.url.empty()) trial.directories_of_urls[context_.settings.url] = library.directory;
    if (to_compile.empty()) return compile::CompiledTrial{difference(directory, trial)};

    // With these in the copy, compiling sees a file that is in its way.
    for (const std::string& source : to_compile)
      trial.files.insert(trial.files.end(), {kustomize::compiled_path(source), kustomize::created_path(source)});
    compile::CompiledTrial tried = compile::compile_trial(*this, directory, trial, to_compile);
    if (!has_passed(tried)) return tried;
    for (const auto& [path, bytes] : tried.changes) trial.changes[path] = bytes;
    trial.is_as_deployed = true;
    if (const std::string text = difference(directory, trial).text; !text.empty()) {
      tried.refusal = {
          .message = fmt::format("plain kustomize would not build {} as before: {}", display_path(directory), text),
          .hint = "run `patchset compile --check`, in case another compiled file is out of date"};
    }
    return tried;
  });
}

std::map<std::string, std::set<std::string>> leavers_of(std::span<const Move* const> moves) {
  std::map<std::string, std::set<std::string>> leavers;
  for (const Move* move : moves) {
    for (const std::string& file : move->released_files()) leavers[file].insert(move->list_file->file->path);
  }
  return leavers;
}

Changes changes_of(std::span<const Move* const> moves, const FileReferences& references) {
  Changes changes;
  for (const Move* move : moves) changes.insert(move->files.begin(), move->files.end());
  for (const auto& [file, leavers] : leavers_of(moves)) {
    if (references.other_reader(file, leavers).empty()) changes[file] = std::nullopt;
  }
  return changes;
}

void Candidate::leave(std::string reason, std::string hint) {
  left = {Severity::Warning,
          Code::NotMigrated,
          {.file = display_path(move.list_file->file->path)},
          std::move(reason),
          std::move(hint)};
}

void leave_unprovable(std::span<Candidate> candidates, MoveProver& prover, const MigrationContext& context) {
  const std::vector<CheckedBuild> builds = builds_to_check(candidates, context.checkouts.graph());
  os::work_through(builds.size(), "building as it is", context.settings.progress,
                   [&](std::size_t i) { static_cast<void>(prover.original(builds[i].directory->path)); });
  for (Candidate& candidate : candidates) {
    if (!candidate.left) leave_if_unprovable(candidate, prover, context);
  }
}

void warn_of_uncompared(std::span<const Candidate> candidates, MoveProver& prover, const MigrationContext& context,
                        Diagnostics& diagnostics) {
  std::set<const Directory*> seen;
  for (const Candidate& candidate : candidates) {
    if (candidate.left) continue;
    for (const Directory* user : builds_with(candidate, context.checkouts.graph())) {
      const auto& fault = prover.original(user->path).fault;
      if (!fault || !seen.insert(user).second) continue;
      diagnostics.warn(Code::NotMigrated, {.file = display_path(user->file->path)},
                       fmt::format("it builds on {}, and was not compared: {}",
                                   display_path(candidate.directory().path), with_own_place(*fault)),
                       "compare its build yourself");
    }
  }
}

Changes prove_moves(std::span<Candidate> candidates, const LibraryFiles& library, MoveProver& prover,
                    const MigrationContext& context) {
  const Graph& graph = context.checkouts.graph();
  // Most moves are right, so all are tried at once. A later round builds only what has changed since.
  while (true) {
    std::vector<CheckedBuild> builds = builds_to_check(candidates, graph);
    // Only what lies outside the directories given can lack a build of its own by now.
    std::erase_if(builds,
                  [&](const CheckedBuild& each) { return prover.original(each.directory->path).fault.has_value(); });
    os::work_through(builds.size(), "comparing builds", context.settings.progress, [&](std::size_t i) {
      builds[i].tried = &try_first(builds[i].parts.size(), builds[i], library, prover);
    });
    if (std::ranges::all_of(builds, [](const CheckedBuild& each) { return has_passed(*each.tried); })) {
      if (leave_uncompilable(builds, library, context)) continue;
      Changes compiled;
      for (const CheckedBuild& each : builds) compiled.insert(each.tried->changes.begin(), each.tried->changes.end());
      return compiled;
    }
    builds = lowest_that_differ(std::move(builds), graph);

    os::work_through(builds.size(), "looking into builds that differ", context.settings.progress,
                     [&](std::size_t i) { narrow_to_culprit(builds[i], library, prover); });
    std::set<const Candidate*> handled;
    for (const CheckedBuild& each : builds) {
      if (handled.insert(each.parts.back()).second) mend_or_leave(*each.parts.back(), each, context);
    }
  }
}

}  // namespace patchset::commands::migrate

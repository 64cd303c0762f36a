#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include "patchset/commands/common/command.hpp"
#include "patchset/commands/impact/deployable.hpp"
#include "patchset/commands/report/messages.hpp"
#include "update.hpp"

namespace patchset::commands {
namespace update {
namespace {

struct UpdateFlags {
  std::vector<std::string> paths{};
  std::vector<std::string> repositories{};
  std::string to{};
  bool latest = false;
  bool force = false;
  bool check = false;
};

/// The edits point into these.
struct UpdateMemory {
  std::shared_ptr<const fleet::Checkouts> checkouts;
  std::unique_ptr<kustomize::Store> store;
};

/// Puts the places to search in `paths`. Where `-c` names them, the other arguments are repositories.
UpdateFlags with_paths(UpdateFlags flags, const Arguments& arguments) {
  if (!arguments.configs.empty()) {
    flags.repositories.insert(flags.repositories.end(), flags.paths.begin(), flags.paths.end());
    flags.paths = arguments.configs;
    return flags;
  }
  for (const std::string& path : flags.paths) {
    if (std::error_code unreadable; !std::filesystem::exists(path, unreadable) && !unreadable) {
      throw Error(Code::Usage, {.file = path}, "there is no such directory or file",
                  "to update only one repository, name it with --repository");
    }
  }
  if (flags.paths.empty()) flags.paths = {"."};
  return flags;
}

void add_update_messages(std::vector<Update>& updates, const Arguments& arguments, Diagnostics& diagnostics,
                         const UpdateFlags& flags) {
  std::vector<const Diagnostics*> messages;
  for (Update& each : updates) {
    job::apply_strict(arguments.job, each.consumer->patch_set, each.diagnostics);
    messages.push_back(&each.diagnostics);
  }
  add_messages_of_many(messages, arguments.job.verbose, diagnostics);
  if (arguments.job.strict) diagnostics.promote_warnings();
  const bool has_moves = std::ranges::any_of(updates, [](const Update& each) { return !each.moves.empty(); });
  if (has_moves || diagnostics.failed() || !flags.repositories.empty()) return;
  diagnostics.info(Code::NoEffect, {.file = flags.paths.size() == 1 ? flags.paths.front() : ""},
                   "there are no repositories to pin",
                   "only those under `repositories` with a `url` have pins; a git URL in `path` has none");
}

void run_update(const Request& request, Response& response, const UpdateFlags& given) {
  const UpdateFlags flags = with_paths(given, request.arguments);
  response.files_in_use = files_named_by(request.arguments.job);
  const Arguments& arguments = request.arguments;
  Diagnostics& diagnostics = response.diagnostics;
  const kustomize::BuildSettings settings = impact::settings_for_checkouts(arguments, "update");
  const auto checkouts = std::make_shared<const fleet::Checkouts>(fleet::find_consumers(
      flags.paths, arguments.job, os::show_progress, diagnostics, fleet::KustomizationSearch::InWholeCheckouts));
  response.memory = checkouts;
  for (const fleet::Consumer& each : checkouts->consumers) response.files_in_use.paths.push_back(each.path);
  if (diagnostics.failed() && checkouts->consumers.empty()) return;

  const UpdateRequest wanted{flags.repositories, flags.to, flags.latest, flags.check};
  std::vector<Update> updates = plan_updates(*checkouts, wanted, request.sources, os::show_progress);
  leave_those_that_would_break(updates, *checkouts, settings, request.sources, flags.force);
  Writes writes = writes_of(updates, settings, request.sources, flags.force, diagnostics);
  response.memory = std::make_shared<const UpdateMemory>(UpdateMemory{checkouts, std::move(writes.store)});
  response.fails = std::ranges::any_of(updates, &Update::is_left);
  if (!flags.check) response.edits = std::move(writes.edits);
  add_update_messages(updates, arguments, diagnostics, flags);
  response.differs = flags.check && std::ranges::any_of(updates, &Update::changes_file);

  UpdateReport report{.is_latest = flags.latest, .in_full = arguments.job.verbose, .paint = request.palette};
  if (diagnostics.failed()) report.outcome = UpdateReport::Outcome::Failed;
  if (flags.check) report.outcome = UpdateReport::Outcome::Checked;
  const bool is_one_file =
      flags.paths.size() == 1 && updates.size() == 1 && updates.front().consumer->path == flags.paths.front();
  if (!is_one_file) {
    response.output = report.of_many(updates);
  } else if (!diagnostics.failed()) {
    response.output = report.of_one(updates.front());
  }
}

}  // namespace

}  // namespace update

Command update_command() {
  const auto flags = std::make_shared<update::UpdateFlags>();
  return {.name = "update",
          .help = "Pin each repository to the commit that its ref names now",
          .flags =
              {{"directory", &flags->paths,
                "Where to look, or a PatchSet's file (default: .); with -c, these name repositories", "DIR"},
               {"--repository", &flags->repositories, "Only this repository, by its name or URL", "NAME"},
               {"--to", &flags->to, "Set the ref to this first", "REF", {}, "give a branch, a tag or a full commit id"},
               {"--latest", &flags->latest, "Set it to the highest tag of the same major version"},
               {"--force", &flags->force, "Move a consumer even if the new version breaks it"},
               {"--check", &flags->check, "Write nothing; exit 1 if a pin would move"}},
          .operand = Operand::ArgumentsOrPatchSet,
          .takes_many_configs = true,
          .writes_pins = true,
          .runs_kustomize = true,
          .resolves_refs = true,
          .run = with_flags(flags, update::run_update)};
}

}  // namespace patchset::commands

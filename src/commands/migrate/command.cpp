#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "migration.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/diag/redact.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/common/edit_diff.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/report/values.hpp"
#include "patchset/core/source/revision.hpp"

namespace patchset::commands::migrate {
namespace {

constexpr const char* kNothingToShare = "No fragment would make these kustomizations shorter.\n";

std::string what_to_install(const Settings& settings) {
  switch (settings.route) {
    case Route::Plugin: return "install the plugin once:\n  patchset install-plugin\n";
    case Route::Exec: return "put `patchset` on PATH.\n";
    case Route::Container:
    case Route::Compiled: break;
  }
  return fmt::format("have Docker and the image {}.\n", kImage);
}

std::string plain_build_command(const Migration& migration, const Settings& settings) {
  std::vector<std::string> words = kustomize::build_command();
  if (settings.route == Route::Exec) words = {"kustomize", "build", "--enable-exec"};
  words.insert(words.begin() + 2, "--enable-alpha-plugins");
  if (settings.route == Route::Container && !settings.url.empty()) words.emplace_back("--network");
  if (migration.example_needs_helm) words.emplace_back("--enable-helm");
  for (const std::string& argument : settings.build.arguments) words.push_back(shell_word(argument));
  words.push_back(shell_word(relative_name(migration.example)));
  return printable(fmt::format("{}", fmt::join(words, " ")));
}

std::string next_steps(const Migration& migration, const Settings& settings) {
  std::string text;
  if (!settings.url.empty()) {
    text = printable(fmt::format("Publish {} as the top of {}{}, then pin it with `patchset update`.", settings.library,
                                 settings.url, settings.ref.empty() ? "" : " at " + settings.ref)) +
           "\n";
  } else if (std::ranges::any_of(migration.fragments,
                                 [](const UsedFragment& each) { return each.stages.size() > 1; })) {
    text =
        "An edit to a fragment reaches all its stages in one commit. To promote in steps,\n"
        "undo this and add --url and --ref, or delete that fragment from a --plan.\n\n";
  }
  if (migration.example.empty()) {
    return text +
           "The PatchSets are compiled, so every build works as before, with no plugin.\n"
           "After you edit one, or a file that it reads, run:\n  patchset compile\n";
  }
  return text + fmt::format(
                    "Wherever these are built, as in CI and Argo CD, {}Then build with:\n  {}\n"
                    "Where no plugin may run, `patchset compile` does without one.\n",
                    what_to_install(settings), plain_build_command(migration, settings));
}

std::string fragments_as_text(const Migration& migration, const os::Palette& paint) {
  if (migration.fragments.empty()) return "";
  std::vector<Row> rows;
  for (const UsedFragment& each : migration.fragments) {
    rows.push_back({{each.is_new ? "new" : "known", os::Colour::Green},
                    {each.name},
                    {number_of(each.users, "user")},
                    {fmt::format("saves {} lines", each.saves)}});
    if (!each.stages.empty()) rows.back().push_back({fmt::format("in {}", fmt::join(each.stages, ", "))});
  }
  return in_columns(rows, "", paint) + "\n";
}

/// Says what was moved and left, and then what to install and how to build.
std::string migration_as_text(const Migration& migration, const Settings& settings, const os::Palette& paint) {
  if (migration.outcomes.empty())
    return settings.library.empty() ? "No kustomization has patches to move.\n" : kNothingToShare;
  std::string text;
  for (const Outcome& each : migration.outcomes) {
    const std::string path = printable(relative_name(each.path));
    text += each.is_moved ? fmt::format("{}  {}  {}\n", paint(os::Colour::Green, "moved"), path,
                                        paint(os::Colour::Dim, printable(each.reason)))
                          : fmt::format("{}   {}\n", paint(os::Colour::Yellow, "left"), path);
  }
  const std::size_t moved = std::ranges::count_if(migration.outcomes, &Outcome::is_moved);
  text += fmt::format("\n{}{} moved, {} left.", fragments_as_text(migration, paint), moved,
                      migration.outcomes.size() - moved);
  if (migration.edits.empty()) return text + " No file was changed.\n";
  return text + " Every build is the same as before, byte for byte.\n\n" + next_steps(migration, settings);
}

std::string migration_as_json(const Migration& migration) {
  using Json = nlohmann::ordered_json;
  Json rows = Json::array();
  for (const Outcome& each : migration.outcomes) {
    rows.push_back({{"path", relative_name(each.path)},
                    {"result", each.is_moved ? "moved" : "left"},
                    {"reason", each.is_moved ? "" : each.reason}});
  }
  Json report = {{"kustomizations", rows}};
  for (const UsedFragment& each : migration.fragments)
    report["fragments"].push_back(
        {{"name", each.name}, {"new", each.is_new}, {"users", each.users}, {"saves", each.saves}});
  return json_text(report);
}

struct MigrateFlags {
  std::vector<std::string> directories{};
  std::string via{};  ///< This is empty unless `--via` is given.
  bool check = false;
  std::string library{};
  std::string url{};
  std::string ref{};
  std::string plan{};
  std::string from_plan{};
  std::string output = "text";
};

struct MigrationAndStore {
  kustomize::Store store;
  Migration migration;
};

void check_library_flags(const MigrateFlags& flags) {
  if (flags.library.empty() && !(flags.url.empty() && flags.ref.empty()))
    throw Error(Code::Usage, {}, "--url and --ref say where a library will be", "name its directory with --share");
  if (flags.library.empty() && !(flags.plan.empty() && flags.from_plan.empty()))
    throw Error(Code::Usage, {}, "a plan is for a library", "name its directory with --share");
  if (!flags.plan.empty() && (flags.check || !flags.from_plan.empty()))
    throw Error(Code::Usage, {}, "--plan goes with neither --check nor --from-plan",
                "write the plan, edit it, and then give it to --from-plan");
  if (flags.url.empty() && !flags.ref.empty())
    throw Error(Code::Usage, {}, "--ref needs --url", "without either, consumers read the library's directory");
  if (!flags.library.empty() && flags.url.empty() && flags.via == "container")
    throw Error(Code::Usage, {}, "a container cannot see the library's directory", "give --url, or another --via");
  if (flags.url.empty()) return;
  static_cast<void>(source::check_revision({.url = flags.url, .ref = flags.ref}));
  if (redact_urls(flags.url) != flags.url) {
    throw Error(Code::InvalidUrl, {}, "the --url holds credentials, and would be written into every consumer",
                "leave them to git's credential helper");
  }
}

Settings migration_settings(const Arguments& arguments, const MigrateFlags& flags) {
  check_library_flags(flags);
  return {.directories = flags.directories,
          .route = flags.via == "exec"        ? Route::Exec
                   : flags.via == "container" ? Route::Container
                   : flags.via == "compiled"  ? Route::Compiled
                                              : Route::Plugin,
          .is_route_chosen = !flags.via.empty(),
          .library = flags.library,
          .url = flags.url,
          .ref = flags.ref,
          .plan_to_follow = flags.from_plan,
          .excludes = arguments.job.input.excludes,
          .build = build_settings(arguments),
          .progress = os::show_progress};
}

/// A plan that is there may hold the user's names, so only one that says the same is no obstacle.
std::vector<job::FileEdit> edits_for_plan(const std::string& path, const std::string& plan) {
  if (!os::is_on_disk(path)) return {job::edit_of(path, nullptr, plan)};
  if (os::read_file(path, kMaxInputBytes) == plan) return {};
  throw Error(Code::AlreadyExists, {.file = path}, "this is there already, and differs from the new plan",
              "carry it out with --from-plan, delete it, or give --plan another name");
}

std::string plan_as_text(const Migration& migration, const std::string& path, const os::Palette& paint) {
  if (migration.fragments.empty()) return kNothingToShare;
  return fragments_as_text(migration, paint) +
         printable(fmt::format("Only {0} was written. Rename and delete there, and then run this with --from-plan {0}.",
                               shell_word(path))) +
         "\n";
}

void run_migrate(const Request& request, Response& response, const MigrateFlags& flags) {
  const Arguments& arguments = request.arguments;
  const auto made = std::make_shared<MigrationAndStore>();
  response.memory = made;
  const Settings settings = migration_settings(arguments, flags);
  Migration& migration = made->migration = migrate(settings, made->store, request.sources, response.diagnostics);
  if (arguments.job.strict) response.diagnostics.promote_warnings();
  if (response.diagnostics.failed()) return;
  if (!flags.plan.empty()) migration.edits = edits_for_plan(flags.plan, migration.plan);
  for (const job::FileEdit& edit : migration.edits) response.files_in_use.paths.push_back(edit.file.real_path);
  if (!flags.check) response.edits = migration.edits;
  response.differs =
      !std::ranges::all_of(migration.outcomes, &Outcome::is_moved) || (flags.check && !migration.edits.empty());
  response.output = flags.output == "json" ? migration_as_json(migration)
                    : !flags.plan.empty()  ? plan_as_text(migration, flags.plan, request.palette)
                    : flags.check          ? diff_of_edits(migration.edits, request.palette)
                                           : migration_as_text(migration, settings, request.palette);
}

}  // namespace

}  // namespace patchset::commands::migrate

namespace patchset::commands {

Command migrate_command() {
  const auto flags = std::make_shared<migrate::MigrateFlags>();
  return {.name = "migrate",
          .help = "Move kustomizations' patches into PatchSets, where every build stays the same",
          .flags = {checkouts_flag(flags->directories),
                    {"--via",
                     &flags->via,
                     "Declare each as a plugin (default), exec or container, or have it compiled",
                     "ROUTE",
                     {"plugin", "exec", "container", "compiled"}},
                    {"--check", &flags->check, "Write nothing, and print the diff"},
                    {"--share", &flags->library, "Lift repeated patches into this library", "LIBRARY"},
                    {"--url", &flags->url, "Where consumers will fetch that library from", "URL"},
                    {"--ref", &flags->ref, "The version of it that they will use", "REF"},
                    {"--plan", &flags->plan, "Write only the proposed fragments, into this file", "FILE"},
                    {"--from-plan", &flags->from_plan, "Carry out what is left in such a file", "FILE"},
                    text_or_json_flag(flags->output)},
          .operand = Operand::Arguments,
          .takes_excludes = true,
          .runs_kustomize = true,
          .run = with_flags(flags, migrate::run_migrate)};
}

}  // namespace patchset::commands

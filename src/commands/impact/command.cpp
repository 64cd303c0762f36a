#include <algorithm>
#include <string>
#include <vector>

#include "patchset/commands/common/command.hpp"
#include "patchset/commands/report/messages.hpp"
#include "report.hpp"
#include "since_commit.hpp"

namespace patchset::commands {
namespace impact {
namespace {

struct ImpactFlags {
  std::vector<std::string> directories{};
  std::string base{};
  std::string output = "text";
};

void check_impact_flags(const ImpactFlags& flags, const job::Job& job) {
  if (flags.base.empty() && job.overrides.empty()) {
    throw Error(Code::Usage, {}, "impact needs --override or --base",
                "name a library's version, as in `patchset impact checkouts --override platform=v2.0.0`, or a commit "
                "to compare your files with, as in `patchset impact --base main`");
  }
  if (!flags.base.empty() && !job.overrides.empty()) {
    throw Error(Code::Usage, {}, "impact takes --override or --base, but not both",
                "leave out one of the two; PATCHSET_OVERRIDE counts as well");
  }
}

/// The files of a pull request can be annotated with what it breaks, and with its new warnings.
void repeat_messages(const Impact& found, Response& response) {
  std::vector<Diagnostics> each_own(found.verdicts.size());
  std::vector<const Diagnostics*> all;
  for (const Verdict& verdict : found.verdicts) {
    Diagnostics& own = each_own[all.size()];
    all.push_back(&own);
    if (verdict.status == Status::Broken || verdict.status == Status::NotCompared) continue;
    for (const Diagnostic& each : verdict.messages) own.add(each);
  }
  add_messages_of_many(all, true, response.reported);
}

void run_impact(const Request& request, Response& response, const ImpactFlags& flags) {
  const Arguments& arguments = request.arguments;
  check_impact_flags(flags, arguments.job);
  const kustomize::BuildSettings settings = settings_for_checkouts(arguments, "impact");
  const std::vector<std::string>& directories = flags.directories;
  response.files_in_use.paths = directories;

  const Impact found =
      flags.base.empty()
          ? assess(directories, settings, request.sources, os::show_progress, response.diagnostics)
          : assess_edits(directories, flags.base, settings, request.sources, os::show_progress, response.diagnostics);
  if (found.upgrades.empty() && found.base.empty()) return;
  if (!found.base.empty()) repeat_messages(found, response);
  const auto has = [&](Status status) {
    return std::ranges::find(found.verdicts, status, &Verdict::status) != found.verdicts.end();
  };
  response.differs = has(Status::Changed) || has(Status::Added) || has(Status::Removed);
  response.fails = has(Status::Breaks) || has(Status::NotCompared);
  const bool in_full = arguments.job.verbose;
  response.output = flags.output == "json"       ? impact_json(found)
                    : flags.output == "markdown" ? impact_markdown(found, in_full)
                                                 : impact_text(found, in_full, request.palette);
}

}  // namespace

}  // namespace impact

Command impact_command() {
  const auto flags = std::make_shared<impact::ImpactFlags>();
  return {.name = "impact",
          .help = "Print what the version of --override, or the edits since --base, do to every consumer",
          .flags = {checkouts_flag(flags->directories),
                    {"--base",
                     &flags->base,
                     "Compare the working tree with this commit",
                     "REF",
                     {},
                     "name a branch, a tag or a commit"},
                    any_format_flag(flags->output)},
          .operand = Operand::Arguments,
          .takes_excludes = true,
          .runs_kustomize = true,
          .run = with_flags(flags, impact::run_impact)};
}

}  // namespace patchset::commands

#include "patchset/commands/common/command.hpp"
#include "patchset/commands/report/messages.hpp"
#include "status.hpp"

namespace patchset::commands {
namespace status {
namespace {

struct StatusFlags {
  std::vector<std::string> directories{};
  std::string output = "text";
};

void run_status(const Request& request, Response& response, const StatusFlags& flags) {
  const Arguments& arguments = request.arguments;
  Diagnostics& diagnostics = response.diagnostics;
  const fleet::Checkouts checkouts =
      fleet::find_consumers(flags.directories, arguments.job, os::show_progress, diagnostics);
  if (checkouts.consumers.empty() && !diagnostics.failed())
    diagnostics.info(Code::NoEffect, {}, "there are no PatchSets there");

  const std::vector<Status> statuses = statuses_of(checkouts, request.sources, os::show_progress);
  std::vector<const Diagnostics*> messages;
  for (const Status& each : statuses) {
    messages.push_back(&each.diagnostics);
    response.files_in_use.paths.push_back(each.consumer->path);
  }
  add_messages_of_many(messages, arguments.job.verbose, diagnostics);
  response.output = flags.output == "json" ? statuses_as_json(statuses) : statuses_as_text(statuses, request.palette);
}

}  // namespace

}  // namespace status

Command status_command() {
  const auto flags = std::make_shared<status::StatusFlags>();
  return {.name = "status",
          .help = "Print which version and fragments each PatchSet uses",
          .flags = {checkouts_flag(flags->directories), text_or_json_flag(flags->output)},
          .operand = Operand::Arguments,
          .resolves_refs = true,
          .run = with_flags(flags, status::run_status)};
}

}  // namespace patchset::commands

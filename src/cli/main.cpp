#include "patchset/cli/main.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>

#include "command_line.hpp"
#include "patchset/base/os/tuning.hpp"
#include "patchset/project/kustomize/relay.hpp"

namespace patchset::cli {
namespace {

/// A file that we open must not become a standard stream that the caller has closed.
void occupy_standard_streams() {
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// Fails a command that has met no repository of an override's name.
void check_overrides_were_used(const job::Job& job, Response& response) {
  if (job.repositories_met == nullptr || response.status() == kFailed) return;
  if (!response.diagnostics.attempt([&] { job.repositories_met->check(engine::parse_overrides(job.overrides)); }))
    response.output = "";
}

Response run_command(const Command& command, Arguments arguments) {
  source::RemoteSettings remote = arguments.remote;
  remote.frozen = remote.frozen && !command.resolves_refs;
  remote.progress = os::show_progress;
  source::Sources sources(std::move(remote));

  job::Job& job = arguments.job;
  const bool passes_over_overrides = command.writes_pins && !job.overrides.empty();
  if (passes_over_overrides) job.overrides.clear();
  if (!job.overrides.empty()) job.repositories_met = std::make_shared<engine::RepositoriesMet>();

  Response response;
  response.diagnostics.attempt([&] { command.run({arguments, sources, os::Palette::of(STDOUT_FILENO)}, response); });
  os::show_progress("");
  if (job.strict) response.diagnostics.promote_warnings();
  check_overrides_were_used(job, response);
  if (passes_over_overrides) {
    response.diagnostics.add(
        {.severity = Severity::Warning,
         .code = Code::Overridden,
         .message = command.name + " pins the refs that the files name, and passes over the override",
         .hint = "to move to another version, give it with --to",
         .advisory = true});
  }
  return response;
}

void print_output(const Output& output) {
  if (const auto* rendered = std::get_if<std::unique_ptr<yaml::Rendered>>(&output))
    return os::print((*rendered)->pieces());
  os::print(std::get<std::string>(output));
}

/// Writes the files, then the output, then the messages, to which a failure on the way is added.
void deliver(Response& response, const std::string& log_file, MessageFormat format) {
  Diagnostics& diagnostics = response.diagnostics;
  os::Descriptor log;
  diagnostics.attempt([&] {
    if (!log_file.empty()) log = open_log_file(log_file, response.files_in_use);
    if (!diagnostics.failed()) job::write_files(response.edits, diagnostics);
    print_output(response.output);
  });
  if (format != MessageFormat::Text) os::print_error(format_messages(response.reported.all(), format, {}));
  os::print_error(format_messages(diagnostics.all(), format, os::Palette::of(STDERR_FILENO)));
  if (log && !log.write(format_messages(diagnostics.all(), format, {}))) {
    const Diagnostic fault{
        Severity::Warning, Code::CannotWrite, {}, "cannot write the log file: " + os::describe_errno(errno)};
    os::print_error(format_messages({&fault, 1}, format, {}));
  }
}

[[noreturn]] void run_program(std::span<const char* const> words) {
  if (const std::optional<int> status = kustomize::act_as_relay(words)) std::exit(*status);
  CommandLine given;
  Diagnostics usage_errors;
  usage_errors.attempt([&] { given = parse_command_line(words); });
  if (!given.usage.empty()) {
    os::print_error(given.usage);
    std::exit(kFailed);
  }
  Response response = given.command ? run_command(*given.command, given.arguments)
                                    : Response{.diagnostics = usage_errors, .output = given.answer};
  deliver(response, given.arguments.log_file, message_format(words));
  // Returning would free a large run piece by piece just before the process ends, which only takes time.
  std::exit(response.status());
}

}  // namespace

void main(int argc, const char* const* argv) noexcept {
  // A closed pipe or a file size limit must come back as an error from `write`, to be reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  occupy_standard_streams();
  os::tune_heap();
  try {
    run_program({argv, static_cast<std::size_t>(argc)});
  } catch (const std::bad_alloc&) {
    os::print_error(
        "patchset: error: out of memory\n  hint: allow about six times the size of the input, or patch less at a "
        "time\n");
  } catch (const std::exception& fault) {
    os::print_error("patchset: error: internal error: ");
    os::print_error(fault.what());
    os::print_error("\n  hint: please report this\n");
  }
  std::exit(kFailed);
}

}  // namespace patchset::cli

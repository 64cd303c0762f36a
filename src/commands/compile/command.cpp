#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "patchset/base/diag/fold.hpp"
#include "patchset/base/text/unicode.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/common/edit_diff.hpp"
#include "patchset/commands/common/runs.hpp"
#include "patchset/commands/report/messages.hpp"
#include "patchset/commands/report/values.hpp"
#include "patchset/project/compile/compile.hpp"
#include "patchset/project/fleet/exclusions.hpp"
#include "patchset/project/kustomize/compiled.hpp"

namespace patchset::commands {
namespace {

using compile::Compilation;
using CompileResult = compile::Outcome::Result;

struct CompileFlags {
  std::vector<std::string> directories{};
  bool check = false;
  bool eject = false;
  std::string output = "text";
};

std::string compilation_as_json(const Compilation& compilation) {
  using Json = nlohmann::ordered_json;
  Json rows = Json::array();
  for (const compile::Outcome& each : compilation.outcomes) {
    rows.push_back({{"path", relative_name(each.path)},
                    {"result", each.is_left()                           ? "left"
                               : each.result == CompileResult::Compiled ? "compiled"
                                                                        : "unchanged"},
                    {"reason", each.is_left() ? message_with_resource(each.reason) : ""}});
  }
  return json_text({{"patchSets", rows}});
}

/// Names what was compiled or left, and counts the rest.
std::string compilation_as_text(const Compilation& compilation, bool ejects, const os::Palette& paint) {
  if (compilation.outcomes.empty()) return "No kustomization runs a PatchSet.\n";
  const std::string done = ejects ? "ejected" : "compiled";
  std::string text;
  std::ptrdiff_t orphans = 0;
  for (const compile::Outcome& each : compilation.outcomes) {
    if (each.result == CompileResult::Unchanged) continue;
    const std::string generated = kustomize::compiled_path(each.path);
    const auto change = compilation.changes.find(generated);
    if (std::error_code gone;
        change != compilation.changes.end() && !change->second && !std::filesystem::exists(each.path, gone)) {
      ++orphans;
      text +=
          fmt::format("{:{}}  {}, whose source is gone\n", "removed", done.size(), printable(relative_name(generated)));
      continue;
    }
    text += each.is_left() ? paint(os::Colour::Yellow, fmt::format("{:{}}", "left", done.size()))
                           : paint(os::Colour::Green, done);
    text += "  " + printable(relative_name(each.path)) + "\n";
  }
  const auto count = [&](CompileResult result) {
    return std::ranges::count(compilation.outcomes, result, &compile::Outcome::result);
  };
  text += fmt::format("{}{} {}, {}{} left.", text.empty() ? "" : "\n", count(CompileResult::Compiled) - orphans, done,
                      ejects ? "" : fmt::format("{} unchanged, ", count(CompileResult::Unchanged)),
                      count(CompileResult::Left));
  if (compilation.changes.empty()) return text + " No file was changed.\n";
  if (compilation.builds == 0) return text + "\n";
  return text + fmt::format(" Plain kustomize gives the same bytes in {}.\n", number_of(compilation.builds, "build"));
}

/// A build's warnings are shown too, since plain kustomize will never give them.
void add_compile_messages(const Compilation& compilation, const CompileFlags& flags, const Arguments& arguments,
                          Diagnostics& diagnostics) {
  std::vector<Diagnostics> each_own(compilation.outcomes.size());
  std::vector<const Diagnostics*> messages;
  for (const compile::Outcome& outcome : compilation.outcomes) {
    Diagnostics& own = each_own[messages.size()];
    messages.push_back(&own);
    for (const Diagnostic& each : outcome.diagnostics.all()) {
      if (each.severity != Severity::Info || arguments.job.verbose) own.add(each);
    }
    if (outcome.is_left()) {
      Diagnostic reason = outcome.reason;
      reason.severity = outcome.result == CompileResult::Broken ? Severity::Error : Severity::Warning;
      reason.message = fmt::format("not {}: {}", flags.eject ? "ejected" : "compiled", reason.message);
      own.add(std::move(reason));
    } else if (flags.check && outcome.result == CompileResult::Compiled) {
      own.add({.severity = Severity::Warning,
               .code = Code::OutOfDate,
               .where = {.file = kustomize::display_path(outcome.path)},
               .message = flags.eject ? "this would be ejected" : "what was compiled from this is out of date",
               .hint = flags.eject ? "" : "run `patchset compile`",
               .advisory = true});
    }
  }
  add_messages_of_many(messages, arguments.job.verbose, diagnostics);
}

void run_compile(const Request& request, Response& response, const CompileFlags& flags) {
  const Arguments& arguments = request.arguments;
  if (!arguments.job.overrides.empty()) {
    throw Error(Code::Usage, {}, "compile writes what the pins give, so it takes no override",
                "try another version with `patchset -k`, or move to it with `patchset update --to`");
  }
  // No core is idle, so Go's garbage collector would take time from the builds.
  setenv("GOGC", "400", 0);
  const auto store = std::make_shared<kustomize::Store>();
  response.memory = store;
  const std::vector<std::string>& directories = flags.directories;
  const rewrite::Checkouts checkouts(directories, *store);
  fleet::Exclusions exclusions(arguments.job.input.excludes, directories);
  const compile::Request wanted{.goal = flags.eject   ? compile::Goal::Eject
                                        : flags.check ? compile::Goal::Check
                                                      : compile::Goal::Compile,
                                .build = build_settings(arguments),
                                .is_excluded = [&](const std::string& path) { return exclusions.cover(path); },
                                .progress = os::show_progress};
  const Compilation compilation = compile::compile(checkouts, wanted, *store, request.sources, response.diagnostics);
  exclusions.note_unused("kustomization", response.diagnostics);
  add_compile_messages(compilation, flags, arguments, response.diagnostics);
  if (arguments.job.strict) response.diagnostics.promote_warnings();
  if (response.diagnostics.failed()) return;

  const std::vector<job::FileEdit> edits = rewrite::edits_of(compilation.changes, *store);
  for (const job::FileEdit& edit : edits) response.files_in_use.paths.push_back(edit.file.real_path);
  if (!flags.check) response.edits = edits;
  response.differs =
      std::ranges::any_of(compilation.outcomes, &compile::Outcome::is_left) || (flags.check && !edits.empty());
  response.output = flags.output == "json" ? compilation_as_json(compilation)
                    : flags.check          ? diff_of_edits(edits, request.palette)
                                           : compilation_as_text(compilation, flags.eject, request.palette);
}

}  // namespace

Command compile_command() {
  const auto flags = std::make_shared<CompileFlags>();
  return {.name = "compile",
          .help = "Replace PatchSets with kustomize's own transformers, so that builds need no plugin",
          .flags = {checkouts_flag(flags->directories),
                    {"--check", &flags->check, "Write nothing; exit 1 if a compiled file is out of date"},
                    {"--eject", &flags->eject, "Write plain patches, and remove the PatchSets"},
                    text_or_json_flag(flags->output)},
          .operand = Operand::Arguments,
          .takes_excludes = true,
          .runs_kustomize = true,
          .run = with_flags(flags, run_compile)};
}

}  // namespace patchset::commands

// Checks a library's fragments, and runs its tests.
#include <fmt/format.h>

#include <algorithm>

#include "patchset/base/text/unicode.hpp"
#include "patchset/commands/common/command.hpp"
#include "patchset/commands/report/columns.hpp"
#include "patchset/commands/report/messages.hpp"
#include "patchset/commands/report/unified_diff.hpp"
#include "patchset/project/library/cases.hpp"
#include "patchset/project/library/check.hpp"

namespace patchset::commands {
namespace {

struct TestFlags {
  std::string library{};
  bool updates_expected = false;
};

using library::Case;

std::string mismatch_as_diff(const library::Mismatch& mismatch, const os::Palette& paint) {
  return paint(os::Colour::Bold, "--- " + printable(mismatch.file)) + "\n" + paint(os::Colour::Bold, "+++ the result") +
         "\n" +
         unified_hunks({mismatch.expected.text, mismatch.expected.secrets},
                       {mismatch.actual.text, mismatch.actual.secrets}, {}, paint);
}

std::string case_as_text(const Case& outcome, const os::Palette& paint) {
  const std::string name = printable("tests/" + outcome.name);
  std::string text = fmt::format("{}    {}\n", paint(os::Colour::Green, "ok"), name);
  if (outcome.edit)
    text = fmt::format("{} {}\n", paint(os::Colour::Yellow, "wrote"), printable(outcome.edit->file.name()));
  if (!outcome.failure.empty())
    text = fmt::format("{}  {}: {}\n", paint(os::Colour::Red, "FAIL"), name, outcome.failure);
  if (outcome.mismatch) text += mismatch_as_diff(*outcome.mismatch, paint);
  return text + format_messages(outcome.messages.all(), MessageFormat::Text, paint);
}

std::string untested_as_text(const engine::FragmentLibrary& fragments, const std::vector<Case>& cases) {
  library::Names asked;
  for (const Case& each : cases) asked.insert(each.fragments.begin(), each.fragments.end());
  const library::Names used = library::with_all_they_use(std::move(asked), fragments);
  std::vector<std::string_view> names = fragments.names();
  std::erase_if(names, [&](std::string_view name) { return used.contains(name); });
  return names.empty() ? "" : wrapped("no test uses: ", fmt::to_string(fmt::join(names, ", ")));
}

std::string unchecked_as_text(const library::Checked& checked) {
  std::string text;
  for (const auto& [kind, names] : checked.unchecked)
    text += wrapped(printable(fmt::format("no schema for {}, so not checked: ", kind)),
                    fmt::to_string(fmt::join(names, ", ")));
  return text;
}

void run_test(const Request& request, Response& response, const TestFlags& flags) {
  const Arguments& arguments = request.arguments;
  Diagnostics& diagnostics = response.diagnostics;
  const library::Library library = library::load_library(flags.library, arguments.job, request.sources);
  const engine::Plan& plan = *library.plan;
  // A warning is a finding, with the exit status of a failed test, and `--strict` is only for the tests' own runs.
  const auto add_findings = [&](std::span<const Diagnostic> found) {
    for (Diagnostic each : found) {
      each.advisory = true;
      diagnostics.add(std::move(each));
    }
  };
  add_findings(plan.diagnostics.all());
  if (diagnostics.failed()) return;

  const library::Checked checked = library::check_fragments(plan, request.sources);
  add_findings(checked.findings);
  const auto findings =
      static_cast<std::size_t>(std::ranges::count(diagnostics.all(), Severity::Warning, &Diagnostic::severity));
  const auto cases = std::make_shared<const std::vector<Case>>(
      library::run_cases(library, {.updates = flags.updates_expected, .strict = arguments.job.strict}));

  std::string text;
  std::size_t failures = 0;
  for (const Case& each : *cases) {
    text += case_as_text(each, request.palette);
    if (!each.failure.empty()) ++failures;
    if (each.edit) response.edits.push_back(*each.edit);
  }
  response.differs = findings + failures > 0;
  const std::string summary = fmt::format("{}: {}, {}; {}, {} failed", printable(plan.patch_set.name),
                                          number_of(plan.fragments.all().size(), "fragment"),
                                          number_of(findings, "finding"), number_of(cases->size(), "test"), failures);
  response.output = text + (text.empty() ? "" : "\n") + unchecked_as_text(checked) +
                    untested_as_text(plan.fragments, *cases) +
                    request.palette(response.differs ? os::Colour::Red : os::Colour::Green, summary) + "\n";
  response.memory = cases;
}

}  // namespace

Command test_command() {
  const auto flags = std::make_shared<TestFlags>();
  return {
      .name = "test",
      .help = "Check a library's fragments, and run its tests",
      .flags = {{"library", &flags->library, "The directory that has its library.yaml", "LIBRARY", {}, nullptr, "."},
                {"--update", &flags->updates_expected, "Write each test's expected result"}},
      .operand = Operand::Arguments,
      .run = with_flags(flags, run_test)};
}

}  // namespace patchset::commands

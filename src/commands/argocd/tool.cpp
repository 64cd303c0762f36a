#include "renderers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"

namespace patchset::commands::argocd {
namespace {

/// Gives a program's complaint on one line, without the warnings before the error and the advice on flags after it.
std::string complaint_in(const os::Exit& exit) {
  std::vector<std::string_view> lines = os::output_lines(exit.errors);
  const auto error = std::ranges::find_if(lines, [](std::string_view line) { return line.starts_with("Error: "); });
  if (error != lines.end()) {
    error->remove_prefix(error->find(' ') + 1);
    lines.erase(lines.begin(), error);
  }
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("Use --debug flag"); });
  for (std::string_view& line : lines) line.remove_prefix(line.find_first_not_of(" \t"));
  return lines.empty() ? fmt::format("exit status {}", exit.status) : fmt::format("{}", fmt::join(lines, " "));
}

}  // namespace

std::string run_tool(os::Launch launch, bool offline) {
  const std::string program = launch.arguments[0];
  std::string output;
  launch.output = [&](std::string_view piece) {
    if (output.size() + piece.size() > kMaxInputBytes)
      throw Error(Code::Limit, {}, fmt::format("{} printed more than {} MiB", program, kMaxInputBytes >> 20));
    output += piece;
  };
  launch.is_offline = offline;
  // Argo CD has a time limit of its own.
  const std::optional<os::Exit> exit = os::run(launch, os::Deadline::never());
  if (!exit) {
    throw Error(Code::BuildFailed, {}, fmt::format("{} is not installed or not on PATH", program),
                "run the sidecar with Argo CD's own image, which has it");
  }
  if (exit->status != 0) throw ToolFailure(program + " " + launch.arguments[1], complaint_in(*exit));
  return output;
}

}  // namespace patchset::commands::argocd

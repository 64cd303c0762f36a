#include "patchset/project/job/git.hpp"

#include <fmt/format.h>

#include <optional>
#include <sstream>
#include <string_view>
#include <tuple>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/process.hpp"

namespace patchset::job {

std::string CheckoutGit::output_of(const std::vector<std::string>& command, std::string input,
                                   int highest_status) const {
  constexpr double kMostSeconds = 120;
  std::string output;
  os::Launch launch{.arguments = {"git", "-C", top_, "--work-tree=."},
                    .input = std::move(input),
                    .output = [&](std::string_view piece) { output += piece; }};
  for (const char* setting : {"core.fsmonitor=false", "core.hooksPath=/dev/null"})
    launch.arguments.insert(launch.arguments.end(), {"-c", setting});
  launch.arguments.insert(launch.arguments.end(), options_.begin(), options_.end());
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS"})
    launch.environment.unset(name);
  if (!index_.empty()) {
    launch.environment.set("GIT_INDEX_FILE", index_);
    launch.arguments.insert(launch.arguments.end(), {"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"});
  }
  launch.arguments.insert(launch.arguments.end(), command.begin(), command.end());
  launch.environment.set("GIT_NO_LAZY_FETCH", "1");
  launch.environment.set("GIT_ALLOW_PROTOCOL", "");
  launch.environment.set("PATCHSET_EMPTY", "");
  const std::optional<os::Exit> exit = os::run(launch, os::Deadline(kMostSeconds));
  if (exit && exit->status <= highest_status) return output;
  throw Error(
      Code::CannotRead, {.file = top_},
      fmt::format("git cannot {}: {}", task_,
                  exit ? fmt::format("{}", fmt::join(os::output_lines(exit->errors), " ")) : "it is not installed"),
      "make `git status` work there; nothing was changed");
}

void CheckoutGit::skip_filters() {
  // A filter's name may have `=` in it, which `-c` would take for the end of the name.
  for (const std::string& name :
       ask({"config", "-z", "--name-only", "--get-regexp", R"(^filter\..*\.(clean|smudge|process|required)$)"}))
    options_.push_back(fmt::format("--config-env={}=PATCHSET_EMPTY", name));
}

std::vector<std::string> CheckoutGit::ask(const std::vector<std::string>& command, std::string input,
                                          char separator) const {
  std::vector<std::string> fields;
  std::istringstream stream(output_of(command, std::move(input), 1));
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

void CheckoutGit::run(const std::vector<std::string>& command, std::string input) const {
  std::ignore = output_of(command, std::move(input), 0);
}

}  // namespace patchset::job

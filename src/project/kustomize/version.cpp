#include "version.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <string_view>
#include <utility>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/process.hpp"

namespace patchset::kustomize {
namespace {

// This is the oldest that the tests run. In 5.0 a Component runs before the generators, so `check` would misjudge a
// patch of what they make.
constexpr std::pair kOldestKustomize(5, 4);
constexpr std::string_view kOldestKubectl = "1.31";

/// Gives the program's name for what it holds, if that is too old, and else an empty string.
std::string outdated_kustomize_in(const std::string& program) {
  const bool is_kubectl = program == "kubectl";
  std::string said;
  os::Launch launch{.arguments = {program, "version"}, .output = [&](std::string_view piece) { said += piece; }};
  if (is_kubectl) launch.arguments.insert(launch.arguments.end(), {"--client", "--output=json"});
  if (!os::run(launch, os::Deadline::never())) return "";

  // kubectl has named its kustomize since 1.24. A build from source may call itself 0.0.0.
  std::string version;
  std::pair numbers(0, 0);
  const RE2 form(fmt::format(R"({}((\d+)\.(\d+)\.\d+))", is_kubectl ? R"("kustomizeVersion": *"v)" : ""));
  if (!RE2::PartialMatch(said, form, &version, &numbers.first, &numbers.second))
    return is_kubectl && said.find("clientVersion") != std::string::npos ? "the kustomize in this kubectl" : "";
  if (numbers.first == 0 || numbers >= kOldestKustomize) return "";
  return fmt::format("kustomize {}{}", version, is_kubectl ? " in this kubectl" : "");
}

void refuse_outdated_kustomize(const std::string& program) {
  const std::string outdated = outdated_kustomize_in(program);
  if (outdated.empty()) return;
  throw Error(Code::BuildFailed, {},
              fmt::format("{} is too old; patchset needs kustomize {}.{} or later", outdated, kOldestKustomize.first,
                          kOldestKustomize.second),
              fmt::format("put a newer kustomize first on PATH; if there is none at all, kubectl {} or later will do",
                          kOldestKubectl));
}

}  // namespace

std::shared_future<void> check_version_of(const std::string& program) {
  static const std::shared_future<void> checked =
      std::async(std::launch::async | std::launch::deferred, refuse_outdated_kustomize, program);
  return checked;
}

}  // namespace patchset::kustomize

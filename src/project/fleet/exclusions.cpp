#include "patchset/project/fleet/exclusions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "patchset/project/job/files.hpp"
#include "patchset/project/job/ignore.hpp"
#include "patchset/project/kustomize/store.hpp"

namespace patchset::fleet {

namespace fs = std::filesystem;

Exclusions::Exclusions(std::span<const std::string> globs, std::span<const std::string> directories)
    : globs_(globs.begin(), globs.end()) {
  std::error_code missing;
  for (const std::string& each : directories)
    starts_.emplace_back(fs::absolute(each).lexically_normal(), fs::canonical(each, missing));
}

bool Exclusions::cover(const std::string& path) {
  if (globs_.empty()) return false;
  const std::string file = kustomize::kustomization_file_in(path);
  const fs::path absolute = fs::absolute(file.empty() ? path : file).lexically_normal();
  const fs::path here = fs::current_path();
  std::vector<fs::path> forms = {absolute, absolute.lexically_relative(here)};
  for (const auto& [given, real] : starts_) {
    for (const fs::path& start : {given, real}) {
      if (const auto below = job::path_below(start, absolute))
        forms.insert(forms.end(), {*below, given / *below, (given / *below).lexically_relative(here)});
    }
  }
  bool is_covered = false;
  for (const std::string& glob : globs_) {
    if (std::ranges::none_of(forms, [&](const fs::path& form) { return job::is_excluded(glob, form); })) continue;
    used_.insert(glob);
    is_covered = true;
  }
  return is_covered;
}

void Exclusions::note_unused(std::string_view what, Diagnostics& diagnostics) const {
  for (const std::string& glob : globs_) {
    if (used_.contains(glob)) continue;
    diagnostics.info(Code::NoEffect, {}, fmt::format("--exclude {} matches no {}", glob, what),
                     "write a path as the report has it; **/ stands for any directories");
  }
}

}  // namespace patchset::fleet

// Finds files for the resources that a run on files has created for no other.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "patchset/project/job/job.hpp"

namespace patchset::job {

struct NewFile {
  FoundFile found{};
  std::vector<std::size_t> positions{};  ///< It holds these of the result's resources.
  std::string text{};
};

/// Each file lies in the first directory that `request` names, or beside its first file. A resource whose file is among
/// `edited` already is added to that. Throws Error if any other file is in the way, unless that holds the resource.
[[nodiscard]] std::vector<NewFile> new_files(const Run& run, const InputRequest& request,
                                             std::vector<EditedFile>& edited);

}  // namespace patchset::job

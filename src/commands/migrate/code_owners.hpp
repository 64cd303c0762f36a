// Reads who owns which files, since lifting a patch can take it away from the people who reviewed it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "patchset/base/diag/diagnostic.hpp"

namespace patchset::commands::migrate {

/// Warns once of each line of a CODEOWNERS file whose owners do not own the fragments that its files went into.
/// `fragments_of` leads from each file that held a lifted patch to the files of those fragments, by real paths.
void warn_of_lost_owners(const std::map<std::string, std::set<std::string>>& fragments_of, Diagnostics& diagnostics);

}  // namespace patchset::commands::migrate

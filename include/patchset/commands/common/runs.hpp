// Runs the job or the build that the shared flags ask for.
#pragma once

#include "patchset/commands/common/command.hpp"
#include "patchset/project/kustomize/build.hpp"

namespace patchset::commands {

/// Runs the job, with its messages, files and memory going to `response`.
[[nodiscard]] const job::Run& run_into(Response& response, const job::Job& job, engine::RunSettings settings,
                                       source::Sources& sources);

/// Gives the settings that the flags ask for, with the tree taken as trusted.
[[nodiscard]] kustomize::BuildSettings build_settings(const Arguments& arguments);

/// Gives the settings for building checkouts, which are trusted only with `-- --enable-alpha-plugins`. Throws Error for
/// flags of kustomize's that do not go with that.
[[nodiscard]] kustomize::BuildSettings settings_for_checkouts(const Arguments& arguments, std::string_view command);

enum class BuildPurpose { Deploy, Compare, Explain };

/// Builds the kustomization of `-k`, with its messages, files and memory going to `response`. Throws Error.
[[nodiscard]] const kustomize::Build& build_into(Response& response, const Request& request, BuildPurpose purpose);

/// Warns of each kustomization among the files of `-f` that builds on something outside them.
void warn_of_unread_bases(const job::Run& run, std::string_view command, Diagnostics& diagnostics);

}  // namespace patchset::commands

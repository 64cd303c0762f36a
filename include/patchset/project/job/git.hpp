// Asks git about a checkout that is not trusted.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace patchset::job {

/// Runs git's commands in one checkout. The settings by which that could make them start a program or fetch something
/// are switched off.
class CheckoutGit {
 public:
  /// `top` is the top of the checkout. An error says "git cannot " and then `task`, as in "list its files".
  CheckoutGit(std::string top, std::string task) : top_(std::move(top)), task_(std::move(task)) {}

  /// Switches off the filters of git's settings too, for commands that read or write the content of files.
  void skip_filters();
  /// Has later commands use this file in the place of the checkout's index.
  void use_index(std::string file) { index_ = std::move(file); }

  /// Gives the fields that a command prints, each of which ends in `separator`. Status 1 is no fault, since commands
  /// that search say by it that they found nothing. Throws Error.
  [[nodiscard]] std::vector<std::string> ask(const std::vector<std::string>& command, std::string input = {},
                                             char separator = '\0') const;
  /// Runs a command that must succeed. Throws Error.
  void run(const std::vector<std::string>& command, std::string input = {}) const;

 private:
  [[nodiscard]] std::string output_of(const std::vector<std::string>& command, std::string input,
                                      int highest_status) const;

  std::string top_;
  std::string task_;
  std::string index_;
  std::vector<std::string> options_;
};

}  // namespace patchset::job

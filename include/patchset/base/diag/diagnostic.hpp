// Errors, warnings and notes as data, and the ways they travel.
#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "patchset/base/diag/code.hpp"
#include "patchset/base/diag/source_text.hpp"

namespace patchset {

enum class Severity { Info, Warning, Error };

/// The resource that a message is about; `kind` is empty when there is none.
struct ResourceRef {
  std::string api_version{};
  std::string kind{};
  std::string name{};
  std::string ns{};
  bool operator==(const ResourceRef&) const = default;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  Code code = Code::Usage;
  Location where{};       ///< What the user should edit.
  std::string message{};  ///< Lower case, no full stop; printed after the resource's name, if any.
  std::string hint{};     ///< What to do; empty when we have nothing useful to suggest.
  ResourceRef resource{};
  std::string patch_set{};  ///< The name of the PatchSet whose run it belongs to, if any.
  /// For a finding of validation, this says what the message does without naming a list element. It is never shown.
  std::string gist{};
  bool advisory = false;  ///< A warning that `strict` leaves a warning.
  /// A warning of a misspelt field, target or annotation, which is an error where the caller would hide it.
  bool is_likely_typo = false;
  /// The API server is sure to refuse the result, and no later layer can cure it. It is promoted as a likely typo is.
  bool is_sure_refusal = false;
};

/// This is thrown when a step cannot go on.
class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  Error(Code code, Location where, std::string message, std::string hint = {})
      : diagnostic_{.code = code, .where = std::move(where), .message = std::move(message), .hint = std::move(hint)} {}

  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// Collects a run's messages, so that independent errors are reported together. It is not thread-safe.
class Diagnostics {
 public:
  /// Hides credentials in URLs, whichever part of the message holds them, and the excerpt when it is about a Secret.
  void add(Diagnostic diagnostic);
  void error(Code code, Location where, std::string message, std::string hint = {});
  void warn(Code code, Location where, std::string message, std::string hint = {});
  void info(Code code, Location where, std::string message, std::string hint = {});

  /// Runs `step` and records the Error it throws, if any. Gives true if it finished.
  template <typename Step>
  bool attempt(Step&& step) {
    try {
      std::forward<Step>(step)();
      return true;
    } catch (const Error& error) {
      add(error.diagnostic());
      return false;
    }
  }

  /// Adds all of another's, as they are.
  void append(const Diagnostics& other);

  /// Names the PatchSet in every message that names none, those to come too.
  void belong_to(std::string patch_set);

  /// Turns every warning so far, unless it is advisory, into an error.
  void promote_warnings();

  /// Turns every likely typo so far, unless it is advisory, into an error whose hint says how to keep it a warning.
  void promote_likely_typos();

  [[nodiscard]] bool failed() const { return failed_; }
  /// There must be an error.
  [[nodiscard]] const Diagnostic& first_error() const;
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::vector<Diagnostic> all_;
  std::string patch_set_;
  bool failed_ = false;
};

[[nodiscard]] std::string_view to_string(Severity severity);

/// Gives `Kind/name`, or `Kind/namespace/name` when a namespace is written.
[[nodiscard]] std::string to_string(const ResourceRef& resource);

}  // namespace patchset

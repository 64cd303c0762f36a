#include "patchset/base/diag/diagnostic.hpp"

#include <algorithm>
#include "patchset/base/diag/redact.hpp"

namespace patchset {

void Diagnostics::add(Diagnostic diagnostic) {
  Location& where = diagnostic.where;
  for (std::string* text : {&diagnostic.message, &diagnostic.hint, &where.file, &where.excerpt}) {
    *text = redact_urls(*text);
  }
  if (is_secret_kind(diagnostic.resource.kind)) where.excerpt.clear();
  if (diagnostic.patch_set.empty()) diagnostic.patch_set = patch_set_;
  failed_ = failed_ || diagnostic.severity == Severity::Error;
  // Entries that share a failing repository all report its one fault.
  constexpr std::size_t kLookBack = 32;
  for (std::size_t i = all_.size() > kLookBack ? all_.size() - kLookBack : 0; i < all_.size(); ++i) {
    if (all_[i].message == diagnostic.message && all_[i].where == where && all_[i].resource == diagnostic.resource) {
      return;
    }
  }
  all_.push_back(std::move(diagnostic));
}

void Diagnostics::error(Code code, Location where, std::string message, std::string hint) {
  add({Severity::Error, code, std::move(where), std::move(message), std::move(hint)});
}

void Diagnostics::warn(Code code, Location where, std::string message, std::string hint) {
  add({Severity::Warning, code, std::move(where), std::move(message), std::move(hint)});
}

void Diagnostics::info(Code code, Location where, std::string message, std::string hint) {
  add({Severity::Info, code, std::move(where), std::move(message), std::move(hint)});
}

void Diagnostics::append(const Diagnostics& other) {
  all_.insert(all_.end(), other.all_.begin(), other.all_.end());
  failed_ = failed_ || other.failed_;
}

void Diagnostics::belong_to(std::string patch_set) {
  patch_set_ = std::move(patch_set);
  for (Diagnostic& diagnostic : all_) {
    if (diagnostic.patch_set.empty()) diagnostic.patch_set = patch_set_;
  }
}

void Diagnostics::promote_warnings() {
  for (Diagnostic& diagnostic : all_) {
    if (diagnostic.severity != Severity::Warning || diagnostic.advisory) continue;
    diagnostic.severity = Severity::Error;
    diagnostic.message += " (a warning, made an error by strict)";
    failed_ = true;
  }
}

void Diagnostics::promote_likely_typos() {
  for (Diagnostic& diagnostic : all_) {
    if (diagnostic.severity != Severity::Warning || diagnostic.advisory) continue;
    if (!diagnostic.is_likely_typo && !diagnostic.is_sure_refusal) continue;
    diagnostic.severity = Severity::Error;
    diagnostic.message += " (an error here, where a warning would not be shown)";
    if (!diagnostic.hint.empty()) diagnostic.hint += diagnostic.hint.ends_with('?') ? " " : "; ";
    diagnostic.hint +=
        diagnostic.code == Code::NoMatch
            ? "if it is meant, give the entry `options: {onNoMatch: ignore}`, or the PatchSet `strict: false`"
            : "if it is meant, write `strict: false` in the PatchSet";
    failed_ = true;
  }
}

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::Info: return "info";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

std::string to_string(const ResourceRef& resource) {
  return resource.kind + "/" + (resource.ns.empty() ? "" : resource.ns + "/") + resource.name;
}

std::string_view to_string(Code code) {
  switch (code) {
    case Code::Usage: return "usage";
    case Code::CannotRead: return "cannot-read";
    case Code::CannotWrite: return "cannot-write";
    case Code::ChangedMeanwhile: return "changed-meanwhile";
    case Code::NotKept: return "not-kept";
    case Code::LeftOut: return "left-out";
    case Code::Limit: return "limit";
    case Code::Syntax: return "syntax";
    case Code::DuplicateKey: return "duplicate-key";
    case Code::CannotRender: return "cannot-render";
    case Code::InvalidInput: return "invalid-input";
    case Code::InvalidConfig: return "invalid-config";
    case Code::InvalidSelector: return "invalid-selector";
    case Code::InvalidPath: return "invalid-path";
    case Code::InvalidPatch: return "invalid-patch";
    case Code::InvalidSchema: return "invalid-schema";
    case Code::InvalidUrl: return "invalid-url";
    case Code::SourceNotFound: return "source-not-found";
    case Code::OutsideRoot: return "outside-root";
    case Code::FetchFailed: return "fetch-failed";
    case Code::Offline: return "offline";
    case Code::NotPinned: return "not-pinned";
    case Code::Cache: return "cache";
    case Code::NoMatch: return "no-match";
    case Code::AmbiguousMatch: return "ambiguous-match";
    case Code::OutOfBounds: return "out-of-bounds";
    case Code::IdentityConflict: return "identity-conflict";
    case Code::CannotApply: return "cannot-apply";
    case Code::TestFailed: return "test-failed";
    case Code::ListOrder: return "list-order";
    case Code::DuplicateElement: return "duplicate-element";
    case Code::InvalidFragment: return "invalid-fragment";
    case Code::UnknownFragment: return "unknown-fragment";
    case Code::FragmentMisfit: return "fragment-misfit";
    case Code::InvalidArgument: return "invalid-argument";
    case Code::Deprecated: return "deprecated";
    case Code::NoEffect: return "no-effect";
    case Code::Encrypted: return "encrypted";
    case Code::Validation: return "validation";
    case Code::InvalidRecord: return "invalid-record";
    case Code::OrphanRecord: return "orphan-record";
    case Code::HandEdit: return "hand-edit";
    case Code::ModeStatus: return "mode-status";
    case Code::Applied: return "applied";
    case Code::BuildFailed: return "build-failed";
    case Code::SkippedFunction: return "skipped-function";
    case Code::NotMigrated: return "not-migrated";
    case Code::Overridden: return "overridden";
    case Code::Unsupported: return "unsupported";
    case Code::AlreadyExists: return "already-exists";
    case Code::NotCompiled: return "not-compiled";
    case Code::OutOfDate: return "out-of-date";
    case Code::KustomizeDiffers: return "kustomize-differs";
  }
  return {};
}

const Diagnostic& Diagnostics::first_error() const {
  return *std::ranges::find(all_, Severity::Error, &Diagnostic::severity);
}

}  // namespace patchset

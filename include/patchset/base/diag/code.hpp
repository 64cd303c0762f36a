// Names the kinds of message that a diagnostic can be.
#pragma once

#include <cstdint>
#include <string_view>

namespace patchset {

/// Scripts may rely on a code's name, so a name never changes. docs/reference/messages.md explains each.
enum class Code : std::uint8_t {
  Usage,
  CannotRead,
  CannotWrite,
  ChangedMeanwhile,
  NotKept,
  LeftOut,
  Limit,
  Syntax,
  DuplicateKey,
  CannotRender,
  InvalidInput,
  InvalidConfig,
  InvalidSelector,
  InvalidPath,
  InvalidPatch,
  InvalidSchema,
  InvalidUrl,
  SourceNotFound,
  OutsideRoot,
  FetchFailed,
  Offline,
  NotPinned,
  Cache,
  NoMatch,
  AmbiguousMatch,
  OutOfBounds,
  IdentityConflict,
  CannotApply,
  TestFailed,
  ListOrder,
  DuplicateElement,
  InvalidFragment,
  UnknownFragment,
  FragmentMisfit,
  InvalidArgument,
  Deprecated,
  NoEffect,
  Encrypted,
  Validation,
  InvalidRecord,
  OrphanRecord,
  HandEdit,
  ModeStatus,
  Applied,
  BuildFailed,
  SkippedFunction,
  NotMigrated,
  Overridden,
  Unsupported,
  AlreadyExists,
  NotCompiled,
  OutOfDate,
  KustomizeDiffers,
};

[[nodiscard]] std::string_view to_string(Code code);

}  // namespace patchset

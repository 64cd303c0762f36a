// The program.
#pragma once

namespace patchset::cli {

inline constexpr int kDone = 0;
inline constexpr int kDiffers = 1;  ///< From `diff` and `update --check`.
inline constexpr int kFailed = 2;

/// Returns the exit status. Never throws.
int main(int argc, const char* const* argv) noexcept;

}  // namespace patchset::cli

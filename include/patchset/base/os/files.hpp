// Looks up, lists, reads and writes files. `FileSystem` is the one narrow seam for code that only reads.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace patchset::os {

/// Gives false, with `errno` set, unless every byte was written. Waits where the descriptor is non-blocking.
bool write_all(int descriptor, std::string_view bytes) noexcept;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

  [[nodiscard]] bool write(std::string_view bytes) const { return write_all(number_, bytes); }

 private:
  int number_ = -1;
};

/// Says what an `errno` value means, in lower case.
[[nodiscard]] std::string describe_errno(int number);

/// Gives all the bytes of a file or pipe. Throws Error, naming it, when it cannot be read or exceeds `limit`; an
/// oversized regular file is refused unread. Needs at most about `limit` bytes of address space, also for a pipe.
[[nodiscard]] std::string read_file(const std::string& path, std::size_t limit);
[[nodiscard]] std::string read_descriptor(int descriptor, std::string_view name, std::size_t limit);

struct DirectoryEntry {
  std::filesystem::path path{};       ///< This is the directory as it was given, joined with the entry's name.
  std::filesystem::file_type type{};  ///< This is the type of what a symlink leads to, or `not_found`.
  bool is_symlink = false;

  [[nodiscard]] bool is_directory() const { return type == std::filesystem::file_type::directory; }
  [[nodiscard]] bool is_regular() const { return type == std::filesystem::file_type::regular; }
};

/// Code that takes one of these can be tested on files in memory. Its methods are thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Follows symlinks, and gives `not_found` for whatever cannot be looked at.
  [[nodiscard]] virtual std::filesystem::file_type type_of(const std::filesystem::path& path) const = 0;
  /// Gives the absolute path with its symlinks resolved, or an empty one with `fault` set.
  [[nodiscard]] virtual std::filesystem::path real_path(const std::filesystem::path& path,
                                                        std::error_code& fault) const = 0;
  /// Gives the entries in name order, or sets `fault`.
  [[nodiscard]] virtual std::vector<DirectoryEntry> list(const std::filesystem::path& directory,
                                                         std::error_code& fault) const = 0;
  /// Reads as `read_file` does.
  [[nodiscard]] virtual std::string read(const std::string& path, std::size_t limit) const = 0;
};

/// Gives the files of this machine.
[[nodiscard]] const FileSystem& disk();

/// A walk calls this for each entry, and enters a directory if it returns true.
using Visit = std::function<bool(const DirectoryEntry&)>;
/// A walk calls this for each directory that it cannot list, and goes on unless it throws.
using OnUnreadable = std::function<void(const std::filesystem::path&, const std::error_code&)>;

/// Visits what is below a directory, depth first and in name order. It passes over `.git`, and enters no symlink.
void walk(const std::filesystem::path& directory, const Visit& visit, const OnUnreadable& on_unreadable,
          const FileSystem& files = disk());

/// Writes a new file in the place of whatever has that name, so a symlink is not followed. Gives the fault, if any.
[[nodiscard]] std::error_code replace_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether anything has this name, even a broken symlink.
[[nodiscard]] bool is_on_disk(const std::filesystem::path& path);

/// Gives the top of the git checkout around an absolute path, or an empty path if there is none.
[[nodiscard]] std::filesystem::path checkout_around(std::filesystem::path path);

}  // namespace patchset::os

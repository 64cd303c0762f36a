#include "patchset/base/os/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <system_error>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/tuning.hpp"

namespace patchset::os {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// Page faults are most of the cost of reading a large file, so this asks for huge pages.
std::string with_capacity(std::size_t capacity) {
  std::string bytes;
  bytes.reserve(capacity);
  prefer_huge_pages(bytes.data(), capacity);
  return bytes;
}

/// Gathers bytes of unknown length in blocks. One growing string would hold them twice each time it moved.
class Gatherer {
 public:
  Gatherer(std::size_t expected, std::size_t limit) : limit_(limit) { blocks_.push_back(with_capacity(expected)); }

  [[nodiscard]] std::size_t size() const { return size_; }

  void append(std::string_view bytes) {
    if (blocks_.back().capacity() - blocks_.back().size() < bytes.size()) {
      // Joining needs address space for two copies, which near the limit may not be there; so join early.
      blocks_.push_back(size_ > limit_ / 4 ? join(limit_) : with_capacity(size_ == 0 ? bytes.size() : kMebibyte));
    }
    blocks_.back().append(bytes);
    size_ += bytes.size();
  }

  std::string finish() { return blocks_.size() == 1 ? std::move(blocks_.front()) : join(size_); }

 private:
  std::string join(std::size_t capacity) {
    std::string whole = with_capacity(capacity);
    for (std::string& block : blocks_) {
      whole.append(block);
      std::string().swap(block);
    }
    blocks_.clear();
    return whole;
  }

  std::vector<std::string> blocks_;
  std::size_t size_ = 0;
  std::size_t limit_;
};

Error unreadable(std::string_view name, int number) {
  return {Code::CannotRead, {}, fmt::format("cannot read {}: {}", name, describe_errno(number))};
}

Error over_limit(std::string_view name, std::size_t limit) {
  const std::string size = limit % kMebibyte == 0 ? fmt::format("{} MiB", limit >> 20) : fmt::format("{} bytes", limit);
  return {Code::Limit, {}, fmt::format("{} is larger than the limit of {}", name, size), "split it into smaller parts"};
}

namespace fs = std::filesystem;

class Disk : public FileSystem {
 public:
  [[nodiscard]] fs::file_type type_of(const fs::path& path) const override {
    std::error_code fault;
    const fs::file_type type = fs::status(path, fault).type();
    return fault ? fs::file_type::not_found : type;
  }

  [[nodiscard]] fs::path real_path(const fs::path& path, std::error_code& fault) const override {
    return fs::canonical(path, fault);
  }

  [[nodiscard]] std::vector<DirectoryEntry> list(const fs::path& directory, std::error_code& fault) const override {
    std::vector<DirectoryEntry> entries;
    for (fs::directory_iterator each(directory, fault), end; !fault && each != end; each.increment(fault)) {
      // The listing has the common types at hand, which saves a system call for each entry.
      std::error_code gone;
      const fs::file_type type = each->is_directory(gone)      ? fs::file_type::directory
                                 : each->is_regular_file(gone) ? fs::file_type::regular
                                                               : type_of(each->path());
      entries.push_back({each->path(), type, each->is_symlink(gone)});
    }
    std::ranges::sort(entries, {}, [](const DirectoryEntry& each) -> const std::string& { return each.path.native(); });
    return entries;
  }

  [[nodiscard]] std::string read(const std::string& path, std::size_t limit) const override {
    return read_file(path, limit);
  }
};

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

bool write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    if (const ssize_t written = ::write(descriptor, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd ready{descriptor, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::string describe_errno(int number) {
  std::string text = std::generic_category().message(number);
  text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  return text;
}

std::string read_descriptor(int descriptor, std::string_view name, std::size_t limit) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw unreadable(name, errno);
  const std::size_t expected = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (expected > limit) throw over_limit(name, limit);
#ifdef F_SETPIPE_SZ
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor, F_SETPIPE_SZ, static_cast<int>(kMebibyte));
#endif

  Gatherer gathered(expected, limit);
  std::array<char, std::size_t{128} << 10> buffer;
  for (;;) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return gathered.finish();
    if (count > 0) {
      if (gathered.size() + count > limit) throw over_limit(name, limit);
      gathered.append({buffer.data(), static_cast<std::size_t>(count)});
    } else if (errno == EAGAIN) {
      pollfd readable{descriptor, POLLIN, 0};
      poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      throw unreadable(name, errno);
    }
  }
}

std::string read_file(const std::string& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) throw unreadable(path, errno);
  return read_descriptor(file.get(), path, limit);
}

const FileSystem& disk() {
  static const Disk files;
  return files;
}

void walk(const fs::path& directory, const Visit& visit, const OnUnreadable& on_unreadable, const FileSystem& files) {
  std::error_code fault;
  const std::vector<DirectoryEntry> entries = files.list(directory, fault);
  if (fault) return on_unreadable(directory, fault);
  for (const DirectoryEntry& entry : entries) {
    if (entry.path.filename() != ".git" && visit(entry) && entry.is_directory() && !entry.is_symlink)
      walk(entry.path, visit, on_unreadable, files);
  }
}

std::error_code replace_file(const fs::path& path, std::string_view bytes) {
  unlink(path.c_str());
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
  return file && file.write(bytes) ? std::error_code() : std::error_code(errno, std::generic_category());
}

fs::path checkout_around(fs::path path) {
  for (std::error_code missing; path.has_relative_path(); path = path.parent_path()) {
    if (fs::exists(path / ".git", missing)) return path;
  }
  return {};
}

bool is_on_disk(const fs::path& path) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(path, missing));
}

}  // namespace patchset::os

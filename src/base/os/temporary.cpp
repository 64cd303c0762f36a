#include "patchset/base/os/temporary.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <tuple>
#include <utility>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/platform.hpp"
#include "patchset/base/os/process.hpp"

namespace patchset::os {
namespace {

namespace fs = std::filesystem;

/// Owns the one directory of this process under TMPDIR, which holds all the others.
class TemporaryRoot {
 public:
  TemporaryRoot() {
    std::error_code fault;
    const fs::path parent = fs::temp_directory_path(fault);
    check_temporary_write(fault, "TMPDIR");
    path_ = fs::canonical(parent) / "patchset-build-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) check_temporary_write({errno, std::generic_category()}, parent);
    start_sweeper();
  }

  ~TemporaryRoot() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    if (sweeper_ != 0 && lifeline_.write("\n")) waitpid(sweeper_, nullptr, 0);
  }
  TemporaryRoot(const TemporaryRoot&) = delete;
  TemporaryRoot& operator=(const TemporaryRoot&) = delete;

  [[nodiscard]] fs::path new_name() { return fs::path(path_) / std::to_string(++count_); }

 private:
  /// The copies may hold secrets. So a shell in a session of its own removes them if we end without saying goodbye.
  void start_sweeper() {
    PipeEnds ends;
    if (!ends.reader) return;
    lifeline_ = std::move(ends.writer);
    const Launch shell{.arguments = {"/bin/sh", "-c", R"(read -r goodbye || command -p rm -rf -- "$0")", path_}};
    std::ignore = spawn(shell, {{ends.reader.get(), STDIN_FILENO}}, sweeper_);
  }

  std::string path_;
  std::atomic<unsigned> count_ = 0;
  Descriptor lifeline_;
  pid_t sweeper_ = 0;
};

constexpr std::string_view kWorkPrefix = "patchset-work-";

Descriptor open_directory(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/// A live process holds its directory's lock, apart from a moment at the start.
void remove_abandoned(const fs::path& parent) {
  constexpr std::time_t kGraceSeconds = 600;
  std::error_code ignored;
  for (const DirectoryEntry& entry : disk().list(parent, ignored)) {
    if (!entry.path.filename().string().starts_with(kWorkPrefix)) continue;
    const Descriptor directory = open_directory(entry.path);
    struct stat status {};
    if (directory && fstat(directory.get(), &status) == 0 && std::time(nullptr) - status.st_mtime > kGraceSeconds &&
        flock(directory.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(entry.path, ignored);
  }
}

/// A socket's path may have about 100 bytes. On Linux, this goes by a descriptor of its directory, so any length will
/// do.
template <typename Attach>
Descriptor socket_in(const fs::path& directory, Attach attach) {
#ifdef __linux__
  const Descriptor place = open_directory(directory);
  const std::string path = fmt::format("/proc/self/fd/{}/socket", place.get());
#else
  const std::string path = directory / "socket";
#endif
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.copy(address.sun_path, sizeof address.sun_path - 1) < path.size())
    check_temporary_write(std::make_error_code(std::errc::filename_too_long), path);
  Descriptor end = local_socket();
  if (attach(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    check_temporary_write({errno, std::generic_category()}, directory / "socket");
  return end;
}

}  // namespace

Descriptor listen_in(const fs::path& directory) {
  Descriptor listener = socket_in(directory, bind);
  if (listen(listener.get(), 1) != 0) check_temporary_write({errno, std::generic_category()}, directory);
  return listener;
}

Descriptor connect_in(const fs::path& directory) { return socket_in(directory, connect); }

TemporaryDirectory::TemporaryDirectory(const fs::path& parent) {
  remove_abandoned(parent);
  std::string path = parent / fmt::format("{}XXXXXX", kWorkPrefix);
  if (mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  path_ = path;
  lock_ = open_directory(path_);
  flock(lock_.get(), LOCK_EX | LOCK_NB);
}

TemporaryDirectory::TemporaryDirectory() {
  static TemporaryRoot root;
  path_ = root.new_name();
  std::error_code fault;
  fs::create_directory(path_, fault);
  check_temporary_write(fault, path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void check_temporary_write(const std::error_code& fault, const fs::path& path) {
  if (!fault) return;
  throw Error(Code::CannotWrite, {.file = path},
              "cannot make a temporary file for the build: " + describe_errno(fault.value()),
              "set TMPDIR to a writable directory with free space");
}

}  // namespace patchset::os

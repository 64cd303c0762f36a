#include "patchset/base/os/platform.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <copyfile.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#else
#include <linux/filter.h>
#include <linux/limits.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

#include "patchset/base/os/process.hpp"

namespace patchset::os {

#ifdef __APPLE__

// These descriptors need no flag to close on exec, since `spawn` passes on only those that it is given.
namespace {

int open_pipe(int* ends) { return pipe(ends); }
int accept_caller(int listener) { return accept(listener, nullptr, nullptr); }
constexpr rlim_t kMostOpenFiles = OPEN_MAX;

}  // namespace

Descriptor local_socket() { return Descriptor(socket(AF_UNIX, SOCK_STREAM, 0)); }

Descriptor nameless_file() {
  std::error_code missing;
  std::string path = std::filesystem::temp_directory_path(missing) / "patchset-XXXXXX";
  Descriptor file(mkstemp(path.data()));
  if (file) unlink(path.c_str());
  return file;
}

bool copy_attributes(const std::string& original, const std::string& copy, unsigned mode) {
  return copyfile(original.c_str(), copy.c_str(), nullptr, COPYFILE_ACL | COPYFILE_XATTR) == 0 &&
         chmod(copy.c_str(), static_cast<mode_t>(mode)) == 0;
}

std::string this_program() {
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
}

std::string parent_program() {
  std::array<char, PATH_MAX> name{};
  proc_name(getppid(), name.data(), name.size() - 1);
  return name.data();
}

void deny_internet_sockets() {}

#else

namespace {

int open_pipe(int* ends) { return pipe2(ends, O_CLOEXEC); }
int accept_caller(int listener) { return accept4(listener, nullptr, nullptr, SOCK_CLOEXEC); }
constexpr rlim_t kMostOpenFiles = RLIM_INFINITY;

/// Gives a file's extended attributes, which include access control lists and security labels.
std::map<std::string, std::string> extended_attributes(const std::string& path) {
  std::map<std::string, std::string> attributes;
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(0, listxattr(path.c_str(), names.data(), names.size())));
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    std::string& value = attributes[&names[at]];
    value.resize(XATTR_SIZE_MAX);
    value.resize(std::max<ssize_t>(0, getxattr(path.c_str(), &names[at], value.data(), value.size())));
  }
  return attributes;
}

}  // namespace

Descriptor local_socket() { return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

Descriptor nameless_file() { return Descriptor(memfd_create("input", MFD_CLOEXEC)); }

bool copy_attributes(const std::string& original, const std::string& copy, unsigned mode) {
  const auto attributes = extended_attributes(original);
  for (const auto& [name, value] : attributes) setxattr(copy.c_str(), name.c_str(), value.data(), value.size(), 0);
  return chmod(copy.c_str(), mode) == 0 && extended_attributes(copy) == attributes;
}

std::string this_program() { return std::filesystem::canonical("/proc/self/exe"); }

std::string parent_program() {
  std::string name;
  std::ifstream("/proc/" + std::to_string(getppid()) + "/comm") >> name;
  return name;
}

void deny_internet_sockets() {
  std::array<sock_filter, 7> steps{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET6, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENETDOWN),
  }};
  const sock_fprog filter{.len = steps.size(), .filter = steps.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

#endif

PipeEnds::PipeEnds() {
  std::array<int, 2> ends{};
  if (open_pipe(ends.data()) != 0) return;
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Descriptor next_caller(const Descriptor& listener, const Descriptor& stop) {
  while (true) {
    std::array<pollfd, 2> waits{{{listener.get(), POLLIN, 0}, {stop.get(), POLLIN, 0}}};
    const int ready = poll(waits.data(), waits.size(), -1);
    if (waits[1].revents != 0) return {};
    Descriptor caller(ready > 0 ? accept_caller(listener.get()) : -1);
    if (caller || errno != EINTR) return caller;
  }
}

void allow_many_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kMostOpenFiles));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace patchset::os

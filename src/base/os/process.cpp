#include "patchset/base/os/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <future>
#include <thread>
#include <tuple>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/platform.hpp"

#ifdef __APPLE__
extern char** environ;
#endif

namespace patchset::os {
namespace {

[[noreturn]] void fail_to_start(std::string_view program, int number) {
  throw Error(Code::FetchFailed, {}, fmt::format("cannot start {}: {}", program, describe_errno(number)));
}

/// Keeps clear of 0, 1 and 2, which are free when our caller closed them, and which the child's own would replace.
Descriptor above_standard_streams(Descriptor descriptor) {
  if (descriptor && descriptor.get() <= STDERR_FILENO)
    descriptor = Descriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!descriptor) fail_to_start("a program", errno);
  return descriptor;
}

struct Pipe : PipeEnds {
  Pipe() {
    reader = above_standard_streams(std::move(reader));
    writer = above_standard_streams(std::move(writer));
  }
};

/// Gives a file rather than a pipe, so that writing it never waits for the child.
Descriptor input_file(std::string_view input) {
  if (input.empty()) return Pipe().reader;
  Descriptor file = above_standard_streams(nameless_file());
  if (!file.write(input) || lseek(file.get(), 0, SEEK_SET) != 0) fail_to_start("a program", errno);
  return file;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), pointers.begin(),
                 [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

/// Kills a child's process group when a pipe closes whose writing end only we hold. Unlike a signal handler, this also
/// works when we crash or get SIGKILL.
class Lifeline {
 public:
  /// The child must hold this open.
  [[nodiscard]] int childs_end() const { return pipe_.reader.get(); }

#ifdef F_SETSIG
  void tie_to(pid_t child) const {
    fcntl(childs_end(), F_SETOWN, -child);
    fcntl(childs_end(), F_SETSIG, SIGKILL);
    fcntl(childs_end(), F_SETFL, O_ASYNC);
  }

  void untie() const { fcntl(childs_end(), F_SETFL, 0); }
#else
  Lifeline() = default;
  Lifeline(const Lifeline&) = delete;
  Lifeline& operator=(const Lifeline&) = delete;

  ~Lifeline() {
    pipe_.writer.close();
    while (watcher_ != 0 && waitpid(watcher_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// This kernel cannot send the signal itself, so a shell watches the pipe.
  void tie_to(pid_t child) {
    const Launch shell{.arguments = {"/bin/sh", "-c", R"(read -r untied || kill -s KILL -- "-$0" 2>/dev/null)",
                                     std::to_string(child)}};
    std::ignore = spawn(shell, {{childs_end(), STDIN_FILENO}}, watcher_);
  }

  void untie() const { std::ignore = pipe_.writer.write("\n"); }

 private:
  pid_t watcher_ = 0;
#endif

 private:
  Pipe pipe_;
};

/// Owns a running program, and kills it with all its children unless it has ended.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ == 0) return;
    kill(-pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// Gives zero, or the `errno` value.
  int start(const Launch& command, const std::array<int, 3>& streams) {
    const int lifeline = lifeline_.childs_end();
    const int error = spawn(command, {{streams[0], 0}, {streams[1], 1}, {streams[2], 2}, {lifeline, lifeline}}, pid_);
    if (error == 0) lifeline_.tie_to(pid_);
    return error;
  }

  /// Gives the status, once it has ended. Daemons that it started on purpose, such as a credential cache, may stay.
  std::optional<int> reap() {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
    pid_ = 0;
    if (WIFSIGNALED(status)) return 128 + WTERMSIG(status);
    lifeline_.untie();
    return WEXITSTATUS(status);
  }

 private:
  pid_t pid_ = 0;
  Lifeline lifeline_;
};

/// Passes on what the pipe holds, and closes it at its end.
void pump(Descriptor& pipe, const Sink& sink) {
  std::array<char, std::size_t{64} << 10> buffer;
  const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0 && sink) sink({buffer.data(), static_cast<std::size_t>(count)});
  if (count == 0 || (count < 0 && errno != EINTR)) pipe.close();
}

/// Drops whole lines, since half a URL could show a password that is no longer recognised as one.
void append_to_tail(std::string& tail, std::string_view piece) {
  constexpr std::size_t kKept = std::size_t{64} << 10;
  tail.append(piece);
  if (tail.size() > 2 * kKept) tail.erase(0, tail.find('\n', tail.size() - kKept));
}

std::optional<Exit> run_on_this_thread(const Launch& command, const Deadline& deadline) {
  const Descriptor input = input_file(command.input);
  Pipe output;
  Pipe errors;
  Child child;
  const int error = child.start(command, {input.get(), output.writer.get(), errors.writer.get()});
  if (error == ENOENT || error == ENOTDIR) return std::nullopt;
  if (error != 0) fail_to_start(command.arguments.front(), error);
  output.writer.close();
  errors.writer.close();

  Exit outcome;
  const Sink keep_errors = [&](std::string_view piece) { append_to_tail(outcome.errors, piece); };
  // The end is the program's exit, not that of its pipes: ssh's shared connection keeps them open.
  for (std::optional<int> status;;) {
    deadline.check();
    constexpr int kTickMilliseconds = 20;
    const bool open = output.reader || errors.reader;
    std::array<pollfd, 2> pipes{{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
    const int ready = poll(pipes.data(), pipes.size(), open && !status ? kTickMilliseconds : 0);
    if (pipes[0].revents != 0) pump(output.reader, command.output);
    if (pipes[1].revents != 0) pump(errors.reader, keep_errors);
    if (status && ready == 0) {
      outcome.status = *status;
      return outcome;
    }
    if (!status) status = child.reap();
    if (!status && !open) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace

void Deadline::check() const {
  if (elapsed_seconds() >= seconds_) {
    throw Error(Code::FetchFailed, {}, fmt::format("timed out after {:g} s", seconds_),
                "check that the server answers, or allow more time with --timeout");
  }
  while_waiting_();
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Environment::Environment() {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries_.emplace_back(*entry);
}

bool Environment::has(std::string_view name) const {
  const std::string prefix = fmt::format("{}=", name);
  return std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) { return entry.starts_with(prefix); });
}

std::string Environment::get(std::string_view name) const {
  const std::string prefix = fmt::format("{}=", name);
  const auto found = std::ranges::find_if(entries_, [&](const auto& entry) { return entry.starts_with(prefix); });
  return found != entries_.end() ? found->substr(prefix.size()) : "";
}

void Environment::adopt() const {
  const Environment old;
  for (const std::string& entry : old.entries_) unsetenv(entry.substr(0, entry.find('=')).c_str());
  for (const std::string& entry : entries_) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) setenv(entry.substr(0, equals).c_str(), entry.c_str() + equals + 1, 0);
  }
}

void Environment::set(std::string_view name, std::string_view value) {
  unset(name);
  entries_.push_back(fmt::format("{}={}", name, value));
}

void Environment::unset(std::string_view name) {
  const std::string prefix = fmt::format("{}=", name);
  std::erase_if(entries_, [&](const std::string& entry) { return entry.starts_with(prefix); });
}

std::optional<Exit> run(const Launch& command, const Deadline& deadline) {
  if (!command.is_offline) return run_on_this_thread(command, deadline);
  const auto run_offline = [&] {
    deny_internet_sockets();
    return run_on_this_thread(command, deadline);
  };
  return std::async(std::launch::async, run_offline).get();
}

int spawn(const Launch& command, std::initializer_list<std::pair<int, int>> descriptors, pid_t& pid) {
  // If our caller ignored SIGCHLD, exit statuses would be thrown away.
  struct sigaction action {};
  if (sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) signal(SIGCHLD, SIG_DFL);

  const std::vector<char*> arguments = c_strings(command.arguments);
  const std::vector<char*> variables = c_strings(command.environment.entries());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  constexpr short kFlags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
#ifdef POSIX_SPAWN_CLOEXEC_DEFAULT
  posix_spawnattr_setflags(&attributes, kFlags | POSIX_SPAWN_CLOEXEC_DEFAULT);
#else
  posix_spawnattr_setflags(&attributes, kFlags);
#endif
  const int error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) pid = 0;
  return error;
}

void become_program(const std::vector<std::string>& arguments) {
  execvp(arguments[0].c_str(), c_strings(arguments).data());
  fail_to_start(arguments[0], errno);
}

std::vector<std::string_view> output_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    std::string_view line = text.substr(begin, end - begin);
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (!line.empty()) lines.push_back(line);
    begin = end + 1;
  }
  return lines;
}

}  // namespace patchset::os

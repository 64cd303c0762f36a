#include "patchset/project/job/file_edit.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/os/parallel.hpp"
#include "patchset/base/os/platform.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::job {
namespace {

namespace fs = std::filesystem;

/// Whether the copy could be given all that the original has. A change of owner clears bits of the mode, so it is
/// first.
bool make_alike(const std::string& copy, const std::string& original) {
  struct stat status {};
  if (stat(original.c_str(), &status) != 0 || status.st_nlink > 1) return false;
  if (chown(copy.c_str(), status.st_uid, status.st_gid) != 0) return false;
  return os::copy_attributes(original, copy, status.st_mode & ALLPERMS);
}

mode_t current_umask() {
  const mode_t mask = umask(0);
  umask(mask);
  return mask;
}

constexpr const char* kNothingChanged = "no file was changed";

/// Makes the error for the failure that `errno` names.
Error write_failure(const std::string& name, std::string hint) {
  return {Code::CannotWrite, {.file = name}, "cannot write it: " + os::describe_errno(errno), std::move(hint)};
}

/// Holds a file's new content on disk until it takes the old one's place. It keeps the file's mode, owner, extended
/// attributes and hard links. What is not committed is cleaned away.
class StagedFile {
 public:
  /// `file` and `bytes` must outlive it. The umask applies to the mode of a new file. Throws Error.
  StagedFile(const FoundFile& file, std::string_view bytes, std::optional<mode_t> mode_if_new = {});

  /// Renames the copy into place. Where that would lose something of the original, writes into the original instead.
  /// Throws Error, with `hint` if the file is still as it was.
  void commit(const char* hint);

 private:
  /// Removes the file that it names, unless that is cleared.
  struct Temporary {
    std::string path;
    explicit Temporary(std::string name) : path(std::move(name)) {}
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() {
      if (!path.empty()) unlink(path.c_str());
    }
  };

  void write_into_original(const char* hint);

  const FoundFile& file_;
  std::string_view bytes_;
  Temporary copy_;
  bool copy_is_alike_ = false;
};

// The copy has no manifest's extension, so that one left by a kill is never read as input.
StagedFile::StagedFile(const FoundFile& file, std::string_view bytes, std::optional<mode_t> mode_if_new)
    : file_(file), bytes_(bytes), copy_(fs::path(file.real_path).replace_filename(".patchset-XXXXXX")) {
  const os::Descriptor out(mkostemp(copy_.path.data(), O_CLOEXEC));
  if (!out) copy_.path.clear();
  if (!out || !out.write(bytes)) throw write_failure(file.name(), kNothingChanged);
  copy_is_alike_ =
      mode_if_new ? fchmod(out.get(), *mode_if_new & ~current_umask()) == 0 : make_alike(copy_.path, file.real_path);
  if (fsync(out.get()) != 0) throw write_failure(file.name(), kNothingChanged);
}

void StagedFile::commit(const char* hint) {
  if (!copy_is_alike_) return write_into_original(hint);
  if (rename(copy_.path.c_str(), file_.real_path.c_str()) != 0) throw write_failure(file_.name(), hint);
  copy_.path.clear();
}

void StagedFile::write_into_original(const char* hint) {
  const os::Descriptor out(open(file_.real_path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!out) throw write_failure(file_.name(), hint);
  if (out.write(bytes_) && ftruncate(out.get(), static_cast<off_t>(bytes_.size())) == 0 && fsync(out.get()) == 0)
    return;
  throw write_failure(file_.name(), "it may be half written; its new content is in " + std::exchange(copy_.path, ""));
}

/// Records what has been done so far. A removed file waits under another name, so that it can come back as it was.
class Journal {
 public:
  void write(const FileEdit& edit, StagedFile& copy) {
    copy.commit(kNothingChanged);
    written_.push_back(&edit);
  }

  void set_aside(const std::string& name) {
    std::string spare = fs::path(name).replace_filename(".patchset-XXXXXX");
    if (!os::Descriptor(mkostemp(spare.data(), O_CLOEXEC))) throw write_failure(name, kNothingChanged);
    if (rename(name.c_str(), spare.c_str()) == 0) return aside_.push_back({name, spare});
    const int cause = errno;
    unlink(spare.c_str());
    errno = cause;
    if (cause != ENOENT) throw write_failure(name, kNothingChanged);
  }

  void finish() const {
    for (const Aside& each : aside_) unlink(each.spare.c_str());
  }

  /// Gives the names of the files that could not be put back.
  [[nodiscard]] std::string undo() const {
    std::string stuck;
    const auto note = [&](const std::string& name) { stuck += (stuck.empty() ? "" : ", ") + name; };
    for (const Aside& each : aside_) {
      if (rename(each.spare.c_str(), each.name.c_str()) != 0) note(each.name + " (now " + each.spare + ")");
    }
    for (const FileEdit* edit : written_) {
      if (!restore(*edit)) note(edit->file.name());
    }
    return stuck;
  }

 private:
  struct Aside {
    std::string name;
    std::string spare;
  };

  static bool restore(const FileEdit& edit) {
    if (edit.read == nullptr) return unlink(edit.file.real_path.c_str()) == 0;
    const std::string old = edit.read->encode(std::string(edit.read->text()));
    return Diagnostics().attempt([&] { StagedFile(edit.file, old).commit(kNothingChanged); });
  }

  std::vector<const FileEdit*> written_;
  std::vector<Aside> aside_;
};

/// Puts each staged copy in its place, and removes the other files. If one edit fails, those before it are undone.
void replace_files(std::span<const FileEdit> edits, std::span<std::optional<StagedFile>> staged) {
  Journal journal;
  try {
    for (std::size_t position = 0; position < edits.size(); ++position) {
      if (std::optional<StagedFile>& copy = staged[position]) {
        journal.write(edits[position], *copy);
      } else {
        // Only the names that were given go, so a file that lies elsewhere stays.
        for (const std::string& name : edits[position].file.names) journal.set_aside(name);
      }
    }
  } catch (const Error& error) {
    Diagnostic fault = error.diagnostic();
    if (const std::string stuck = journal.undo(); !stuck.empty()) {
      const std::string own = fault.hint == kNothingChanged ? "" : fault.hint + "; ";
      fault.hint = own + "these were changed, and cannot be put back: " + stuck;
    }
    throw Error(fault);
  }
  journal.finish();
}

/// Puts off the signals that ask a program to stop, so that they neither leave staged files nor split the renames.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int each : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, each);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

 private:
  sigset_t before_{};
};

/// Makes the directories that new files need, and removes those again that are still empty when it ends.
class NewDirectories {
 public:
  NewDirectories() = default;
  NewDirectories(const NewDirectories&) = delete;
  NewDirectories& operator=(const NewDirectories&) = delete;
  ~NewDirectories() {
    for (auto each = made_.rbegin(); each != made_.rend(); ++each) rmdir(each->c_str());
  }

  void make(const fs::path& directory) {
    if (identify(directory) || directory == directory.root_path()) return;
    make(directory.parent_path());
    if (mkdir(directory.c_str(), ACCESSPERMS) != 0) throw write_failure(directory, kNothingChanged);
    made_.push_back(directory);
  }

 private:
  std::vector<fs::path> made_;
};

/// Locks each file's directory, which leaves nothing on disk and outlasts a rename. Every run takes them in one order.
/// A run holds its locks for a moment only, so a longer holder is something else, such as `flock . patchset`.
std::vector<os::Descriptor> lock_directories(std::span<const FileEdit> edits) {
  std::map<std::optional<FileIdentity>, fs::path> directories;
  for (const FileEdit& edit : edits) {
    const fs::path directory = fs::path(edit.file.real_path).parent_path();
    directories.emplace(identify(directory), directory);
  }
  os::allow_many_open_files();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  std::vector<os::Descriptor> locks;
  for (const auto& [identity, directory] : directories) {
    const int lock = locks.emplace_back(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get();
    while (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return locks;
}

Error changed_meanwhile(const FileEdit& edit) {
  return {Code::ChangedMeanwhile,
          {.file = edit.file.name()},
          "it has changed since it was read",
          std::string(kNothingChanged) + "; run the command again"};
}

void check_unchanged(const FileEdit& edit) {
  if (edit.read == nullptr) {
    if (os::is_on_disk(edit.file.name())) throw changed_meanwhile(edit);
    return;
  }
  const std::optional<FileIdentity> identity = identify(edit.file.real_path);
  if (!identity || identity != identify(edit.file.name()) ||
      os::read_file(edit.file.real_path, kMaxInputBytes) != edit.read->encode(std::string(edit.read->text())))
    throw changed_meanwhile(edit);
}

void check_writable(const FileEdit& edit) {
  const FoundFile& file = edit.file;
  if (edit.read == nullptr) return;
  if (!edit.bytes) {
    for (const std::string& name : file.names) {
      if (access(fs::absolute(name).parent_path().c_str(), W_OK) != 0) throw write_failure(name, kNothingChanged);
    }
    if (file.is_only_linked()) return;
  }
  std::error_code gone;
  const fs::file_status status = fs::status(file.real_path, gone);
  if (gone) throw changed_meanwhile(edit);
  if (!fs::is_regular_file(status))
    throw Error(Code::CannotWrite, {.file = file.name()}, "cannot write it: it is not a regular file", kNothingChanged);
  // The mode says what its owner wants, although root may write anything.
  constexpr fs::perms kAnyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & kAnyWrite) == fs::perms::none || access(file.real_path.c_str(), W_OK) != 0) {
    throw Error(Code::CannotWrite, {.file = file.name()}, "cannot write it: it is read-only",
                std::string(kNothingChanged) + "; make it writable" +
                    (file.below.empty() ? "" : ", or skip it with --exclude"));
  }
}

/// Stages a copy for each edit that has bytes. Each waits for the disk, so copies of existing files are made side by
/// side.
std::vector<std::optional<StagedFile>> stage_files(std::span<const FileEdit> edits, NewDirectories& directories) {
  std::vector<std::optional<StagedFile>> staged(edits.size());
  // A new mode takes the umask, which only one thread at a time can read.
  for (std::size_t position = 0; position < edits.size(); ++position) {
    const FileEdit& edit = edits[position];
    if (!edit.bytes || (edit.read != nullptr && !edit.is_program)) continue;
    if (edit.read == nullptr) directories.make(fs::path(edit.file.real_path).parent_path());
    staged[position].emplace(edit.file, *edit.bytes, edit.is_program ? ACCESSPERMS : DEFFILEMODE);
  }
  const auto stage_copy = [&](std::size_t position) {
    const FileEdit& edit = edits[position];
    if (edit.bytes && !staged[position]) staged[position].emplace(edit.file, *edit.bytes);
  };
  constexpr std::size_t kMostStagedAtOnce = 8;
  os::in_parallel(edits.size(), stage_copy, kMostStagedAtOnce);
  return staged;
}

void note_symlink(const FileEdit& edit, Diagnostics& notes) {
  const FoundFile& file = edit.file;
  if ((edit.bytes && file.below.empty()) || !file.is_only_linked()) return;
  if (edit.bytes) {
    notes.info(Code::Applied, {.file = file.name()}, "this is a symlink, so the change is in " + file.real_path);
  } else {
    notes.info(Code::NotKept, {.file = file.name()},
               "this symlink is removed, and its target stays: " + file.real_path);
  }
}

void remove_empty_directories_above(const fs::path& file) {
  fs::path directory = file.parent_path();
  while (rmdir(directory.c_str()) == 0) directory = directory.parent_path();
}

}  // namespace

FileEdit edit_of(const std::string& path, const SourceText* read, std::optional<std::string> bytes) {
  std::error_code fault;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), fault);
  if (fault) {
    throw Error(Code::CannotWrite, {.file = path}, "cannot write it: " + os::describe_errno(fault.value()),
                kNothingChanged);
  }
  return {{.names = {path}, .real_path = resolved}, read, std::move(bytes)};
}

void write_files(std::span<const FileEdit> edits, Diagnostics& notes) {
  if (edits.empty()) return;
  for (const FileEdit& edit : edits) check_writable(edit);

  const HeldSignals held;
  NewDirectories directories;
  std::vector<std::optional<StagedFile>> staged = stage_files(edits, directories);
  const std::vector<os::Descriptor> locks = lock_directories(edits);
  for (const FileEdit& edit : edits) check_unchanged(edit);

  Diagnostics links;
  for (const FileEdit& edit : edits) note_symlink(edit, links);
  replace_files(edits, staged);
  notes.append(links);
  for (const FileEdit& edit : edits) {
    if (!edit.bytes && edit.prunes) remove_empty_directories_above(edit.file.real_path);
  }
}

}  // namespace patchset::job

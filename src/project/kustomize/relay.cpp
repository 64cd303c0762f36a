#include "patchset/project/kustomize/relay.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>
#include <vector>

#include "patchset/base/diag/diagnostic.hpp"
#include "patchset/base/diag/limits.hpp"
#include "patchset/base/os/files.hpp"
#include "patchset/base/text/words.hpp"
#include "patchset/core/source/git.hpp"
#include "patchset/core/source/git_credentials.hpp"
#include "patchset/project/job/files.hpp"

namespace patchset::kustomize {
namespace {

namespace fs = std::filesystem;

/// Gives the directories that kustomize tries, in its order.
std::vector<fs::path> possible_plugin_homes() {
  std::vector<fs::path> homes;
  if (const fs::path named = os::variable("KUSTOMIZE_PLUGIN_HOME"); !named.empty()) homes.push_back(named);
  if (const fs::path config = os::variable("XDG_CONFIG_HOME"); !config.empty())
    homes.push_back(config / "kustomize/plugin");
  if (const fs::path home = os::variable("HOME"); !home.empty())
    homes.insert(homes.end(), {home / ".config/kustomize/plugin", home / "kustomize/plugin"});
  return homes;
}

using os::Descriptor;

// A call is its subject, the directory, the config and the input, with a NUL between them. The subject is one of these
// two, or the name of a forbidden program. A reply that succeeds ends in a NUL.
constexpr char kEnd = '\0';
constexpr std::string_view kPluginCall = "plugin";
constexpr std::string_view kCloneCall = "clone";

constexpr const char* kRelayVariable = "PATCHSET_RELAY";
/// kustomize sets this for a legacy plugin, and for nothing else that it starts.
constexpr const char* kPluginVariable = "KUSTOMIZE_PLUGIN_CONFIG_ROOT";

// The relay's directories of programs that this one stands in for.
constexpr const char* kForbidden = "forbidden";
constexpr const char* kWatched = "watched";

void link_to_this_program(const fs::path& link) {
  std::error_code fault;
  fs::create_directories(link.parent_path(), fault);
  if (!fault) fs::remove(link, fault);
  if (!fault) fs::create_symlink(os::this_program(), link, fault);
  os::check_temporary_write(fault, link);
}

void link_missing(const fs::path& from, const fs::path& into) {
  std::error_code unreadable;
  for (const os::DirectoryEntry& child : os::disk().list(from, unreadable)) {
    const fs::path own = into / child.path.filename();
    if (fs::is_directory(fs::symlink_status(own))) link_missing(child.path, own);
    std::error_code is_there;
    fs::create_symlink(fs::absolute(child.path), own, is_there);
  }
}

/// Turns the links to another home's directories on the way to `path` into directories, so that nothing is written
/// there.
void make_own(fs::path directory, const fs::path& path) {
  for (const fs::path& part : path.parent_path()) {
    directory /= part;
    std::error_code no_link;
    const fs::path target = fs::read_symlink(directory, no_link);
    if (no_link) continue;
    std::error_code fault;
    if (fs::remove(directory, fault)) fs::create_directory(directory, fault);
    os::check_temporary_write(fault, directory);
    link_missing(target, directory);
  }
}

/// Prints the reply, and says whether the call succeeded.
bool call_relay(const fs::path& relay, std::string_view subject, const std::string& config = "",
                const std::string& input = "") {
  const std::string call = std::string(subject) + kEnd + fs::current_path().string() + kEnd + config + kEnd + input;
  const Descriptor parent = os::connect_in(relay);
  if (!parent.write(call) || shutdown(parent.get(), SHUT_WR) != 0) return false;
  const std::string reply = os::read_descriptor(parent.get(), "the reply", kMaxInputBytes);
  return reply.ends_with(kEnd) && os::write_all(STDOUT_FILENO, std::string_view(reply).substr(0, reply.size() - 1));
}

std::string stand_ins_of(const fs::path& relay) {
  return fmt::format("{}:{}:", (relay / kForbidden).string(), (relay / kWatched).string());
}

/// Gives PATH without the stand-ins of the relay that this process runs under, if any.
std::string users_path() {
  std::string path = os::variable("PATH");
  const std::string own = stand_ins_of(os::variable(kRelayVariable));
  if (const std::size_t start = path.find(own); start != std::string::npos) path.erase(start, own.size());
  return path;
}

/// Takes the user and password out of each http(s) URL among git's arguments, which any user can read. They are kept in
/// a private file beside the clone, since its later commands need them too. Gives the URL that had them, if any.
std::optional<source::Endpoint> take_login(std::vector<std::string>& words) {
  const std::string kept = fs::current_path().string() + ".login";
  for (std::string& word : words) {
    if (!lower_case(word).starts_with("http") || !source::has_scheme(word)) continue;
    const source::Endpoint endpoint = source::parse_endpoint(word);
    if (endpoint.user.empty()) continue;
    os::check_temporary_write(os::replace_file(kept, endpoint.url()), kept);
    word = endpoint.anonymous_url();
  }
  if (!job::identify(kept)) return std::nullopt;
  return source::parse_endpoint(os::read_file(kept, kMaxSourceFileBytes));
}

os::Exit run_git(const std::vector<std::string>& words, const std::optional<source::Endpoint>& login) {
  const auto run_with = [&](const auto& offer) {
    os::Launch launch{.arguments = words,
                      .output = [](std::string_view piece) { os::write_all(STDOUT_FILENO, piece); }};
    if (login) offer(*login, launch.environment);
    std::optional<os::Exit> exit = os::run(launch, os::Deadline::never());
    if (!exit) throw Error(Code::BuildFailed, {}, "git is not on PATH");
    return std::move(*exit);
  };
  os::Exit exit = run_with(source::offer_credentials_of);
  // As git does, we first take a lone user for a token, and then for a name whose password is kept elsewhere.
  const bool has_lone_user = login && login->user.find(':') == std::string::npos;
  return has_lone_user && source::is_failed_login(exit.errors) ? run_with(source::offer_user_of) : exit;
}

/// kustomize clones into its TMPDIR, which is the relay's directory. `checkout` and `submodule` bring the files.
int stand_in_for_git(const fs::path& relay, std::vector<std::string> words) {
  const std::string command = words.size() > 1 ? words[1] : "";
  if (fs::current_path().parent_path() != relay) os::become_program(words);
  // kustomize puts the ref last, unchecked, and an option in its place can name a program.
  if (command == "fetch" && words.back().starts_with('-'))
    throw Error(Code::InvalidUrl, {}, "the ref of a remote base may not begin with -");
  // This process still has kustomize's arguments, so it starts anew without the password.
  const std::vector<std::string> given = words;
  const std::optional<source::Endpoint> login = take_login(words);
  if (words != given) {
    setenv("PATH", (stand_ins_of(relay) + users_path()).c_str(), 1);
    os::become_program(words);
  }
  const bool brings_files = command == "checkout" || (command == "submodule" && job::identify(".gitmodules"));
  if (!brings_files && !login) os::become_program(words);

  const os::Exit exit = run_git(words, login);
  os::write_all(STDERR_FILENO, exit.errors);
  return exit.status != 0 || !brings_files || call_relay(relay, kCloneCall) ? exit.status : 1;
}

int stand_in(const fs::path& relay, std::vector<std::string> words) {
  setenv("PATH", users_path().c_str(), 1);
  if (std::getenv(kPluginVariable) != nullptr) os::become_program(words);
  if (fs::is_symlink(relay / kForbidden / words[0])) {
    call_relay(relay, words[0]);
    throw Error(Code::BuildFailed, {}, fmt::format("this build may not run {}", words[0]));
  }
  if (words[0] == "git") return stand_in_for_git(relay, words);
  if (words.size() > 1 && words[1] == "run") words.insert(words.begin() + 2, "--pull=never");
  os::become_program(words);
}

}  // namespace

fs::path plugin_home_in_use() {
  for (const fs::path& home : possible_plugin_homes()) {
    if (job::identify(home)) return home;
  }
  return {};
}

fs::path plugin_home() {
  if (fs::path named = os::variable("KUSTOMIZE_PLUGIN_HOME"); !named.empty()) return named;
  if (fs::path used = plugin_home_in_use(); !used.empty()) return used;
  const std::vector<fs::path> homes = possible_plugin_homes();
  return homes.empty() ? fs::path() : homes.front();
}

fs::path plugin_path(std::string_view api_version, std::string_view kind) {
  fs::path path = fs::path(api_version) / lower_case(kind) / kind;
  const auto leads_away = [](const fs::path& part) { return part == ".." || part == "/"; };
  if (std::ranges::any_of(path, leads_away) || std::ranges::count(api_version, '/') > 1) {
    throw Error(Code::InvalidConfig, {}, fmt::format("{} is no apiVersion", api_version),
                "write `apiVersion: patchset.dev/v1`");
  }
  return path;
}

Relay::Relay(Handlers handlers) : handlers_(std::move(handlers)), listener_(os::listen_in(directory_.path())) {
  if (!stop_.reader) os::check_temporary_write({errno, std::generic_category()}, directory_.path());
  std::error_code fault;
  fs::create_directory(directory_.path() / "plugin", fault);
  os::check_temporary_write(fault, directory_.path());
  thread_ = std::thread([this] { answer_calls(); });
}

Relay::~Relay() {
  stop_.writer.close();
  if (thread_.joinable()) thread_.join();
}

void Relay::finish() {
  stop_.writer.close();
  thread_.join();
  if (fault_) std::rethrow_exception(fault_);
}

void Relay::answer_calls() {
  while (const Descriptor caller = os::next_caller(listener_, stop_.reader)) {
    try {
      // If this cannot be written, the plugin fails, and kustomize with it.
      const std::string call = os::read_descriptor(caller.get(), "kustomize's resources", kMaxInputBytes);
      if (const std::optional<std::string> reply = answer(call)) os::write_all(caller.get(), *reply + kEnd);
    } catch (...) {
      fault_ = std::current_exception();
    }
  }
  listener_.close();
}

std::optional<std::string> Relay::answer(const std::string& call) const {
  std::size_t next = 0;
  const auto field = [&] {
    const std::size_t end = call.find(kEnd, next);
    if (end == std::string::npos) throw Error(Code::BuildFailed, {}, "kustomize's call of the plugin was cut short");
    const std::size_t begin = std::exchange(next, end + 1);
    return call.substr(begin, end - begin);
  };
  const std::string subject = field();
  PluginCall fields{field(), field(), call.substr(next)};
  if (subject == kPluginCall) return handlers_.run_plugin(std::move(fields));
  if (subject == kCloneCall) {
    handlers_.prepare_clone(fields.directory);
  } else {
    handlers_.note_refusal(subject);
  }
  return "";
}

void Relay::serve(std::string_view api_version, std::string_view kind) {
  const fs::path path = plugin_path(api_version, kind);
  make_own(directory_.path() / "plugin", path);
  link_to_this_program(directory_.path() / "plugin" / path);
}

void Relay::offer_plugins_of(const fs::path& home) { link_missing(home, directory_.path() / "plugin"); }

void Relay::forbid(const char* program) { link_to_this_program(directory_.path() / kForbidden / program); }

void Relay::watch_clones() { link_to_this_program(directory_.path() / kWatched / "git"); }

void Relay::forbid_pulls() { link_to_this_program(directory_.path() / kWatched / "docker"); }

os::Environment Relay::environment() const {
  const fs::path& own = directory_.path();
  os::Environment environment;
  environment.set("PATH", stand_ins_of(own) + users_path());
  environment.set(kRelayVariable, own.string());
  environment.unset(kPluginVariable);
  environment.set("KUSTOMIZE_PLUGIN_HOME", (own / "plugin").string());
  environment.set("TMPDIR", own.string());
  return environment;
}

std::optional<int> act_as_relay(std::span<const char* const> words) {
  const fs::path relay = os::variable(kRelayVariable);
  if (relay.empty() || words.empty()) return std::nullopt;
  const fs::path started_as = words[0];
  try {
    if (words.size() > 1 && started_as.string().starts_with((relay / "plugin/").string())) {
      const std::string config = os::read_file(words[1], kMaxSourceFileBytes);
      const std::string input = os::read_descriptor(STDIN_FILENO, "<stdin>", kMaxInputBytes);
      return call_relay(relay, kPluginCall, config, input) ? 0 : 1;
    }
    std::vector<std::string> command(words.begin(), words.end());
    command[0] = started_as.filename();
    if (!fs::is_symlink(relay / kForbidden / command[0]) && !fs::is_symlink(relay / kWatched / command[0]))
      return std::nullopt;
    return stand_in(relay, std::move(command));
  } catch (const Error& error) {
    os::write_all(STDERR_FILENO, fmt::format("patchset: {}\n", error.what()));
    return 1;
  }
}

}  // namespace patchset::kustomize

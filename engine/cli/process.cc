#include "mrlocal/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "mrlocal/text.h"
#include "runtime/system.h"
#include "runtime/units.h"

namespace mrlocal {
namespace {

using namespace detail;
using namespace std::chrono_literals;

constexpr std::size_t portion = 64 * kib;
constexpr auto patience = 2s;

struct Pipe {
  explicit Pipe(const std::string& program) {
    std::array<int, 2> ends{};
    if (sys::call("pipe", [&] { return ::pipe2(ends.data(), O_CLOEXEC); }) == -1) {
      sys::fail(Error::Kind::job, "start", program);
    }
    reader = {ends[0], program, Error::Kind::job};
    writer = {ends[1], program, Error::Kind::job};
  }

  sys::File reader;
  sys::File writer;
};

std::vector<std::string> merged_environment(const std::vector<std::string>& additions) {
  std::map<std::string_view, std::string_view> by_name;
  const auto add = [&](std::string_view entry) {
    by_name[entry.substr(0, entry.find('='))] = entry;
  };
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  std::ranges::for_each(additions, add);
  std::vector<std::string> entries;
  entries.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) entries.emplace_back(entry);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

pid_t spawn(Process::Spec& spec, std::array<const sys::File*, 3> standard) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
  };
  for (int number = 0; const sys::File* const end : standard) {
    ::posix_spawn_file_actions_adddup2(&actions, end->descriptor(), number++);
  }
  if (!spec.directory.empty())
    ::posix_spawn_file_actions_addchdir_np(&actions, spec.directory.c_str());
  // A process group of its own lets us kill a whole pipeline. The signals that we ignore, it must
  // not.
  sigset_t restored;
  ::sigemptyset(&restored);
  ::sigaddset(&restored, SIGPIPE);
  ::sigaddset(&restored, SIGXFSZ);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> environment = merged_environment(spec.environment);
  pid_t pid = 0;
  const auto start = [&] {
    errno = ::posix_spawnp(&pid, spec.arguments[0].c_str(), &actions, &attributes,
                           pointers_to(spec.arguments).data(), pointers_to(environment).data());
    return errno == 0 ? 0 : -1;
  };
  if (sys::call("spawn", start) == -1) sys::fail(Error::Kind::job, "start", spec.arguments[0]);
  return pid;
}

// One of the child's outputs.
struct Drain {
  // Reads once, and hands on the lines that are complete.
  void read(std::size_t longest_line) {
    char* const start = pending.room(portion);
    const std::string_view fresh(start, pipe.read_some({start, portion}));
    if (fresh.empty()) return close();
    // A child that writes word by word would otherwise spend its time waking us.
    if (fresh.size() < kib && ++small_reads > 100) std::this_thread::sleep_for(200us);
    pending.set_end(start + fresh.size());
    // A final CR waits, since LF may follow.
    const std::size_t last =
        fresh.substr(0, fresh.size() - fresh.ends_with('\r')).find_last_of("\n\r");
    if (last != fresh.npos) {
      take({pending.data(), start + last + 1});
      const std::string_view rest = fresh.substr(last + 1);
      std::memmove(pending.data(), rest.data(), rest.size());
      pending.set_end(pending.data() + rest.size());
    } else if (pending.size() > longest_line) {
      throw Error(
          Error::Kind::limit,
          to_text(quote(pipe.name()), " wrote a line past the limit of ", size_text(longest_line)));
    }
  }

  void close() {
    pipe = sys::File();
    if (pending.size() > 0) take(pending.view());
    pending.clear();
  }

  sys::File pipe;
  std::function<void(std::string_view)> take;
  ByteBuffer pending;
  std::size_t small_reads = 0;
};

}  // namespace

class Process::Child {
 public:
  explicit Child(Spec spec) : spec_(std::move(spec)) {
    Pipe input(spec_.arguments[0]);
    Pipe output(spec_.arguments[0]);
    Pipe error(spec_.arguments[0]);
    for (const Pipe* const busy : {&input, &output})
      ::fcntl(busy->writer.descriptor(), F_SETPIPE_SZ, 4 * portion);
    ::fcntl(input.writer.descriptor(), F_SETFL, O_NONBLOCK);
    input_ = std::move(input.writer);
    drains_[0].pipe = std::move(output.reader);
    drains_[0].take = spec_.on_output ? spec_.on_output : [](std::string_view) {};
    drains_[1].pipe = std::move(error.reader);
    drains_[1].take = [this](std::string_view lines) { take_error(lines); };
    pid_ = spawn(spec_, {&input.reader, &output.writer, &error.writer});
  }

  // The child is not reaped before this, so its number cannot have gone to another group.
  ~Child() {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);
    while (::waitpid(pid_, nullptr, 0) == -1 && errno == EINTR) {
    }
  }

  void write(std::string_view bytes) {
    if (unsent_.size() + bytes.size() < portion) return unsent_.append(bytes);
    send(unsent_.view());
    unsent_.clear();
    if (bytes.size() < portion / 4) return unsent_.append(bytes);
    send(bytes);
  }

  std::string finish() {
    send(unsent_.view());
    input_ = sys::File();
    while (drains_[0].pipe) serve();
    for (auto pause = 20us; !has_ended(); pause = std::min(2 * pause, 20'000us)) {
      if (drains_[1].pipe) {
        serve();
      } else {
        if (spec_.check) spec_.check();
        std::this_thread::sleep_for(pause);
      }
    }
    last_sign_of_life_ = std::chrono::steady_clock::now();
    ::kill(-pid_, SIGKILL);  // What it left running could write to standard error for ever.
    while (drains_[1].pipe && drains_[1].pipe.await(POLLIN) && !gave_up())
      drains_[1].read(spec_.longest_line);
    drains_[1].close();
    const int code = ending_.si_status;
    if (ending_.si_code == CLD_EXITED) return code == 0 ? "" : to_text("exited with status ", code);
    return to_text("was killed by signal ", code, " (", ::strsignal(code), ")");
  }

  const std::string& error_tail() const { return error_tail_; }
  bool abandoned_output() const { return abandoned_output_; }

 private:
  void send(std::string_view bytes) {
    while (!bytes.empty() && input_) {
      if (!serve()) continue;
      const ssize_t sent = sys::call(
          "write", [&] { return ::write(input_.descriptor(), bytes.data(), bytes.size()); });
      if (sent >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(sent));
      } else if (errno == EPIPE) {
        input_ = sys::File();
      } else if (errno != EAGAIN) {
        sys::fail(Error::Kind::job, "write to", input_.name());
      }
    }
  }

  // Waits a moment for any pipe, and reads those that are ready. Returns whether the input is.
  bool serve() {
    constexpr int moment_ms = 50;
    if (spec_.check) spec_.check();
    std::array<pollfd, 3> pipes = {{{drains_[0].pipe.descriptor(), POLLIN, 0},
                                    {drains_[1].pipe.descriptor(), POLLIN, 0},
                                    {input_.descriptor(), POLLOUT, 0}}};
    const int ready =
        sys::call("poll", [&] { return ::poll(pipes.data(), pipes.size(), moment_ms); });
    if (ready == -1) sys::fail(Error::Kind::job, "wait for", spec_.arguments[0]);
    if (pipes[0].revents != 0 || pipes[2].revents != 0 || !has_ended()) {
      last_sign_of_life_ = std::chrono::steady_clock::now();
    } else if (gave_up()) {
      input_ = sys::File();
      abandoned_output_ = static_cast<bool>(drains_[0].pipe);
      drains_[0].close();
    }
    for (std::size_t i = 0; i < drains_.size(); ++i) {
      if (pipes[i].revents != 0) drains_[i].read(spec_.longest_line);
    }
    return pipes[2].revents != 0;
  }

  // The child is gone, and what it left behind holds the pipes open but does not use them.
  bool gave_up() const { return std::chrono::steady_clock::now() - last_sign_of_life_ > patience; }

  bool has_ended() {
    const auto peek = [&] {
      return ::waitid(P_PID, static_cast<id_t>(pid_), &ending_, WEXITED | WNOHANG | WNOWAIT);
    };
    if (sys::call("waitid", peek) == -1)
      sys::fail(Error::Kind::job, "wait for", spec_.arguments[0]);
    return ending_.si_pid != 0;
  }

  void take_error(std::string_view lines) {
    constexpr std::size_t kept = 1500;
    error_tail_ += lines.substr(lines.size() - std::min(lines.size(), 2 * kept));
    if (error_tail_.size() > kept) {
      const std::size_t line = error_tail_.find('\n', error_tail_.size() - kept);
      error_tail_.erase(0, line < error_tail_.size() - 1 ? line + 1 : error_tail_.size() - kept);
    }
    if (spec_.on_error) spec_.on_error(lines);
  }

  Spec spec_;
  pid_t pid_ = 0;
  sys::File input_;
  ByteBuffer unsent_;
  std::array<Drain, 2> drains_;
  std::chrono::steady_clock::time_point last_sign_of_life_ = std::chrono::steady_clock::now();
  bool abandoned_output_ = false;
  siginfo_t ending_{};
  std::string error_tail_;
};

Process::Process(Spec spec) : child_(std::make_unique<Child>(std::move(spec))) {}
Process::~Process() = default;

void Process::write(std::string_view bytes) { child_->write(bytes); }
std::string Process::finish() { return child_->finish(); }
const std::string& Process::error_tail() const { return child_->error_tail(); }
bool Process::abandoned_output() const { return child_->abandoned_output(); }

}  // namespace mrlocal

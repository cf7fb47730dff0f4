#include "mrlocal/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "cli/process_group.h"
#include "mrlocal/text.h"
#include "runtime/system.h"
#include "runtime/units.h"

namespace mrlocal {
namespace {

using namespace detail;
using namespace std::chrono_literals;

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

// A parent that ignores SIGCHLD passes that on to us, and the kernel would discard our children's
// exit statuses.
void stop_ignoring_children() {
  struct sigaction action{};
  ::sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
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
  // Reads up to `portion` bytes, and hands on the lines that are complete.
  void read(std::size_t portion, std::size_t longest_line) {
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
      if (pending.size() > 4 * portion) {  // One long line must not keep its memory.
        ByteBuffer smaller;
        smaller.append(rest);
        pending = std::move(smaller);
      } else {
        std::memmove(pending.data(), rest.data(), rest.size());
        pending.set_end(pending.data() + rest.size());
      }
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

// Tells whether the processes that a child left behind are at work, or only linger, as a server or
// a loop that reports progress does.
class IdleTimer {
 public:
  using Clock = std::chrono::steady_clock;

  explicit IdleTimer(pid_t group)
      : group_(group), seen_(activity_of_group(group).value_or(GroupActivity{})) {}

  void note_error_output() { wrote_errors_ = true; }

  // Whether a whole period of `patience` has gone by without work. If there was any, starts
  // another.
  bool has_expired(std::chrono::milliseconds patience) {
    const Clock::duration elapsed = Clock::now() - start_;
    if (elapsed < patience) return false;
    const IdleTimer next(group_);
    // Reporting in a loop takes time too, so more is asked of a process that does. The sum falls
    // when a member that has worked ends.
    const Clock::duration least = wrote_errors_ ? elapsed / 2 : elapsed / 50;
    // On a busy machine, a process with work to do may get no time at all.
    const bool has_worked =
        std::chrono::abs(next.seen_.processor_time - seen_.processor_time) > least ||
        (next.seen_.is_runnable && !wrote_errors_);
    *this = next;
    return !has_worked;
  }

 private:
  pid_t group_;
  GroupActivity seen_;
  Clock::time_point start_ = Clock::now();
  bool wrote_errors_ = false;
};

}  // namespace

class Process::Child {
 public:
  explicit Child(Spec spec)
      : spec_(std::move(spec)), portion_(std::max(spec_.pipe_size / 2, 4 * kib)) {
    Pipe input(spec_.arguments[0]);
    Pipe output(spec_.arguments[0]);
    Pipe error(spec_.arguments[0]);
    for (const Pipe* const busy : {&input, &output})
      ::fcntl(busy->writer.descriptor(), F_SETPIPE_SZ, 2 * portion_);
    ::fcntl(input.writer.descriptor(), F_SETFL, O_NONBLOCK);
    input_ = std::move(input.writer);
    drains_[0].pipe = std::move(output.reader);
    drains_[0].take = spec_.on_output ? spec_.on_output : [](std::string_view) {};
    drains_[1].pipe = std::move(error.reader);
    drains_[1].take = [this](std::string_view lines) { take_error(lines); };
    stop_ignoring_children();
    pid_ = spawn(spec_, {&input.reader, &output.writer, &error.writer});
    unread_input_ = std::move(input.reader);
  }

  ~Child() {
    kill_group();
    if (ending_) return;
    ::kill(pid_, SIGKILL);
    while (::waitpid(pid_, nullptr, 0) == -1 && errno == EINTR) {
    }
  }

  void write(std::string_view bytes) {
    if (unsent_.size() + bytes.size() < portion_) return unsent_.append(bytes);
    send(unsent_.view());
    unsent_.clear();
    if (bytes.size() < portion_ / 4) return unsent_.append(bytes);
    send(bytes);
  }

  std::string finish() {
    send(unsent_.view());
    input_ = sys::File();
    while (!is_over_) serve();
    count_lines_left_in_pipe();
    if (WIFEXITED(*ending_)) {
      const int status = WEXITSTATUS(*ending_);
      return status == 0 ? "" : to_text("exited with status ", status);
    }
    const int signal = WTERMSIG(*ending_);
    return to_text("was killed by signal ", signal, " (", ::strsignal(signal), ")");
  }

  const std::string& error_tail() const { return error_tail_; }
  bool left_idle_process() const { return left_idle_process_; }
  std::uint64_t unread_lines() const { return unread_lines_; }

 private:
  static constexpr std::chrono::nanoseconds longest_pause = 50ms;

  void send(std::string_view bytes) {
    while (!bytes.empty() && !is_over_) {
      if (!serve()) continue;
      const ssize_t sent = sys::call(
          "write", [&] { return ::write(input_.descriptor(), bytes.data(), bytes.size()); });
      if (sent >= 0) {
        bytes.remove_prefix(static_cast<std::size_t>(sent));
      } else if (errno != EAGAIN) {
        sys::fail(Error::Kind::job, "write to", input_.name());
      }
    }
    count_unread(bytes);
  }

  void count_unread(std::string_view bytes) {
    unread_lines_ += static_cast<std::uint64_t>(std::ranges::count(bytes, '\n'));
  }

  void count_lines_left_in_pipe() {
    for (int size = 0; ::ioctl(unread_input_.descriptor(), FIONREAD, &size) == 0 && size > 0;) {
      char* const start = unsent_.room(portion_);
      count_unread({start, unread_input_.read_some({start, portion_})});
    }
  }

  // Waits a moment for any pipe, and reads those that are ready. Returns whether the input is.
  bool serve() {
    if (spec_.check) spec_.check();
    std::array<pollfd, 3> pipes = {{{drains_[0].pipe.descriptor(), POLLIN, 0},
                                    {drains_[1].pipe.descriptor(), POLLIN, 0},
                                    {input_.descriptor(), POLLOUT, 0}}};
    // A child that has closed both outputs is most likely just about to end.
    if (!has_open_output()) pause_ = std::min(2 * pause_, longest_pause);
    const timespec pause = {0, (has_open_output() ? longest_pause : pause_).count()};
    if (sys::call("poll", [&] { return ::ppoll(pipes.data(), pipes.size(), &pause, nullptr); }) ==
        -1)
      sys::fail(Error::Kind::job, "wait for", spec_.arguments[0]);
    for (std::size_t i = 0; i < drains_.size(); ++i) {
      if (pipes[i].revents != 0) drains_[i].read(portion_, spec_.longest_line);
    }
    if (idle_ && pipes[1].revents != 0) idle_->note_error_output();
    if (pipes[0].revents != 0 || pipes[2].revents != 0) {
      idle_.reset();
    } else if (has_ended()) {
      watch_what_is_left();
    }
    return pipes[2].revents != 0;
  }

  bool has_open_output() const { return drains_[0].pipe || drains_[1].pipe; }

  bool has_ended() {
    if (ending_) return true;
    int status = 0;
    const pid_t ended = sys::call("waitpid", [&] { return ::waitpid(pid_, &status, WNOHANG); });
    if (ended == -1) sys::fail(Error::Kind::job, "wait for", spec_.arguments[0]);
    if (ended != 0) ending_ = status;
    return ended != 0;
  }

  // After the child's end. What it started is in its process group, or holds its outputs open.
  void watch_what_is_left() {
    group_exists_ = group_exists_ && ::kill(-pid_, 0) == 0;
    if (has_open_output() || (group_exists_ && activity_of_group(pid_))) {
      if (!idle_) idle_.emplace(pid_);
      if (!idle_->has_expired(spec_.patience)) return;
      left_idle_process_ = true;
    }
    is_over_ = true;
    kill_group();
    for (Drain& drain : drains_) drain.close();
  }

  // Once the group is gone, its number may go to another.
  void kill_group() {
    if (std::exchange(group_exists_, false)) ::kill(-pid_, SIGKILL);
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
  // Half a pipe, so that the child works on one half while we fill the other.
  std::size_t portion_;
  pid_t pid_ = 0;
  sys::File input_;
  sys::File unread_input_;  // The child's end of that pipe, to see what it leaves there.
  ByteBuffer unsent_;
  std::uint64_t unread_lines_ = 0;
  std::array<Drain, 2> drains_;
  std::chrono::nanoseconds pause_ = 10us;

  std::optional<int> ending_;  // From waitpid.
  bool group_exists_ = true;
  std::optional<IdleTimer> idle_;
  bool left_idle_process_ = false;
  bool is_over_ = false;  // Nothing is left to wait for.
  std::string error_tail_;
};

Process::Process(Spec spec) : child_(std::make_unique<Child>(std::move(spec))) {}
Process::~Process() = default;

void Process::write(std::string_view bytes) { child_->write(bytes); }
void Process::write_all(std::initializer_list<std::string_view> texts) {
  for (const std::string_view bytes : texts) child_->write(bytes);
}
std::string Process::finish() { return child_->finish(); }
const std::string& Process::error_tail() const { return child_->error_tail(); }
bool Process::left_idle_process() const { return child_->left_idle_process(); }
std::uint64_t Process::unread_lines() const { return child_->unread_lines(); }

}  // namespace mrlocal

// The `out` that map, reduce and their hooks receive. It belongs to one thread, for one call.
//
//   void map(std::string_view line, auto& out) const {
//     if (line.size() < 4) out.fail("the line has no year");  // Names the file and the line.
//     out.counter("Lines", "read") += 1;
//     out.emit(line.substr(0, 4), out.offset());
//   }

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrlocal/configuration.h"
#include "mrlocal/detail/argument.h"
#include "mrlocal/detail/batcher.h"
#include "mrlocal/detail/view_store.h"
#include "mrlocal/detail/worker_state.h"
#include "mrlocal/text.h"

namespace mrlocal {
namespace detail {
// Context::fail. It is given no pointer to `out`, which can then stay in a loop's registers.
[[noreturn]] void fail_record(WorkerState& worker, std::string_view problem);
}  // namespace detail

// One of a job's further outputs, as `out.named` gives it.
class NamedOutput {
 public:
  // Writes a line of text, of any types in types.h.
  template <class Key, class Value>
  void emit(const Key& key, const Value& value) const {
    write(to_text(key), to_text(value), !std::same_as<Key, None> && !std::same_as<Value, None>);
  }

 private:
  friend class Context;
  NamedOutput(detail::WorkerState& worker, std::string_view name) : worker_(worker), name_(name) {}
  void write(std::string_view key, std::string_view value, bool has_separator) const;

  detail::WorkerState& worker_;
  std::string name_;
};

// All that `out` offers besides `emit`.
class Context {
 public:
  explicit Context(detail::WorkerState& worker) : worker_(worker) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // This thread's share of a counter: `out.counter("Lines", "skipped") += 1`.
  std::int64_t& counter(std::string_view group, std::string_view name) {
    return worker_.counters.at(group, name);
  }
  void add_counters(const Counters& counters) { worker_.counters += counters; }
  // This thread's share of the engine's own counts, for a job that combines or groups by itself.
  Totals& totals() { return worker_.totals; }

  const Configuration& config() const;
  // This thread's part of the memory budget, to size buffers by; and the largest record allowed.
  std::size_t memory_share() const;
  std::size_t record_limit() const;

  // A directory for files on the side, as Hadoop's getWorkOutputPath: all that is in it is
  // published with the parts, or removed if the job fails. Empty unless the job's output is a
  // directory.
  const std::string& work_output_path() const;

  // As Hadoop's MultipleOutputs: `out.named("rejects").emit(key, value)` writes to rejects-m-NNNNN
  // in map, and to rejects-r-NNNNN in reduce, where NNNNN is `task()`. The name is of letters and
  // digits, and the job's output must be a directory.
  NamedOutput named(std::string_view name) const { return {worker_, name}; }

  // In map: the record's file, which of the Input's sources or of the arguments of `inputs` led to
  // it, and the record's offset in the file's decoded bytes.
  std::string_view file() const { return worker_.task.file; }
  std::size_t source() const { return worker_.task.source; }
  std::uint64_t offset() const {
    return worker_.text_offset + static_cast<std::uint64_t>(worker_.record - worker_.text);
  }

  // In a stateful mapper, the number of its split; in reduce, of its part. In any mapper, it and
  // then `offset` rise in the order of the input.
  std::size_t task() const { return worker_.task.number; }
  // In a stateful mapper, the bytes of the file that make the split.
  std::uint64_t split_start() const { return worker_.task.split_start; }
  std::uint64_t split_length() const { return worker_.task.split_length; }

  // The record's file, line and offset, for a message. Slow; empty outside map.
  std::string place() const;
  // Fails the job with an Error that gives the place and the problem.
  [[noreturn]] void fail(std::string_view problem) const { detail::fail_record(worker_, problem); }
  // The same for `part`, a piece of the text that map_block was given.
  [[noreturn]] void fail(std::string_view problem, std::string_view part) const {
    worker_.record = part.data();
    fail(problem);
  }
  // For an input format: `text`, which lies in a buffer of its own, as a view that lasts for as
  // long as the job may use what `map` is given.
  std::string_view keep(std::string_view text) const {
    return worker_.view_keeper != nullptr ? worker_.view_keeper->keep(text) : text;
  }
  void warn(std::string_view message) const;
  // Throws if the job has failed or been cancelled. For code that runs long without emitting.
  void check_cancelled() const;

 private:
  detail::WorkerState& worker_;
};

template <class Key, class Value>
class Emitter : public Context {
 public:
  Emitter(detail::WorkerState& worker, detail::Sink::Local& sink)
      : Context(worker), batcher_(sink, detail::ValueLayout::of<Value>(), worker) {}

  // Views need only last until this returns. A number that might lose its value does not compile.
  [[gnu::always_inline]] void emit(detail::Argument<Key> key, detail::Argument<Value> value) {
    batcher_.add<Value>(detail::ArgumentFor<Key>::unwrap(key),
                        detail::ArgumentFor<Value>::unwrap(value));
  }

  // A buffer for a rewritten copy of the input, such as a lower-cased one. Keys and values inside
  // it are emitted without being copied, so leave them unchanged. It lasts until the next call of
  // `scratch`, or of the job's member.
  char* scratch(std::size_t size) { return batcher_.scratch(size); }

 protected:
  detail::Batcher batcher_;
};

}  // namespace mrlocal

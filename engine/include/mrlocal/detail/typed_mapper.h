// The loops that call a job's `map`, for each kind of input.

#pragma once

#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "mrlocal/detail/dense_emitter.h"
#include "mrlocal/detail/feeds.h"

namespace mrlocal::detail {

// An Emitter with its engine side showing.
template <class Out>
struct OpenEmitter : Out {
  using Out::Out;
  Out& face() { return *this; }
  Batcher& batcher() { return this->batcher_; }
};

// The job whose members an operator calls: the one that all share, or with `stateful` a copy.
template <class Job, bool stateful>
class JobInUse {
 public:
  explicit JobInUse(const Job& job) : shared_(job) {}

  void begin() {
    if constexpr (stateful) copy_.emplace(shared_);
  }
  void end() { copy_.reset(); }
  const Job& shared() const { return shared_; }
  auto* operator->() { return &**this; }
  auto& operator*() {
    if constexpr (stateful) {
      return *copy_;
    } else {
      return shared_;
    }
  }

 private:
  const Job& shared_;
  std::optional<Job> copy_;
};

// Inlines all that a loop calls, and unrolls short loops in that, even at -O2.
#ifdef __clang__
#define MRLOCAL_TIGHT_LOOP [[gnu::flatten]]
#else
#define MRLOCAL_TIGHT_LOOP [[gnu::flatten, gnu::optimize("peel-loops")]]
#endif

template <class Job, class... Feeds>
class TypedMapper final : public Mapper {
 public:
  TypedMapper(const Job& job, const std::tuple<Feeds...>& feeds, WorkerState& worker,
              Sink::Local& sink)
      : job_(job),
        feeds_(feeds),
        worker_(worker),
        out_(worker, sink),
        dense_{worker, Dense<Job> ? sink.make_dense_array() : DenseArray(), out_.face()},
        views_(*worker.context) {}

  void begin(Position first) override {
    out_.batcher().begin(first);
    job_.begin();
    if constexpr (BeginsMap<Job>) run([](auto& job, auto& out) { job.begin_map(out); });
  }

  void end(Position next) override {
    if constexpr (EndsMap<Job>) run([](auto& job, auto& out) { job.end_map(out); });
    out_.batcher().end(next);
    job_.end();
    views_.clear();
  }

  void borrow(std::string_view text) override { out_.batcher().borrow(StableText(text)); }

  void map_text([[maybe_unused]] std::span<const std::string_view> texts) override {
    if constexpr ((std::same_as<Feeds, TextFeed> || ...)) {
      run([texts, &worker = worker_](auto& job, auto& out) {
        for (const std::string_view text : texts) {
          worker.record = text.data();
          if constexpr (MapsBlocks<Job>) {
            job.map_block(text, out);
          } else {
            job.map(text, out);
          }
        }
      });
    }
  }

  void map_block(const FileFormat& format, std::string_view block) override {
    with_feed([&]<class Feed>(const Feed& /*feed*/) {
      if constexpr (is_a<Feed, FormatFeed>) read_block(Feed::opened(format), block);
    });
  }

  void map_elements(std::size_t first, std::size_t last) override {
    with_feed([&]<class Feed>(const Feed& feed) {
      if constexpr (is_a<Feed, RangeFeed>) {
        run_typed([&feed, first, last](auto& job, auto& out) {
          using Difference = std::iter_difference_t<decltype(feed.begin())>;
          auto element = feed.begin() + static_cast<Difference>(first);
          for (std::size_t i = first; i != last; ++i, ++element) job.map(*element, out);
        });
      }
    });
  }

  std::size_t map_encoded(std::string_view& records, std::size_t most) override {
    std::size_t taken = 0;
    with_feed([&]<class Feed>(const Feed& /*feed*/) {
      if constexpr (is_a<Feed, ResultFeed>) {
        Decoder keys(keeper()), values(keeper());
        taken = run([&](auto& job, auto& out) {
          return take_records(records, most, [&](Record record) {
            job.map(Feed::decode(record, keys, values), out);
          });
        });
      }
    });
    return taken;
  }

 private:
  ViewKeeper* keeper() { return StatefulMap<Job> && KeepsViews<Job> ? &views_ : nullptr; }

  // Calls `use(feed)` on that of the worker's task.
  void with_feed(auto use) {
    std::apply(
        [&](const Feeds&... feeds) {
          std::size_t input = 0;
          ((input++ == worker_.task.input ? use(feeds) : void()), ...);
        },
        feeds_);
  }

  void read_block(const auto& format, std::string_view block) {
    worker_.record = block.data();
    worker_.view_keeper = keeper();
    worker_.totals.map_input_records += run_typed([&format, block, &worker = worker_](auto& job,
                                                                                      auto& out) {
      std::uint64_t count = 0;
      Context context(worker);
      format.read(block, context, [&]<class... Ts>(std::string_view bytes, const Ts&... arguments) {
        constexpr bool maps = Maps<Job, Ts...>;
        static_assert(maps, "`map` must take what the input format gives, then `out`");
        worker.record = bytes.data();
        ++count;
        if constexpr (maps) job.map(arguments..., out);
      });
      return count;
    });
  }

  // Calls `loop(job, out)`.
  auto run(auto loop) {
    if constexpr (NumbersKeys<Job>) {
      DenseEmitter<Job> out(job_.shared(), dense_);
      return loop(*job_, out);
    } else {
      return loop(*job_, out_.face());
    }
  }

  // The same for typed records. With dense keys, the loop is then so short that all of it is
  // inlined.
  auto run_typed(auto loop) {
    if constexpr (Dense<Job>) {
      if (dense_.array.totals != nullptr) return run_tight(loop);
    }
    return run(loop);
  }

  template <class Loop>
  MRLOCAL_TIGHT_LOOP auto run_tight(Loop loop) {
    // The members of a local copy need not be read again after every store.
    constexpr bool is_small = std::is_trivially_copy_constructible_v<Job> && sizeof(Job) <= 64;
    std::conditional_t<is_small, const Job, const Job&> job = *job_;
    DenseEmitter<Job> out(job_.shared(), dense_);
    if (!out.has_array()) __builtin_unreachable();  // So the loop has no call left in it.
    return loop(job, out);
  }

  JobInUse<Job, StatefulMap<Job>> job_;
  const std::tuple<Feeds...>& feeds_;
  WorkerState& worker_;
  OpenEmitter<MapOut<Job>> out_;
  DenseTarget<Job> dense_;
  ViewStore views_;
};

#undef MRLOCAL_TIGHT_LOOP

}  // namespace mrlocal::detail

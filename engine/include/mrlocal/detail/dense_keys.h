// Numbers the keys of a job that has a `key_count`, a key of one byte, or `None`. The numbers are
// in the order of the keys.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mrlocal/detail/fold.h"

namespace mrlocal::detail {

template <class Job>
struct DenseKeys {
  using Key = typename Job::Key;
  using Total = TotalOf<Job>;

  // 0 if it is known only at run time.
  static constexpr std::size_t fixed_count = [] {
    if constexpr (!CountsKeys<Job>) {
      return std::same_as<Key, None> ? 1U : 256U;
    } else if constexpr (!std::is_member_object_pointer_v<decltype(&Job::key_count)>) {
      return std::size_t{Job::key_count};
    } else {
      return 0U;
    }
  }();

  static std::size_t count(const Job& job) {
    if constexpr (CountsKeys<Job>) {
      return job.key_count > 0 ? static_cast<std::size_t>(job.key_count) : 0;
    } else {
      return fixed_count;
    }
  }

  // A key that is out of range has a number that is too.
  static std::size_t number_of([[maybe_unused]] Key key) {
    if constexpr (CountsKeys<Job>) {
      return static_cast<std::size_t>(key);  // NOLINT(bugprone-signed-char-misuse): as above
    } else if constexpr (Number<Key>) {
      return std::bit_cast<std::uint8_t>(key) ^ order_mask<Key>(false);
    } else {
      return 0;
    }
  }

  static Key key_of([[maybe_unused]] std::size_t number) {
    if constexpr (CountsKeys<Job>) {
      return static_cast<Key>(number);
    } else if constexpr (Number<Key>) {
      return std::bit_cast<Key>(static_cast<std::uint8_t>(number ^ order_mask<Key>(false)));
    } else {
      return {};
    }
  }

  // As Program::read_dense.
  static std::size_t read(const Job& job, std::span<const DenseArray> arrays, std::size_t first,
                          std::size_t last, ByteBuffer& records) {
    constexpr std::size_t key_size = flat_size<Key>;
    char* out = records.room((last - first) * (Record::max_header + key_size + sizeof(Total)));
    std::size_t count = 0;
    for (std::size_t number = first; number != last; ++number) {
      const auto total_in = [&](DenseArray array) {
        return as_decoded(load<Total>(array.totals + number * sizeof(Total)));
      };
      auto array = arrays.begin();
      while (array != arrays.end() && !array->seen[number]) ++array;
      if (array == arrays.end()) continue;
      Total total = total_in(*array);
      while (++array != arrays.end()) {
        if (array->seen[number]) merge_totals(job, total, total_in(*array));
      }
      out = encode(Record::write_header(out, key_size, flat_size<Total>), key_of(number));
      store(out, total);
      out += flat_size<Total>;
      ++count;
    }
    records.set_end(out);
    return count;
  }
};

}  // namespace mrlocal::detail

// The records of the sort benchmark, which teragen, terasort and teravalidate share.

#pragma once

#include <isa-l/crc.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrlocal::jobs::tera {

inline constexpr std::size_t record_size = 100;
inline constexpr std::size_t key_size = 10;

inline std::uint32_t checksum(std::string_view record) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(record.data()), record.size());
}

}  // namespace mrlocal::jobs::tera

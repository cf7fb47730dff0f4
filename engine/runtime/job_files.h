// The names by which a job's output is known, to the stage that writes it and the one that meets
// it.

#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace mrlocal::detail {

inline constexpr std::string_view job_marker = ".mrlocal";
inline constexpr std::string_view success_marker = "_SUCCESS";
inline constexpr std::string_view partition_list = "_partition.lst";
// By Compression.
inline constexpr std::array<std::string_view, 5> part_extensions = {"", ".gz", ".deflate", ".bz2",
                                                                    ".zst"};

// An unfinished output NAME lies in .NAME.mrlocal-XXXXXXXXXXXX beside it.
inline constexpr std::string_view staging_infix = ".mrlocal-";
inline constexpr std::size_t staging_digits = 12;

// Also Hadoop's checksum files.
bool is_marker_name(std::string_view name);
bool is_staging_name(std::string_view name);
bool has_job_marker(const std::string& directory);

}  // namespace mrlocal::detail

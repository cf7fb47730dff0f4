// Input formats find the same records however a file is read, and one job takes several inputs.

#include <gmock/gmock.h>

#include <cstdlib>

#include "support/files.h"
#include "support/jobs.h"
#include "support/reference.h"

namespace mrlocal::testing {
namespace {

using ::testing::HasSubstr;

struct Sample {
  std::uint32_t number;
  std::uint16_t tag, check;
};

// Writes each record with its offset, in input order.
struct List {
  using Key = None;
  using Value = std::string;
  void map(std::string_view text, auto& out) const {
    out.emit({}, to_text(out.offset(), ":", text));
  }
  void map(const Sample& sample, auto& out) const { map(to_text(sample.number), out); }
  void map(std::string_view name, std::size_t size, auto& out) const {
    map(to_text(name, "=", size), out);
  }
};

// Records such as ">name\nACGT\nAC\n", given as a name and a length.
struct Fasta {
  static std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t /*offset*/) {
    return std::min(text.find("\n>", from), text.size() - 1) + 1;
  }
  static void read(std::string_view block, Context& /*context*/, auto map) {
    while (!block.empty()) {
      const std::string_view record = block.substr(0, next_cut(block, 0, 0));
      map(record, record.substr(1, record.find('\n') - 1), record.size());
      block.remove_prefix(record.size());
    }
  }
};

// Each record starts with its length, so only one who has read those before can find it.
struct Prefixed {
  static constexpr bool binary = true;
  static constexpr bool cuts_anywhere = false;
  static std::size_t next_cut(std::string_view text, std::size_t from, std::uint64_t /*offset*/) {
    std::size_t cut = 0;
    while (cut <= from) cut += 1 + static_cast<std::size_t>(text[cut]);
    return cut;
  }
  static void read(std::string_view block, Context& /*context*/, auto map) {
    for (std::size_t size = 0; !block.empty(); block.remove_prefix(size)) {
      size = next_cut(block, 0, 0);
      map(block.substr(0, size), block.substr(1, size - 1));
    }
  }
};

class Formats : public ::testing::Test {
 protected:
  // As a file that is mapped, read or compressed, and as text in memory.
  void expect_records(const auto& format, const std::string& content, const std::string& expected) {
    const std::string path = sandbox.write("in", content);
    // NOLINTNEXTLINE(bugprone-command-processor): the path is our own
    ASSERT_EQ(std::system(to_text("gzip -1kf ", path).c_str()), 0);
    for (const Input& input : {Input(path), Input(path + ".gz"), Input::text(content)}) {
      Options options;
      options.threads = random.pick({1, 2, 8});
      options.chunk_size = random.pick<std::size_t>({0, content.size() / 500 + 1, 4096});
      options.mmap = random.pick({true, true, false});
      options.reducers = random.pick({0, 1});
      options.split_size = content.size() / 7 + 1;
      EXPECT_TRUE(output_of(List{}, read(format, input), options) == expected)
          << input.sources()[0].name << " of " << content.size() << " bytes";
    }
  }

  Sandbox sandbox;
  Random random{1};
};

TEST_F(Formats, BinaryRecordsFollowAHeaderAtAnyAlignment) {
  for (const std::size_t header : {0U, 3U, 54U, 70'001U}) {
    for (const std::uint32_t count : {0U, 1U, 50'000U}) {
      // Neither a byte-order mark nor a signature means anything.
      std::string content = to_text("\xEF\xBB\xBF", std::string(header, 'h')).substr(0, header);
      std::string expected;
      for (std::uint32_t i = 0; i < count; ++i) {
        const Sample sample{0x04034B50 + i, 1, 2};
        expected += to_text(content.size(), ":", sample.number, "\n");
        content.append(reinterpret_cast<const char*>(&sample), sizeof sample);
      }
      expect_records(Binary<Sample>{header}, content, expected);
    }
  }
}

TEST_F(Formats, AFileThatEndsInsideARecordOrTheHeaderIsAnError) {
  const auto message = [&](std::size_t size) {
    const std::string path = sandbox.write("in", std::string(size, '\n'));
    return std::string(
        error_of([&] { run(List{}, read(Binary<Sample>{4}, path), sandbox / "out"); }).what());
  };
  EXPECT_THAT(message(23), HasSubstr("in', offset 20: the file ends inside a record of 8 bytes"));
  EXPECT_THAT(message(3), HasSubstr("ends inside its header of 4 bytes"));
  EXPECT_THAT(message(0), HasSubstr("ends inside its header of 4 bytes"));
  EXPECT_EQ(read_tree(sandbox.path()).size(), 1);
}

TEST_F(Formats, WholeFilesAreOneRecordEachEvenIfEmpty) {
  for (const std::size_t size : {0U, 9U, 1'000'000U}) {
    const std::string content = to_text("\xFF\xFE", random.text(size, "a\n")).substr(0, size);
    expect_records(WholeFiles{}, content, "0:" + content + "\n");
  }
  Options options;
  options.memory = min_memory;
  const std::string large = sandbox.write("large", std::string(3 << 20, 'x'));
  EXPECT_THAT(error_of([&] { output_of(List{}, read(WholeFiles{}, large), options); }).what(),
              HasSubstr("limit of 2 MiB"));
}

TEST_F(Formats, LinesAndDelimitedRecordsEqualTheReference) {
  for (const std::string delimiter : {"", "|", "||", "a|\n"}) {
    for (const std::size_t size : {40U, 300'000U}) {
      const std::string content = "\xEF\xBB\xBF" + random.text(size, "aa||\r\n");
      std::string expected;
      for (const auto& [offset, text] : reference::records(content, delimiter))
        expected += to_text(offset, ":", text, "\n");
      delimiter.empty() ? expect_records(Lines{}, content, expected)
                        : expect_records(Delimited{delimiter}, content, expected);
    }
  }
}

TEST_F(Formats, AUsersFormatIsCutAnywhereOrInOrder) {
  std::string fasta, sequences, prefixed, texts;
  for (int i = 0; i < 9000; ++i) {
    const std::string text = random.text(random.below(100), "ACGT\n");
    const std::string record = to_text(">", i, "\n", text, "\n");
    sequences += to_text(fasta.size(), ":", i, "=", record.size(), "\n");
    fasta += record;
    texts += to_text(prefixed.size(), ":", text, "\n");
    prefixed += static_cast<char>(text.size()) + text;
  }
  for (int round = 0; round < 4; ++round) {
    expect_records(Fasta{}, fasta, sequences);
    expect_records(Prefixed{}, prefixed, texts);
  }
}

TEST_F(Formats, OptionsForLinesAreRefusedBesideAFormat) {
  Options options;
  options.record_delimiter = "|";
  EXPECT_EQ(error_of([&] { output_of(List{}, read(Lines{}, Input::text("a")), options); }).kind(),
            Error::Kind::usage);
}

struct Gather {
  using Key = None;
  using Value = std::string;
  Delimited input_format{";"};

  void map(std::string_view text, auto& out) const { out.emit({}, to_text(out.source(), text)); }
  void map(int number, auto& out) const { map(to_text("#", number), out); }
  void map(const std::pair<std::string_view, std::int64_t>& count, auto& out) const {
    map(to_text(count.first, "=", count.second), out);
  }
};

TEST_F(Formats, SeveralInputsKeepTheirOrderAndTheirOwnFormats) {
  ResultOf<CountByLine> counts;
  run(CountByLine{}, Input::text("b a b"), counts);
  const Input files{sandbox.write("1", "p;q"), sandbox.write("2", "r")};
  std::vector<int> numbers(5000);
  std::string listed;
  for (int& number : numbers)
    listed += to_text("2#", number = static_cast<int>(random.below(99)), "\n");
  for (const int reducers : {0, 1}) {
    Options options;
    options.threads = 4;
    options.reducers = reducers;
    const auto all = inputs(counts, files, numbers, std::vector<int>(),
                            read(Lines{}, Input::text("x;y\nz")), counts);
    EXPECT_EQ(output_of(Gather{}, all, options),
              "0a=1\n0b=2\n1p\n1q\n1r\n" + listed + "4x;y\n4z\n5a=1\n5b=2\n");
    options.overwrite = true;
    EXPECT_EQ(run(Gather{}, all, sandbox / "out", options).parts.size(), reducers == 0 ? 6 : 1);
  }
}

}  // namespace
}  // namespace mrlocal::testing

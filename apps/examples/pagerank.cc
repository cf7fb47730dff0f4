// PageRank over lines of "FROM TO". Each round reads the one before it, in memory.

#include <mrlocal/mrlocal.h>

#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace {

struct Page {
  friend auto mrlocal_fields(Page& page) { return std::tie(page.rank, page.links); }

  double rank = 0;
  std::vector<std::string> links;
};

struct ReadLinks {
  using Key = std::string_view;
  using Value = std::string_view;  // Empty for a page that is only linked to.
  using OutValue = Page;

  void map(std::string_view line, auto& out) const {
    std::vector<std::string_view> pages;
    mrlocal::for_each_word(line, [&](std::string_view page) { pages.push_back(page); });
    if (pages.empty()) return;
    if (pages.size() != 2) out.fail("a line must name two pages");
    out.emit(pages[0], pages[1]);
    out.emit(pages[1], "");
  }

  void reduce(Key name, auto& links, auto& out) const {
    Page page{.rank = 1, .links = {}};
    for (const std::string_view link : links) {
      if (!link.empty()) page.links.emplace_back(link);
    }
    out.emit(name, page);
  }
};

// Adds in reduce, in input order, so that the ranks are the same to the last digit in every run.
struct Round {
  using Input = std::pair<std::string_view, Page>;
  using Key = std::string_view;
  using Value = Page;
  static constexpr double damping = 0.85;

  void map(const Input& input, auto& out) const {
    const auto& [name, page] = input;
    out.emit(name, {0, page.links});
    for (const std::string& link : page.links) {
      out.emit(link, {page.rank / static_cast<double>(page.links.size()), {}});
    }
  }

  void reduce(Key name, auto& shares, auto& out) const {
    Page page{.rank = 1 - damping, .links = {}};
    for (const Page& share : shares) {
      page.rank += damping * share.rank;
      if (!share.links.empty()) page.links = share.links;
    }
    out.emit(name, page);
  }
};

struct Ranks {
  using Input = Round::Input;
  using Key = std::string_view;
  using Value = double;
  void map(const Input& input, auto& out) const { out.emit(input.first, input.second.rank); }
};

}  // namespace

int main(int argc, char** argv) {
  int rounds = 20;
  return mrlocal::Command("pagerank", "Ranks the pages in lines of FROM TO.")
      .option("--rounds", "N", "The number of rounds.", rounds)
      .main(argc, argv, [&](mrlocal::Driver& driver) {
        driver.output().check(driver.input(), driver.options());
        mrlocal::ResultOf<Round> pages;
        driver.run(ReadLinks{}, driver.input(), pages);
        for (int i = 0; i < rounds; ++i) driver.run(Round{}, pages, pages);
        driver.run(Ranks{}, pages, driver.output());
      });
}

// Writes a benchmark corpus to standard output. The same arguments give the same bytes.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "mrlocal/text.h"

namespace {

using mrlocal::to_text;
using Draw = std::function<std::string()>;

constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view hex = "0123456789abcdef";

std::uint64_t below(std::uint64_t bound) {
  static std::mt19937_64 random(1);
  return random() % bound;
}

std::string random_text(std::size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[below(alphabet.size())];
  return text;
}

std::vector<std::string> distinct(std::size_t count, const Draw& draw) {
  std::unordered_set<std::string> seen;
  std::vector<std::string> all;
  while (all.size() < count) {
    if (const auto [item, is_new] = seen.insert(draw()); is_new) all.push_back(*item);
  }
  return all;
}

// Draws item k with a probability proportional to 1/k.
Draw zipf(std::vector<std::string> items) {
  std::vector<std::uint64_t> sums;
  for (std::uint64_t sum = 0; sums.size() < items.size();)
    sums.push_back(sum += (1ULL << 50) / (sums.size() + 1));
  return [items = std::move(items), sums = std::move(sums)] {
    return items[static_cast<std::size_t>(std::ranges::upper_bound(sums, below(sums.back())) -
                                          sums.begin())];
  };
}

Draw uniform(std::vector<std::string> items) {
  return [items = std::move(items)] { return items[below(items.size())]; };
}

Draw lines_of(std::size_t words, const Draw& word) {
  return [=] {
    std::string line = word();
    for (std::size_t more = words / 2 + below(words); more > 1; --more)
      line.append(" ").append(word());
    return line;
  };
}

std::string word() { return random_text(2 + below(8), letters); }
std::string id() { return random_text(12, hex); }

std::string url() {
  static const Draw host =
      uniform(distinct(2000, [] { return random_text(4 + below(6), letters); }));
  return to_text("https://www.", host(), ".com/", word(), "/", word(), "/", below(10'000'000));
}

std::string han_word() {
  std::string text;
  for (std::size_t left = 1 + below(3); left > 0; --left) {
    const std::uint64_t code = 0x4E00 + below(3500);
    for (const std::uint64_t byte :
         {0xE0 | code >> 12, 0x80 | (code >> 6 & 63), 0x80 | (code & 63)}) {
      text += static_cast<char>(byte);
    }
  }
  return text;
}

Draw access_log() {
  const auto address = [] {
    return to_text(below(224), ".", below(256), ".", below(256), ".", below(256));
  };
  return
      [client = zipf(distinct(200'000, address)),
       path = zipf(distinct(50'000, [] { return to_text("/", word(), "/", word(), ".html"); }))] {
        std::string line = client();
        line += to_text(" - - [12/Mar/2024:", 10 + below(14), ":30:00 +0000] \"GET ");
        line += path();
        return to_text(line, " HTTP/1.1\" 200 ", below(90'000),
                       R"( "-" "Mozilla/5.0 Gecko Firefox/123.0")");
      };
}

// Each makes the function that draws a line.
std::map<std::string_view, std::function<Draw()>> kinds() {
  return {
      {"zipf", [] { return lines_of(12, zipf(distinct(1'000'000, word))); }},
      {"urls", [] { return zipf(distinct(1'000'000, url)); }},
      {"unique", [] { return lines_of(8, id); }},
      {"prefixed",
       []() -> Draw {
         return [] { return "https://static.example.com/assets/images/2024/" + id(); };
       }},
      {"json",
       []() -> Draw {
         return [time = 1'700'000'000'000, user = zipf(distinct(100'000, word))]() mutable {
           time += static_cast<std::int64_t>(below(5));
           return to_text(R"({"time":)", time, R"(,"level":"info","user":")", user(),
                          R"(","request":")", id(), "\"}");
         };
       }},
      {"uniform1m", [] { return lines_of(12, uniform(distinct(1'000'000, word))); }},
      {"uniform5m", [] { return lines_of(12, uniform(distinct(5'000'000, word))); }},
      {"chinese", [] { return lines_of(16, zipf(distinct(200'000, han_word))); }},
      {"longkeys",
       [] {
         return zipf(distinct(200'000, [] { return random_text(100 + below(901), letters); }));
       }},
      {"sorted",
       [] { return lines_of(8, [next = 10'000'000'000]() mutable { return to_text(next++); }); }},
      {"hotkey", [] { return lines_of(8, [] { return below(2) == 0 ? "hot" : id(); }); }},
      {"equal", [] { return lines_of(12, [] { return "same"; }); }},
      {"drift",
       [] {
         return lines_of(
             12, [step = 0ULL]() mutable { return to_text("w", ++step / 16 + below(50'000)); });
       }},
      {"records", []() -> Draw { return [] { return random_text(99, letters); }; }},
      {"access", access_log},
  };
}

}  // namespace

int main(int argc, char** argv) {
  const auto all = kinds();
  const auto kind = argc == 3 ? all.find(argv[1]) : all.end();
  const auto size = argc == 3 ? mrlocal::parse_number<std::size_t>(argv[2]) : std::nullopt;
  if (kind == all.end() || !size) {
    std::fputs("Usage: generate KIND BYTES\n", stderr);
    return 2;
  }
  const Draw draw = kind->second();
  for (std::size_t written = 0; written < *size;) {
    const std::string line = draw() + '\n';
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) return 1;
    written += line.size();
  }
  return 0;
}

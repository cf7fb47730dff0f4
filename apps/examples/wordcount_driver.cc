// The tutorial word count whose driver sets everything in code. Run it in a directory that has
// conf/core-site.xml, conf/wordcount.xml and input/; it writes output/.

#include <mrlocal/mrlocal.h>

#include <exception>
#include <iostream>

namespace {

struct WordCount {
  using Key = std::string_view;
  using Value = std::int64_t;

  void map_block(std::string_view lines, auto& out) const {
    mrlocal::for_each_word(lines, [&](std::string_view word) { out.emit(word, 1); });
  }
  static void combine(Value& total, Value more) { total += more; }
};

}  // namespace

int main() {
  try {
    mrlocal::Options options;
    options.on_warning = [](std::string_view warning) { std::cerr << warning << '\n'; };
    mrlocal::load_xml("conf/core-site.xml", options);
    mrlocal::load_xml("conf/wordcount.xml", options);
    mrlocal::apply_configuration(options);
    options.reducers = 1;

    const mrlocal::Handle job = mrlocal::submit(WordCount{}, "input", "output", options);
    while (!job.wait_for(std::chrono::seconds(1)))
      std::cerr << name_of(job.progress().phase) << "...\n";
    std::cerr << job.wait().reduce_output_records << " distinct words\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

#include "map/record_writer.h"

#include "mrlocal/error.h"
#include "mrlocal/text.h"

namespace mrlocal::detail {

RecordWriter::RecordWriter(const Setup& setup, RecordBuffer& buffer, const TaskInfo* task)
    : setup_(setup),
      buffer_(buffer),
      task_(task),
      parts_(setup.context.options().reducers),
      key_prefix_(setup.layout.affixes().key_prefix),
      large_record_(
          std::min(setup.context.plan().large_record, setup.context.plan().record_limit)) {}

void RecordWriter::append_all(const Batch& batch, bool unfolded) {
  const ValueLayout layout = batch.layout;  // A local stays in registers.
  for (std::size_t i = 0, size = batch.size; i < size; ++i)
    append(Batch::trimmed(batch.record(i, layout), layout), unfolded);
}

void RecordWriter::note_large(std::size_t size) const {
  const std::size_t limit = setup_.context.plan().record_limit;
  if (size > limit) Record::refuse(size, limit, task_ != nullptr ? task_->file : "");
  setup_.context.large_records().note(size);
}

void RecordWriter::assign_part(std::string_view key, char* prefix) {
  if (setup_.sample != nullptr) return setup_.sample->add(setup_.program.group_of(key));
  const std::int64_t part = setup_.program.partition(key, parts_);
  if (part < 0 || part >= parts_) {
    throw Error(Error::Kind::job,
                to_text("partition returned ", part, ", but the parts are 0 to ", parts_ - 1));
  }
  RecordLayout::write_prefix(prefix, static_cast<std::size_t>(part));
}

}  // namespace mrlocal::detail

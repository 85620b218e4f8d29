// Which tasks read and write each array, so that later work can follow them.
#pragma once

#include <weft/queue/task.hpp>
#include <weft/runtime/storage.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {
struct access_log {
  task::pointer writer;
  task_list readers;  ///< since the writer
};

/// A buffer is one whole, because its copies on the devices are. Host ranges meet where their addresses do. Its user
/// keeps threads apart.
class hazards {
 public:
  /// Calls `visit(task, spoils)` for each task in the way of a use. It `spoils` the array if it has written it, and has
  /// or may yet have a failure that nobody has been told of.
  void each_conflict(const array_ref& array, bool writes, const auto& visit) const {
    const auto visit_log = [&](const access_log& log) {
      if (const task::pointer& writer = log.writer; writer != nullptr)
        visit(writer, !writer->has_reached(task::stage::finished) || has_spoiled(*writer, array.backing == nullptr));
      if (writes)
        for (const task::pointer& each : log.readers.all()) visit(each, false);
    };
    if (array.size == 0) return;
    if (array.backing != nullptr) {
      if (array.backing->log != nullptr) visit_log(*array.backing->log);
      return;
    }
    const auto start = reinterpret_cast<std::uintptr_t>(array.data);
    for (const range& each : ranges_)
      if (each.start < start + array.bytes() && start < each.start + each.bytes) visit_log(each.log);
  }

  void note(const task::pointer& user, const use& how, spent_tasks& spent) {
    if (how.array->size == 0) return;
    access_log& log = log_of(*how.array);
    if (!how.writes) return log.readers.add(user, task::stage::finished, spent);
    log.writer = user;
    log.readers.clear();
  }

 private:
  struct range {
    std::uintptr_t start;
    std::size_t bytes;
    access_log log;
  };

  static bool has_spoiled(const task& writer, bool is_range) {
    return writer.failed != nullptr && writer.failed->is_news() && !(is_range && writer.failed->is_abandoned);
  }

  static bool is_idle(const range& each) {
    const auto is_over = [](const task::pointer& user) { return user->has_reached(task::stage::finished); };
    const access_log& log = each.log;
    return (log.writer == nullptr || (is_over(log.writer) && !has_spoiled(*log.writer, true))) &&
           std::all_of(log.readers.all().rbegin(), log.readers.all().rend(), is_over);
  }

  access_log& log_of(const array_ref& array) {
    if (storage* const backing = array.backing)
      return *(backing->log != nullptr ? backing->log : backing->log = &backing->log_owner.emplace<access_log>());
    const auto start = reinterpret_cast<std::uintptr_t>(array.data);
    for (range& each : ranges_)
      if (each.start == start && each.bytes == array.bytes()) return each.log;
    std::erase_if(ranges_, is_idle);
    return ranges_.emplace_back(range{start, array.bytes(), {}}).log;
  }

  std::vector<range> ranges_;
};
}  // namespace weft::detail

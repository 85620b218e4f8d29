// A launch's memory, with each access to what threads can change checked against the others.
#pragma once

#include <weft/check/findings.hpp>
#include <weft/check/grouping.hpp>
#include <weft/check/numbers.hpp>
#include <weft/check/outline.hpp>
#include <weft/core/meaning.hpp>

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

namespace weft::detail::check::inline WEFT_BUILD {
/// What an atomic leaves in place of `old`.
constexpr bits updated(ir::update what, scalar type, bits old, bits operand, bits expected) {
  const auto apply = [=](opcode op, bits a, bits b) { return meaning(op, type, type, a, b, 0); };
  switch (what) {
    case ir::update::add: return apply(opcode::add, old, operand);
    case ir::update::min:
      return apply(opcode::lesser, old, operand) | (is_float(type) ? apply(opcode::lesser, operand, old) : 0);
    case ir::update::max:
      if (!is_float(type)) return apply(opcode::greater, old, operand);
      return updated(ir::update::min, type, old ^ sign_bit(type), operand ^ sign_bit(type), 0) ^ sign_bit(type);
    case ir::update::bit_and: return old & operand;
    case ir::update::bit_or: return old | operand;
    case ir::update::bit_xor: return old ^ operand;
    case ir::update::compare_exchange: return old == expected ? operand : old;
    case ir::update::load: return old;
    default: return operand;
  }
}

/// The terms that atomics added to a float, its first value included. They bound what another order could give.
struct addends {
  std::uint64_t count = 0;
  double magnitude = 0;
};

class watched_memory {
 public:
  ordering order;
  std::map<const void*, addends> sums;  ///< for the arguments' floats

  watched_memory(ir::table_view code, const outline& shape, const ir::launch_frame& frame, findings& found)
      : order(code),
        code_(code),
        shape_(shape),
        frame_(frame),
        found_(found),
        shared_(shape.shared_bytes + frame.sized_shared_bytes) {
    for (const ir::instruction& each : code) {
      if (each.op != opcode::put && each.op != opcode::atomic) continue;
      const ir::instruction& array = code[code[each.operands[0]].operands[0]];
      if (array.op == opcode::output) shadows_.try_emplace(frame.arrays[array.immediate]);
    }
  }

  void start_group() { group_shadow_ = {}; }

  /// Where an array is, other than a thread's own.
  [[nodiscard]] char* start_of(ir::id array) {
    const bits which = code_[array].immediate;
    switch (code_[array].op) {
      case opcode::shared: return shared_.data() + shape_[array].offset;
      case opcode::sized_shared: return shared_.data() + shape_.shared_bytes + frame_.scalars[which];
      case opcode::table: return static_cast<char*>(const_cast<void*>(frame_.attachments[which].address));
      default: return static_cast<char*>(frame_.arrays[which]);
    }
  }

  [[nodiscard]] bool is_unset(location where) { return is_shared(where) && !group_shadow_.is_set(cell_of(where)); }

  void note_unset(const viewpoint& own, location where) {
    tally(found_.unset_reads, where.array, number(own.thread), where);
  }

  void touch(viewpoint& own, location where, access::kind what, bool group_scope = false) {
    shadow* const watching = shadow_of(where);
    if (watching == nullptr) return;
    access later{own.thread, order.now(), what, group_scope};
    own.has_unfenced_store |= what == access::write && !is_shared(where);
    std::optional<access> earlier = watching->touch(cell_of(where), later, own, order);
    if (!earlier) return;
    earlier->thread = number(earlier->thread);
    later.thread = number(later.thread);
    const bits kinds = 1U << earlier->what | 1U << what;
    tally(found_.races, bits{where.array} << 8 | kinds, later.thread, race{where, *earlier, later});
  }

  /// Carries out instruction `i`, and gives the old value.
  bits atomic(viewpoint& own, ir::id i, location where, bits operand, bits expected) {
    const scalar type = code_[i].type;
    const auto [what, scope] = ir::atomic_form::of(code_[i]);
    char* const address = start_of(where.array) + where.offset;
    const bits old = load(address, type), next = updated(what, type, old, operand, expected);
    std::memcpy(address, &next, size_of(type));

    const bool is_used = shape_[i].last_use != 0;
    const bool overwrites = what == ir::update::store || (what == ir::update::exchange && !is_used);
    const bool writes = what != ir::update::load && (what != ir::update::compare_exchange || old == expected);
    if (!overwrites && is_unset(where)) note_unset(own, where);
    touch(own, where, writes ? access::atomic_write : access::atomic_read, scope == memory_scope::group);
    // A thread that ignores the value would go on in the same way if it had come first.
    if (is_used) order.observe(own, reinterpret_cast<bits>(address), scope);
    if (writes) order.release(own, reinterpret_cast<bits>(address), scope, what == ir::update::store);

    if (what == ir::update::add && is_float(type) && !is_shared(where)) {
      addends& sum = sums.try_emplace(address, addends{1, std::abs(as_double(type, old))}).first->second;
      sum = {sum.count + 1, sum.magnitude + std::abs(as_double(type, operand))};
    }
    return old;
  }

 private:
  [[nodiscard]] bits number(bits thread) const { return grouping{frame_.grid, frame_.group}.number(thread); }

  [[nodiscard]] bool is_shared(location where) const {
    return code_[where.array].op == opcode::shared || code_[where.array].op == opcode::sized_shared;
  }

  /// Null if no thread writes the array, or only one can reach it.
  shadow* shadow_of(location where) {
    if (is_shared(where)) return &group_shadow_;
    const auto found = code_[where.array].op == opcode::local ? shadows_.end() : shadows_.find(start_of(where.array));
    return found != shadows_.end() ? &found->second : nullptr;
  }

  std::size_t cell_of(location where) {
    const bits start = is_shared(where) ? to_bits(start_of(where.array) - shared_.data()) : 0;
    return (start + where.offset) / shape_.smallest_access;
  }

  ir::table_view code_;
  const outline& shape_;
  const ir::launch_frame& frame_;
  findings& found_;
  std::vector<char> shared_;
  shadow group_shadow_;
  std::map<const void*, shadow> shadows_;  ///< arguments that are the same storage have one
};
}  // namespace weft::detail::check::inline WEFT_BUILD

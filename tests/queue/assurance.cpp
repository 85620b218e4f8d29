#include <weft/core/meaning.hpp>
#include <weft/runtime/assurance.hpp>

#include <algorithm>
#include <vector>

#include "support/harness.hpp"
#include "support/values.hpp"

namespace {
namespace detail = weft::detail;
namespace ir = detail::ir;
using detail::bits;
using detail::opcode;
using detail::scalar;

/// A random integer that is made of a thread's indices, a scalar and a loop's counter.
class random_index {
 public:
  explicit random_index(bits seed) : dice_(seed) {
    work_.grid = {6, 4, 1};
    if (dice_.below(2) == 0) work_.group = {3, 2, 1};
    work_.scalars = {number(scalar::i32)};
    const ir::id first = leaf(), limit = leaf();
    counter_ = add(opcode::begin_for, scalar::i32,
                   add(opcode::greater, scalar::i32, first, constant(scalar::i32, 0 - bits{2})),
                   add(opcode::lesser, scalar::i32, limit, constant(scalar::i32, 5)), constant(scalar::i32, 1));
    index_ = integer(any_type(), 3);
  }

  /// All that it is, in any thread and any trip, in rising order.
  [[nodiscard]] std::vector<bits> values() const {
    std::vector<bits> all;
    for (std::uint32_t thread = 0; thread < 24; ++thread)
      for (std::int64_t trip = 0; trip < 7; ++trip) run({thread % 6, thread / 6, 0}, trip, all);
    const scalar type = code_[index_].type;
    std::ranges::sort(all, [=](bits a, bits b) { return detail::meaning(opcode::less, type, type, a, b, 0) != 0; });
    return all;
  }

  /// Whether it is proved to be below `bound`, or else above it; or, if `is_denied`, never to be so.
  [[nodiscard]] bool is_proved(bool is_below, bits bound, bool is_denied) const {
    random_index copy = *this;
    const ir::id other = copy.constant(code_[index_].type, bound);
    const ir::id holds = copy.add(opcode::less, scalar::boolean, is_below ? index_ : other, is_below ? other : index_);
    copy.add(opcode::require, scalar::boolean, is_denied ? copy.add(opcode::bit_not, scalar::boolean, holds) : holds);
    detail::kernel_program program{};
    program.source.code = copy.code_;
    copy.work_.what = &program;
    return detail::assurance().cannot_fault(copy.work_);
  }

 private:
  void run(const ir::extents& thread, std::int64_t trip, std::vector<bits>& all) const {
    const ir::extents group = work_.group[0] != 0 ? work_.group : detail::dividing_group(work_.grid, 8);
    std::vector<bits> now(code_.size());
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const ir::instruction& each = code_[i];
      const bits a = now[each.operands[0]], b = now[each.operands[1]], d = each.immediate;
      if (i == counter_ && static_cast<std::int64_t>(a) + trip >= static_cast<std::int64_t>(b)) return;
      switch (each.op) {
        case opcode::constant: now[i] = d; break;
        case opcode::given: now[i] = work_.scalars[0]; break;
        case opcode::thread_index: now[i] = thread[d] % group[d]; break;
        case opcode::group_index: now[i] = thread[d] / group[d]; break;
        case opcode::group_size: now[i] = group[d]; break;
        case opcode::global_index: now[i] = thread[d]; break;
        case opcode::grid_size: now[i] = work_.grid[d]; break;
        case opcode::begin_for: now[i] = a + static_cast<bits>(trip); break;
        default:
          now[i] = detail::meaning(each.op, each.type, code_[each.operands[0]].type, a, b, now[each.operands[2]]);
      }
    }
    all.push_back(now[index_]);
  }

  ir::id add(opcode op, scalar type, ir::id a = 0, ir::id b = 0, ir::id c = 0, bits immediate = 0) {
    code_.push_back({op, type, {a, b, c}, immediate});
    return static_cast<ir::id>(code_.size() - 1);
  }
  ir::id constant(scalar type, bits value) { return add(opcode::constant, type, 0, 0, 0, detail::wrap(type, value)); }

  scalar any_type() { return detail::integer_type(dice_.below(2) == 0 ? 4 : 8, dice_.below(3) != 0); }

  bits number(scalar type) {
    const bits near = dice_.below(8) == 0 ? detail::highest(type) : 0;
    return detail::wrap(type, near + dice_.below(12) - 4);
  }

  ir::id leaf() {
    constexpr opcode all[] = {opcode::given,      opcode::thread_index, opcode::group_index,
                              opcode::group_size, opcode::global_index, opcode::grid_size};
    const opcode op = all[dice_.below(std::size(all))];
    return add(op, scalar::i32, 0, 0, 0, op == opcode::given ? 0 : dice_.below(2));
  }

  ir::id condition(unsigned depth) {
    constexpr opcode all[] = {opcode::less, opcode::equal, opcode::bit_and, opcode::bit_or, opcode::bit_not};
    const std::size_t choice = dice_.below(depth == 0 ? 2 : std::size(all));
    const scalar type = any_type();
    const ir::id a = choice < 2 ? integer(type, depth) : condition(depth - 1);
    if (all[choice] == opcode::bit_not) return add(opcode::bit_not, scalar::boolean, a);
    return add(all[choice], scalar::boolean, a, choice < 2 ? integer(type, depth) : condition(depth - 1));
  }

  ir::id integer(scalar type, unsigned depth) {
    if (depth == 0 || dice_.below(5) == 0) {
      const std::size_t choice = dice_.below(4);
      return choice == 0 ? constant(type, number(type)) : add(opcode::convert, type, choice == 1 ? counter_ : leaf());
    }
    constexpr opcode all[] = {opcode::add,         opcode::subtract, opcode::multiply, opcode::divide,
                              opcode::negate,      opcode::bit_and,  opcode::bit_or,   opcode::bit_xor,
                              opcode::bit_not,     opcode::lesser,   opcode::greater,  opcode::shift_left,
                              opcode::shift_right, opcode::select,   opcode::convert};
    const opcode op = all[dice_.below(std::size(all))];
    if (op == opcode::convert) return add(op, type, integer(any_type(), depth - 1));
    const ir::id a = integer(type, depth - 1);
    if (detail::arity_of(op) == 1) return add(op, type, a);
    ir::id b = integer(type, depth - 1);
    if (op == opcode::divide) b = add(opcode::greater, type, b, constant(type, 1));
    if (op == opcode::shift_left || op == opcode::shift_right)
      b = add(opcode::bit_and, type, b, constant(type, detail::width_of(type) - 1));
    return op == opcode::select ? add(op, type, condition(depth - 1), a, b) : add(op, type, a, b);
  }

  tests::dice dice_;
  ir::table code_;
  detail::launch work_;
  ir::id counter_ = 0, index_ = 0;
};
}  // namespace

TEST_CASE("no bound is proved that some thread breaks, and many of the tightest are" * tests::cpu_only()) {
  constexpr bits seeds = 10'000;
  bits tried = 0, tight = 0;
  for (bits seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const random_index index(seed);
    const std::vector<bits> values = index.values();
    if (values.empty()) continue;
    const bits least = values.front(), most = values.back();
    REQUIRE(!index.is_proved(true, most, false));
    REQUIRE(!index.is_proved(false, least, false));
    if (least != most) REQUIRE(!(index.is_proved(true, most, true) || index.is_proved(false, least, true)));
    ++tried;
    tight += index.is_proved(true, least, true) && index.is_proved(false, most, true) ? 1U : 0U;
  }
  CHECK(tried > seeds / 4);
  CHECK(tight > tried / 4);
}

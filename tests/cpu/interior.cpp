#include <weft/cpu/interior.hpp>

#include <climits>
#include <optional>

#include "../support/harness.hpp"
#include "../support/kernels.hpp"

using namespace tests;
namespace ir = weft::detail::ir;
using weft::detail::from_bits, weft::detail::opcode;

namespace {
constexpr unsigned slots = 4;

/// Slot 0 is the array's size. The table reads it at a random index, inside a loop whose counter the index may use.
class index_generator {
 public:
  explicit index_generator(bits seed) : dice_(seed) {}

  ir::table make() {
    const ir::value first = term(1, scalar::i32), limit = first + ir::convert(scalar::i32, given(1));
    counter_ = into_.emit(opcode::begin_for, scalar::i32, first, limit, into_.constant(1));
    const ir::value index = term(3, dice_.below(2) == 0 ? scalar::i32 : scalar::i64), position = ir::encoding(index);
    const ir::value inside = position < ir::convert(position.type, given(0));
    const ir::value array = into_.leaf(opcode::output, scalar::i32);
    into_.emit(opcode::require, scalar::boolean, inside, index);
    ir::put(ir::place_in(array, index, inside, scalar::i32, {4}), *counter_);
    into_.leaf(opcode::end, scalar::boolean);
    return ir::prune(into_.code());
  }

 private:
  ir::value given(bits slot) { return into_.leaf(opcode::given, scalar::i64, slot); }

  ir::value term(unsigned depth, scalar type) {
    if (depth == 0) {
      const bits choice = dice_.below(4);
      return ir::convert(type, choice == 0               ? into_.leaf(opcode::global_index, scalar::i32)
                               : choice == 1 && counter_ ? *counter_
                                                         : given(1 + dice_.below(slots - 1)));
    }
    constexpr opcode choices[] = {opcode::add,    opcode::add,     opcode::subtract,
                                  opcode::lesser, opcode::greater, opcode::multiply};
    const scalar inner = all_scalars[5 + dice_.below(4)];
    const opcode op = choices[dice_.below(std::size(choices))];
    const ir::value left = term(depth - 1, inner);
    return ir::convert(type, ir::binary(op, left, term(static_cast<unsigned>(dice_.below(depth)), inner)));
  }

  dice dice_;
  ir::recorder into_;
  std::optional<ir::value> counter_;
};

struct findings {
  std::int64_t bounds[2] = {};
  bool runs = false, inside = false, is_tested = false;
  bits index = 0;
};

/// What one thread finds in the first or the last iteration.
findings follow(const ir::table& code, const bits* given, std::int64_t x, bool last) {
  using weft::detail::category;
  findings found;
  std::vector<bits> values(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const ir::instruction& each = code[i];
    const bits a = values[each.operands[0]], b = values[each.operands[1]], c = values[each.operands[2]];
    if (kind_of(each.op) == category::primitive)
      values[i] = meaning(each.op, each.type, code[each.operands[0]].type, a, b, c);
    if (each.op == opcode::constant) values[i] = each.immediate;
    if (each.op == opcode::given) values[i] = given[each.immediate];
    if (each.op == opcode::global_index) values[i] = to_bits(x);
    if (each.op == opcode::result) found.bounds[each.immediate] = from_bits<std::int64_t>(a);
    if (each.op == opcode::begin_for) values[i] = last ? b - 1 : a, found.runs = from_bits<int>(a) < from_bits<int>(b);
    if (each.op == opcode::place) found.index = b, found.inside = c != 0;
    found.is_tested |= each.op == opcode::require;
  }
  return found;
}

/// Mostly small, and else near where some type wraps.
bits awkward_number(dice& source) {
  constexpr bits edges[] = {bits{1} << 31, 0 - (bits{1} << 31), bits{1} << 32, bits{1} << 40, bits{1} << 63};
  return (source.below(4) == 0 ? edges[source.below(std::size(edges))] : 0) + source.below(40) - 10;
}

constexpr auto smear = kernel<"smear">([](thread t, in<int, 2> a, in<int> weights, out<int, 2> b, arg<int> shift) {
  auto x = t.global_id.x, y = t.global_id.y;
  auto sum = t.var(a(y, x + shift) + if_else(x >= 40, a(y, x - 40), 7));
  t.for_(0, weights.size(), [&](auto k) { sum += weights[k] * a(y, weft::clamp(x + k - 2, 0, a.columns() - 1)); });
  b(y, x) = sum;
});

constexpr auto shifted = kernel<"shifted">([](thread t, in<int> a, out<int> b, arg<std::int64_t> shift) {
  const auto i = t.global_id.x + shift;
  b[t.global_id.x] = if_else(i >= 0 && i < a.size(), a[i], -1);
});
}  // namespace

TEST_CASE("a thread in the interior has the index that it would have had, and that is in bounds" * cpu_only()) {
  std::size_t compared = 0, wrong = 0;
  for (bits seed = 0; seed < 3000; ++seed) {
    const ir::table whole = index_generator(seed).make(), inner = weft::detail::cpu::interior_of(whole);
    dice source(seed);
    for (int launch = 0; launch < 12; ++launch) {
      const bits given[slots] = {source.below(2) == 0 ? source.below(100) : bits{1} << 31, awkward_number(source),
                                 awkward_number(source), awkward_number(source)};
      const findings row = follow(inner, given, 0, false);
      const std::int64_t first = row.bounds[0], last = std::min<std::int64_t>(row.bounds[1], INT_MAX - 1);
      for (int trial = 0; trial < 6 && first <= last; ++trial) {
        const std::int64_t x = first + (last - first) * (trial / 2) / 2;
        const findings wanted = follow(whole, given, x, trial % 2 == 0), got = follow(inner, given, x, trial % 2 == 0);
        compared += wanted.runs && !got.is_tested ? 1 : 0;
        if (got.runs == wanted.runs && (!got.runs || (got.index == wanted.index && got.inside == wanted.inside)))
          continue;
        if (++wrong < 4) FAIL_CHECK("seed ", seed, ", launch ", launch, ", x ", x);
      }
    }
  }
  CHECK(compared > 10'000);
}

TEST_CASE("the interior of a row meets its edges") {
  const ints weights{1, 10, 100, 1000, 10'000};
  on_each_schedule([&] {
    for (const int columns : {1, 19, 58, 59, 74, 75, 76, 107, 333}) {
      INFO("columns: ", columns);
      const ints a = random_ints(2 * to_bits(columns), 0, 9, 1);
      ints b(a.size()), wanted;
      for (const int* row : {a.data(), a.data() + columns})
        for (int x = 0; x < columns; ++x) {
          wanted.push_back(row[x] + (x >= 40 ? row[x - 40] : 7));
          for (int k = 0; k < 5; ++k) wanted.back() += weights[to_bits(k)] * row[std::clamp(x + k - 2, 0, columns - 1)];
        }
      const auto run = [&](int shift) {
        smear(grid(columns, 2), matrix(a, 2, columns), weights, matrix(b, 2, columns), shift);
      };
      run(0);
      CHECK(b == wanted);
      CHECK_REFUSED(run(1), "thread (" + std::to_string(columns - 1) + ", 0, 0)");
      CHECK_REFUSED(run(-1), "index -1", "thread (0, 0, 0)");
    }
  });
}

TEST_CASE("the interiors of all levels together run each thread of a row once" * cpu_only()) {
  static constexpr auto visit =
      weft::kernel<"visit">([](weft::thread t, weft::inout<int> counts, weft::in<int> steps, weft::arg<int> shift) {
        counts[t.global_id.x] += steps[weft::max(t.global_id.x - shift, 0)];
      });
  on_each_level([] {
    for (const int shift : {0, 1, 9, 40})
      for (std::size_t threads = 1; threads < 240; ++threads) {
        const std::vector<int> ones(threads, 1);
        std::vector<int> counts(threads);
        visit(weft::grid(threads), counts, ones, shift);
        CHECK(counts == ones);
      }
  });
}

TEST_CASE("a row has no interior if its offset is near an end of 64 bits") {
  const ints a(256);
  on_each_schedule([&] {
    for (std::int64_t gap = 0; gap < 20; ++gap)
      for (const std::int64_t shift : {INT64_MIN + gap, INT64_MAX - gap}) {
        ints b(1024);
        shifted(grid(b.size()), a, b, shift);
        CHECK(b == ints(b.size(), -1));
      }
  });
}

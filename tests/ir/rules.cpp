// A rule picks its primitives by the types of its operands and by which are columns, captured values or constants.
// Here the interpreter runs every such choice, which would take too long to compile as pipelines.
#include <weft/check/interpreter.hpp>

#include <functional>
#include <variant>

#include "../support/harness.hpp"
#include "../support/plain.hpp"
#include "../support/tables.hpp"

using namespace tests;
using weft::detail::concat;

namespace {
template <std::size_t... Is>
auto variant_of(std::index_sequence<Is...>) -> std::variant<plain::number<weft::detail::native<all_scalars[Is]>>...>;
using any_number = decltype(variant_of(std::make_index_sequence<std::size(all_scalars)>{}));

template <std::size_t I = 0>
any_number number_of(scalar type, bits value) {
  if constexpr (I + 1 < std::size(all_scalars))
    if (type != all_scalars[I]) return number_of<I + 1>(type, value);
  return plain::number{from_bits<weft::detail::native<all_scalars[I]>>(value)};
}

using rule = std::function<std::vector<ir::value>(ir::value, ir::value)>;
using reference = std::function<std::vector<bits>(any_number, any_number)>;

std::vector<bits> bits_of(auto... numbers) { return {to_bits(numbers.value)...}; }

/// The first result of `record` that is not what `wanted` gives, with the left operand a column of edge values and the
/// right one `b`, as a leaf of kind `source`. Empty if there is none.
std::string first_mistake(const rule& record, const reference& wanted, scalar left, scalar right, opcode source,
                          bits b) {
  ir::recorder into;
  const ir::value x = ir::cast(left, into.leaf(opcode::column, stored_type(left), 0));
  const ir::value y = ir::cast(right, into.leaf(source, stored_type(right), source == opcode::constant ? b : 1));
  std::vector<scalar> types;
  for (const ir::value each : record(x, y)) {
    const ir::value element = ir::stored(each);
    into.emit(opcode::store, element.type, element, into.constant(true), {}, types.size());
    types.push_back(each.type);
  }
  bits operands[] = {0, b};
  const void* const arrays[] = {&operands[0], &operands[1]};
  std::vector<bits> got(types.size());
  std::vector<void*> outputs;
  for (bits& each : got) outputs.push_back(&each);
  for (const bits a : edge_bits(left)) {
    operands[0] = a;
    if (weft::detail::check::interpreter(into.code(), {1, operands, arrays, outputs.data()}, nullptr).run(0, 1))
      return concat("a fault on ", a, " and ", b);
    const std::vector<bits> right_answers = wanted(number_of(left, a), number_of(right, b));
    for (std::size_t k = 0; k < types.size(); ++k)
      if (!same_bits(types[k], wrap(types[k], got[k]), right_answers.at(k)))
        return concat("result ", k, " of ", a, " and ", b, " is ", got[k], ", not ", right_answers[k]);
  }
  return {};
}

void check_rule(const rule& record, const reference& wanted, scalar left, scalar right,
                const std::vector<bits>& values) {
  for (const opcode source : {opcode::column, opcode::argument, opcode::constant}) {
    std::string mistake;
    for (std::size_t i = 0; i < values.size() && mistake.empty(); ++i)
      mistake = first_mistake(record, wanted, left, right, source, values[i]);
    INFO("types ", static_cast<int>(left), " and ", static_cast<int>(right), ", ", std::string(describe(source).name));
    CHECK(mistake == "");
  }
}
}  // namespace

TEST_CASE("every pair of types compares as in plain C++, whatever the operands are" * cpu_only()) {
  for (const scalar left : all_scalars)
    for (const scalar right : all_scalars) {
      const scalar chosen =
          std::visit([](auto a, auto b) { return scalar_of<plain::choice<decltype(a), decltype(b)>>; },
                     number_of(left, 0), number_of(right, 0));
      check_rule(
          [=](ir::value a, ir::value b) -> std::vector<ir::value> {
            return {compare(opcode::equal, a, b),          compare(opcode::equal, b, a),
                    compare(opcode::less, a, b),           compare(opcode::less, b, a),
                    compare(opcode::less_equal, a, b),     compare(opcode::less_equal, b, a),
                    extreme(opcode::lesser, chosen, a, b), extreme(opcode::greater, chosen, b, a)};
          },
          [](any_number x, any_number y) {
            return std::visit(
                [](auto a, auto b) {
                  return bits_of(a == b, b == a, a < b, b < a, a <= b, b <= a, min(a, b), max(b, a));
                },
                x, y);
          },
          left, right, edge_bits(right));
    }
}

TEST_CASE("a constant is cast as a column is" * cpu_only()) {
  for (const scalar to : all_scalars)
    for (const scalar from : all_scalars)
      check_rule([=](ir::value, ir::value b) { return std::vector{cast(to, b)}; },
                 [=](any_number, any_number y) {
                   return std::visit([]<class To>(plain::number<To>, auto b) { return bits_of(cast<To>(b)); },
                                     number_of(to, 0), y);
                 },
                 scalar::boolean, from, edge_bits(from));
}

TEST_CASE_TEMPLATE("integer arithmetic is the same whatever the operands are" * cpu_only(), T, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
  static constexpr scalar type = scalar_of<T>;
  std::vector<bits> values = edge_bits(type);
  dice source(1);
  for (unsigned width = 0; width < 200; ++width) values.push_back(wrap(type, source.roll() >> width % 64));
  std::erase(values, 0);
  check_rule(
      [](ir::value a, ir::value b) -> std::vector<ir::value> {
        return {quotient(type, a, b),
                remainder(type, a, b),
                a + b,
                a - b,
                a * b,
                a & b,
                a | b,
                a ^ b,
                ir::shift<opcode::shift_left>(type, a, b),
                ir::shift<opcode::shift_right>(type, a, b)};
      },
      [](any_number x, any_number y) {
        const auto a = std::get<plain::number<T>>(x), b = std::get<plain::number<T>>(y);
        return bits_of(a / b, a % b, a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b);
      },
      type, type, values);
}

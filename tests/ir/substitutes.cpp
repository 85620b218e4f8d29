#include <weft/codegen/substitutes.hpp>
#include <weft/core/meaning.hpp>

#include "../support/hard_operands.hpp"

using namespace tests;
namespace ir = weft::detail::ir;
using weft::detail::meaning;
using weft::detail::opcode;

namespace {
/// As the worst device that Vulkan allows would: its own quotients and roots are off by `error` ulp.
bits evaluate(const ir::table& code, const operands& given, bits error) {
  std::vector<bits> values(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    const ir::instruction& each = code[i];
    const auto [x, y, z] = each.operands;
    if (each.op == opcode::constant) values[i] = each.immediate;
    else if (each.op == opcode::parameter) values[i] = given[each.immediate];
    else values[i] = meaning(each.op, each.type, code[x].type, values[x], values[y], values[z]);
    if ((each.op == opcode::divide || each.op == opcode::sqrt) && (values[i] & ~sign_bit(each.type)) != 0)
      values[i] += error;
  }
  return values.back();
}

void check_substitutes(opcode op, scalar type, const std::vector<operands>& inputs) {
  for (const auto& [macro, code] : weft::detail::codegen::substitutes_for(op, type)) {
    if (!macro.empty() && ir::contains(code, op)) continue;  // the device's own
    std::string wrong;
    for (bits turn = 0; const operands& each : inputs) {
      const bits got = evaluate(code, each, turn++ % 3 * 5 - 5);
      if (!same_bits(type, got, meaning(op, type, type, each[0], each[1], each[2])))
        wrong = weft::detail::concat(got, " from ", each[0], ", ", each[1], ", ", each[2]);
    }
    INFO(std::string(describe(op).name), " of ", size_of(type), " bytes ", macro);
    CHECK(wrong == "");
  }
}
}  // namespace

TEST_CASE_TEMPLATE("what stands in for a device's float operations is rounded correctly" * cpu_only(), T, float,
                   double) {
  const std::vector<operands> inputs = hard_operands<T>(20'000);
  for (const opcode op :
       {opcode::fma, opcode::divide, opcode::sqrt, opcode::nearest, opcode::ceil, opcode::floor, opcode::trunc})
    check_substitutes(op, scalar_of<T>, inputs);
}

TEST_CASE("what stands in for a device's operations on 64 bits is exact" * cpu_only()) {
  std::vector<operands> inputs;
  for (const bits a : edge_bits(scalar::u64))
    for (const bits b : edge_bits(scalar::u64)) inputs.push_back({a, b, 0});
  for (const opcode op : {opcode::multiply_high, opcode::popcount}) check_substitutes(op, scalar::u64, inputs);
}

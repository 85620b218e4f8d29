// What only the GLSL has: its names, its choice of entry points, and its software for loose float operations.
#include <weft/codegen/source.hpp>
#include <weft/ir/passes/guard.hpp>
#include <weft/patterns/pipeline.hpp>
#include <weft/vulkan/compiler.hpp>

#include "../codegen/awkward_names.hpp"
#include "../support/hard_operands.hpp"
#include "../support/spy.hpp"
#include "../support/tables.hpp"

using namespace tests;
namespace detail = weft::detail;
using weft::dialect;

namespace {
doctest::skip vulkan_only() { return {!is_run_on("vulkan")}; }

bool builds(const std::string& source, const std::string& macros = {}) {
  return !detail::vulkan::spirv_of({source, "trial"}, macros).empty();
}

std::vector<ir::kernel> kernels_of(const ir::table& code) {
  return detail::patterns::kernels_for(code, "trial", ir::precision::exact,
                                       detail::patterns::machine::of(dialect::vulkan));
}

/// Applies `op` as a device does for which the driver defines no macro.
template <class T>
std::vector<T> in_software(detail::driver& device, opcode op, const std::vector<T> (&columns)[3]) {
  ir::recorder into;
  const auto take = [&](opcode what, bits position) { return into.leaf(what, scalar_of<T>, position); };
  const ir::value arrays[] = {take(opcode::input, 0), take(opcode::input, 1), take(opcode::input, 2)};
  const ir::value results = take(opcode::output, 0), row = into.leaf(opcode::global_index, scalar::u32);
  ir::value given[3];
  for (unsigned k = 0; k < arity_of(op); ++k) given[k] = ir::load(arrays[k], row);
  ir::write(results, row, into.emit(op, results.type, given[0], given[1], given[2]));
  const ir::kernel kernel{"trial", {into.code().begin(), into.code().end()}, 32};
  detail::kernel_source source{detail::codegen::source({&kernel, 1}, dialect::vulkan), kernel.name};
  for (std::size_t at = 0; (at = source.text.find("defined(WEFT_")) != std::string::npos;)
    source.text.replace(at, 13, "defined(NEVER_");

  std::vector<T> found(columns[0].size());
  const std::size_t bytes = found.size() * sizeof(T);
  std::vector<std::unique_ptr<detail::allocation>> memory;
  std::vector<detail::kernel_argument> arguments;
  for (std::size_t k = 0; k < 4; ++k) {
    arguments.push_back({memory.emplace_back(device.allocate(bytes, detail::memory_kind::device)).get()});
    if (k < 3) detail::upload(device, *memory[k], 0, columns[k].data(), bytes);
  }
  const auto loaded = device.load(source, device.compile(source));
  device.launch(*loaded, {{static_cast<unsigned>(found.size() / 32), 1, 1}, {32, 1, 1}}, arguments);
  detail::download(device, found.data(), *memory[3], 0, bytes);
  return found;
}
}  // namespace

TEST_CASE("any name becomes one that GLSL takes" * vulkan_only()) {
  CHECK(builds(detail::codegen::source({}, dialect::vulkan) + awkward_source(dialect::vulkan) + "void main() {}\n"));
}

TEST_CASE("a macro chooses the entry point of a source with several kernels" * vulkan_only()) {
  const std::vector<ir::kernel> kernels = kernels_of(ir::guard(random_table(1, ending::filter, 3, 3), true));
  REQUIRE(kernels.size() == 2);
  const std::string source = detail::codegen::source(kernels, dialect::vulkan);
  for (const ir::kernel& each : kernels) CHECK(builds(source, "#define WEFT_MAIN_" + each.name + "\n"));
  CHECK_REFUSED(builds(source), "entry point");
}

TEST_CASE_TEMPLATE("software rounds fma, division and square root correctly on the device" * vulkan_only(), T, float,
                   double) {
  static detail::driver& device = *another_driver().release();
  const weft::device_capabilities& can = device.facts().capabilities;
  if (!can.subnormals || (sizeof(T) == 8 && !can.double_precision)) return;
  constexpr scalar type = scalar_of<T>;
  const std::vector<operands> inputs = hard_operands<T>(1 << 17);
  std::vector<T> columns[3];
  for (const operands& each : inputs)
    for (std::size_t k = 0; k < 3; ++k) columns[k].push_back(from_bits<T>(each[k]));
  for (const opcode op : {opcode::fma, opcode::divide, opcode::sqrt}) {
    const std::vector<T> found = in_software(device, op, columns);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      if (!same_bits(type, to_bits(found[i]), meaning(op, type, type, inputs[i][0], inputs[i][1], inputs[i][2])))
        ++wrong;
    INFO(std::string(describe(op).name));
    CHECK(wrong == 0);
  }
}

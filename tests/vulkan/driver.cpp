#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

#include "../runtime/driver_contract.hpp"
#include "devices.hpp"

namespace {
using namespace driver_contract;
using namespace vulkan_tests;
using weft::detail::discovery;

const discovery& discrete() {
  static const auto* const one = [] {
    auto* const made = new discovery;
    made->drivers.push_back(std::make_unique<vulkan::driver>(as_discrete(first_hardware())));
    return made;
  }();
  return *one;
}

std::vector<driver*> both_kinds() { return {found().drivers[0].get(), discrete().drivers[0].get()}; }
}  // namespace

TEST_CASE("the Vulkan driver keeps the contract" * vulkan_only()) { check(found()); }

TEST_CASE("the Vulkan driver keeps the contract with memory that the host cannot reach" * vulkan_only()) {
  REQUIRE(!discrete().drivers[0]->facts().shares_host_memory);
  check(discrete());
}

TEST_CASE("Vulkan fills and copies start and end at any byte" * vulkan_only()) {
  for (driver* const device : both_kinds()) {
    std::vector<char> expected(32), fresh(32);
    std::iota(fresh.begin(), fresh.end(), char{1});
    const auto memory = uploaded(*device, fresh), source = uploaded(*device, fresh);
    for (std::size_t first = 0; first < 5; ++first) {
      for (std::size_t bytes = 1; bytes < 13; ++bytes) {
        device->start_copy({memory.get()}, {source.get()}, fresh.size(), lane::main);
        device->clear(*device->part_of(*memory, first, bytes), bytes);
        device->start_copy({memory.get(), 17}, {source.get(), first}, bytes, lane::main);
        device->start_copy({memory.get(), 15}, copy_end::on_host(&fresh[first]), 3, lane::main);
        expected = fresh;
        std::fill_n(&expected[first], bytes, 0);
        std::copy_n(&fresh[first], bytes, &expected[17]);
        std::copy_n(&fresh[first], 3, &expected[15]);
        REQUIRE(downloaded<char>(*device, *memory, 31, 1) == std::vector(expected.begin() + 1, expected.end()));
      }
    }
  }
}

TEST_CASE("long Vulkan copies are staged in pieces, and in order with each other" * vulkan_only()) {
  for (driver* const device : both_kinds()) {
    const std::vector<int> values = counting((9 << 20) / sizeof(int) + 1);
    std::vector<int> between(values.size());
    const std::size_t bytes = values.size() * sizeof(int);
    const auto first = device->allocate(bytes, memory_kind::device),
               second = device->allocate(bytes, memory_kind::device);
    device->start_copy({first.get()}, copy_end::on_host(values.data()), bytes, lane::main);
    device->start_copy(copy_end::on_host(between.data()), {first.get()}, bytes, lane::main);
    device->start_copy({second.get()}, copy_end::on_host(&between.back()), sizeof(int), lane::main);
    device->start_copy({second.get(), sizeof(int)}, {first.get(), sizeof(int)}, bytes - sizeof(int), lane::main);
    std::vector<int> back = downloaded<int>(*device, *second, values.size());
    CHECK(std::exchange(back[0], 0) == values.back());
    CHECK((back == values && between == values));
  }
}

TEST_CASE("a Vulkan chain is recorded once, with a barrier only where launches conflict" * vulkan_only()) {
  vulkan::driver& device = started(first_hardware());
  const auto kernel =
      built(device, source_for(device, "GLOBAL int* a, GLOBAL const int* b", "a[GLOBAL_ID] += b[GLOBAL_ID];"));
  constexpr std::size_t bytes = group * sizeof(int);
  const auto whole = uploaded(device, std::vector<int>(4 * group, 1));
  const auto a = device.part_of(*whole, 0, bytes), b = device.part_of(*whole, bytes, bytes);
  const auto c = device.part_of(*whole, 2 * bytes, bytes), d = device.part_of(*whole, 3 * bytes, bytes);
  const auto add = [&](const auto& to, const auto& from) {
    return command{
        kernel.get(), {.group_size = {group, 1, 1}}, {{to.get()}, {.memory = from.get(), .is_only_read = true}}};
  };
  const chain_log log(device.own_context());
  std::unique_ptr<weft::detail::recording_of_commands> kept;
  const auto recorded = [&](const std::vector<command>& commands) {
    device.replay(commands, kept);
    return chain_log::take();
  };
  CHECK(recorded({add(b, a), add(c, a), add(d, b), add(d, c), add(a, c)}) == "[DD|D|DD");  // 3, 2, 2, 5
  CHECK(recorded({add(b, a), add(c, a), add(d, b), add(d, c), add(a, c)}) == "");          // 8, 5, 5, 15
  CHECK(recorded({add(b, a), add(a, c)}) == "[D|D");                                       // 13, 13, 5, 15
  CHECK(recorded({add(d, whole), add(c, a)}) == "[D|D");                                   // 13, 13, 18, 28
  const std::vector<int> all = downloaded<int>(device, *whole, 4 * group);
  CHECK(std::vector{all[0], all[group], all[2 * group], all[3 * group]} == std::vector{13, 13, 18, 28});
}

TEST_CASE("Vulkan launches and copies get a barrier where they conflict" * vulkan_only()) {
  vulkan::driver& device = started(as_discrete(first_hardware()));
  const auto kernel = built(device, adding(device));
  const auto one = uploaded(device, counting(group)), other = uploaded(device, counting(group));
  CHECK(adds(device, *kernel, 1));
  for (int launches = 0; launches < 8; ++launches)
    launch(device, adding_command(*kernel, *one, 0));  // the last submits
  static int barriers = 0;
  static const auto record = device.own_context().vk.vkCmdPipelineBarrier;
  device.own_context().vk.vkCmdPipelineBarrier = [](auto... all) { ++barriers, record(all...); };
  launch(device, adding_command(*kernel, *one, 1));
  launch(device, adding_command(*kernel, *other, 1));
  CHECK(barriers == 0);
  launch(device, adding_command(*kernel, *one, 1));
  CHECK(barriers == 1);
  device.start_copy({other.get()}, {one.get()}, sizeof(int), lane::main);
  CHECK(barriers == 2);
  launch(device, adding_command(*kernel, *one, 1));
  CHECK(barriers == 3);
  CHECK(downloaded<int>(device, *other, 2) == std::vector{2, 2});
}

TEST_CASE("a Vulkan kernel takes more arguments than there are push constants" * vulkan_only()) {
  driver& device = *found().drivers[0];
  const auto kernel = built(device, {R"(#version 460
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 1) in;
    layout(buffer_reference) buffer total { int value; };
    layout(buffer_reference, buffer_reference_align = 8) buffer slots { total sum; ivec2 terms[16]; };
    layout(push_constant) uniform constants { slots given; };
    void main() { for (int i = 0; i < 16; ++i) given.sum.value += given.terms[i].x; })",
                                     "work"});
  const auto sum = uploaded(device, std::vector{0});
  std::vector<command> one{{kernel.get(), {}, {{sum.get()}}}};
  for (unsigned bit = 0; bit < 16; ++bit) one[0].arguments.push_back({nullptr, 1U << bit, sizeof(int)});
  std::unique_ptr<weft::detail::recording_of_commands> kept;
  launch(device, one[0]);
  device.replay(one, kept);
  one[0].arguments.back().value = 0;
  device.replay(one, kept);
  CHECK(downloaded<int>(device, *sum, 1)[0] == 2 * 0xffff + 0x7fff);
}

TEST_CASE("a Vulkan module gets the float controls that the device has" * vulkan_only()) {
  vulkan::hardware physical = first_hardware();
  VkPhysicalDeviceVulkan12Properties& has = physical.version_1_2;
  has.shaderSignedZeroInfNanPreserveFloat32 = has.shaderSignedZeroInfNanPreserveFloat64 = VK_TRUE;
  has.shaderRoundingModeRTEFloat32 = has.shaderRoundingModeRTEFloat64 = has.shaderDenormPreserveFloat32 = VK_FALSE;
  has.shaderDenormPreserveFloat64 = VK_TRUE;
  has.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  CHECK(vulkan::float_controls(physical).text() ==
        "NoContraction Fma\nSignedZeroInfNanPreserve 32\nSignedZeroInfNanPreserve 64\n");
  has.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  CHECK(vulkan::float_controls(physical).text().ends_with("64\nDenormPreserve 64\n"));
  CHECK(!vulkan::float_controls(physical).keeps_subnormals);
  has.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
  has.shaderDenormPreserveFloat16 = VK_FALSE;
  CHECK(!says(vulkan::float_controls(physical).text(), "Denorm"));
  has.shaderDenormPreserveFloat16 = VK_TRUE;
  CHECK(vulkan::float_controls(physical).text().ends_with("DenormPreserve 16\nDenormPreserve 64\n"));

  if (first_hardware().version_1_2.shaderSignedZeroInfNanPreserveFloat32 == VK_FALSE) return;
  driver& device = *found().drivers[0];
  const auto memory = uploaded(device, std::vector{std::numeric_limits<float>::infinity()});
  launch(device,
         *built(device, source_for(device, "GLOBAL float* a", "if (GLOBAL_ID == 0) { float x = a[0]; a[0] = x - x; }")),
         1, group, {{memory.get()}});
  CHECK(std::isnan(downloaded<float>(device, *memory, 1)[0]));
}

TEST_CASE("each fma of a Vulkan module is kept whole" * vulkan_only()) {
  const std::vector<std::uint32_t> words =
      vulkan::float_controls(first_hardware())
          .applied_to(vulkan::spirv_of(
              source_for(*found().drivers[0], "GLOBAL float* a", "a[0] = fma(a[1], a[2], fma(a[3], a[4], a[5]));"),
              ""));
  constexpr std::uint32_t extended = 12, fma = 50, decorate = 71, no_contraction = 42;
  std::vector<std::uint32_t> fused, decorated;
  for (auto at = words.begin() + 5; at != words.end(); at += *at >> 16) {
    if ((*at & 0xffff) == extended && at[4] == fma) fused.push_back(at[2]);
    if ((*at & 0xffff) == decorate && at[2] == no_contraction) decorated.push_back(at[1]);
  }
  CHECK(fused.size() == 2);
  CHECK(decorated == fused);
}

TEST_CASE("on MoltenVK no buffer is destroyed while a batch is submitted" * vulkan_only()) {
  vulkan::hardware physical = first_hardware();
  physical.version_1_2.driverID = VK_DRIVER_ID_MOLTENVK;
  vulkan::driver& device = started(physical);
  const auto busy = device.allocate(1 << 20, memory_kind::device);
  bool is_destroyed = false;
  auto idle = device.own_context().own(&is_destroyed, [](bool* flag) { *flag = true; });
  device.start_copy({busy.get()}, {busy.get(), 1 << 19}, 1 << 19, lane::aside);
  idle.reset();
  CHECK(!is_destroyed);
  device.wait(lane::aside);
  CHECK(is_destroyed);
}

TEST_CASE("Vulkan finds out whether fma rounds once" * vulkan_only()) {
  vulkan::context& home = started(first_hardware()).own_context();
  vulkan::heap memory(home);
  vulkan::timeline line(home, lane::main);
  // This is exact for the numbers that are tried.
  CHECK(vulkan::has_fused_fma(home, memory, line, "#define fma(a, b, c) (((a) + (c)) * ((b) + (c)))\n"));
  CHECK(!vulkan::has_fused_fma(home, memory, line, "#define fma(a, b, c) ((a) * (b) + (c))\n"));
}

TEST_CASE("a Vulkan device that is out of memory says so, and goes on" * vulkan_only()) {
  static bool is_full = false;
  static PFN_vkAllocateMemory allocate = nullptr;
  vulkan::hardware physical = as_discrete(first_hardware());
  physical.vk.vkGetDeviceProcAddr = [](VkDevice handle, const char* name) {
    const PFN_vkVoidFunction function = real().vkGetDeviceProcAddr(handle, name);
    if (std::string_view(name) != "vkAllocateMemory") return function;
    allocate = reinterpret_cast<PFN_vkAllocateMemory>(function);
    const PFN_vkAllocateMemory refusing = [](auto... all) {
      return is_full ? VK_ERROR_OUT_OF_DEVICE_MEMORY : allocate(all...);
    };
    return reinterpret_cast<PFN_vkVoidFunction>(refusing);
  };
  vulkan::driver& device = started(physical);
  const std::vector<char> bytes(1 << 20);
  std::vector<std::unique_ptr<allocation>> held;
  const auto take = [&] { held.push_back(device.allocate(bytes.size(), memory_kind::device)); };
  take();
  is_full = true;
  CHECK_REFUSED(
      [&] {
        while (held.size() < 64) take();
      }(),
      "out of memory on", "1048576 bytes");
  device.clear(*held.back(), 4);
  held.pop_back();  // but the fill has not even been submitted
  take();
  CHECK_REFUSED(upload(device, *held[0], 0, bytes.data(), bytes.size()), "out of memory on", "to stage");
  is_full = false;
  CHECK(adds(device, *built(device, adding(device)), 3));
}

TEST_CASE("a Vulkan device that is lost says so from then on, and delivers nothing" * vulkan_only()) {
  vulkan::driver& device = started(as_discrete(first_hardware()));
  const auto memory = uploaded(device, counting(group, 1));
  int seen = 0;
  device.start_copy(copy_end::on_host(&seen), {memory.get()}, sizeof(seen), lane::main);
  device.own_context().vk.vkQueueSubmit = [](auto...) { return VK_ERROR_DEVICE_LOST; };
  CHECK_REFUSED(device.wait(lane::main), "vkQueueSubmit", "the device was lost");
  CHECK_REFUSED(device.wait(lane::main), "cannot be used any more", "the device was lost");
  CHECK_REFUSED(device.allocate(4, memory_kind::device), "cannot be used any more");
  CHECK(seen == 0);
}

// CTest runs each of these two alone, and expects the validation layers to fail it. So they check nothing themselves.
TEST_CASE("Vulkan mistake: no barrier" * doctest::skip() * doctest::may_fail()) {
  vulkan::driver& device = started(first_hardware());
  device.own_context().vk.vkCmdPipelineBarrier = [](auto...) {};
  const auto memory = device.allocate(4, memory_kind::device);
  device.clear(*memory, 4);
  device.clear(*memory, 4);
  device.wait(lane::main);
}

TEST_CASE("Vulkan mistake: a module that spirv-val refuses" * doctest::skip() * doctest::may_fail()) {
  vulkan::driver& device = started(first_hardware());
  std::vector<std::uint32_t> words = vulkan::spirv_of(numbering(device), "");
  const std::uint32_t unsigned_word[] = {4U << 16 | 21, words[3]++, 32, 0};  // OpTypeInt, of a type that it has already
  words.insert(std::find(words.begin(), words.end(), unsigned_word[0]), std::begin(unsigned_word),
               std::end(unsigned_word));
  const vulkan::kernel loaded(device.own_context(), words, "a module");
}

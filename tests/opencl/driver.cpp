#include <doctest/doctest.h>
#include <unistd.h>
#include <weft/opencl/discover.hpp>

#include <chrono>
#include <cstdlib>
#include <future>
#include <set>
#include <sstream>
#include <string>

#include "../codegen/awkward_names.hpp"
#include "../runtime/driver_contract.hpp"

namespace {
const weft::detail::discovery& found() {
  static const auto* const devices = new weft::detail::discovery(weft::detail::opencl::discover());
  return *devices;
}
}  // namespace

TEST_CASE("the OpenCL driver keeps the contract") { driver_contract::check(found()); }

TEST_CASE("a wait on one OpenCL lane does not hold up the other") {
  using namespace driver_contract;
  namespace opencl = weft::detail::opencl;
  if (found().drivers.empty()) MESSAGE("skipped: ", found().reason);
  for (const auto& device : found().drivers) {
    if (device->facts().platform == "Oclgrind") continue;
    const auto memory = uploaded(*device, counting(group));
    const opencl::context& context = static_cast<opencl::driver&>(*device).own_context();
    opencl::cl::UserEvent gate(context.handle());
    REQUIRE(clEnqueueBarrierWithWaitList(context.queue(lane::main), 1, &gate(), nullptr) == CL_SUCCESS);
    const auto held = std::async(std::launch::async, [&] { device->wait(lane::main); });
    CHECK(held.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
    int seen = 0;
    const auto copy = std::async(std::launch::async, [&] { download(*device, &seen, *memory, 8, 4, lane::aside); });
    CHECK(copy.wait_for(std::chrono::seconds(20)) == std::future_status::ready);
    gate.setStatus(CL_COMPLETE);
    copy.wait();
    CHECK(seen == 2);
  }
}

TEST_CASE("OpenCL options never loosen the float rules") {
  using driver_contract::says;
  if (found().drivers.empty()) MESSAGE("skipped: ", found().reason);
  for (const auto& device : found().drivers) {
    const std::string options = device->options({"", "work", false});
    CHECK(says(options, "-cl-fp32-correctly-rounded-divide-sqrt") == device->facts().capabilities.exact_division);
    CHECK(device->options({"", "work", true}) == options);
  }
}

TEST_CASE("two builds of one kernel never share a folder of PoCL's") {
  using namespace driver_contract;
  bool checked = false;
  for (const auto& device : found().drivers) {
    if (!says(device->facts().description, "Portable Computing Language")) continue;
    const weft::detail::kernel_source source{"kernel void work(global int* x) { *x = 1; }", "work", false};
    // After weft's checksum, a binary starts with facts about the device and the name of its folder.
    const auto folder = [&] { return device->compile(source).substr(weft::detail::digest_size, 72); };
    CHECK(folder() != folder());
    checked = true;
  }
  if (!checked) MESSAGE("skipped: there is no PoCL device");
}

// Only the next test runs this one, as the whole of a process.
TEST_CASE("first OpenCL launch, then exit" * doctest::skip()) {
  using namespace driver_contract;
  driver& device = *found().drivers.at(0);
  const auto memory = uploaded(device, counting(group));
  CHECK_NOTHROW(launch(device, *built(device, adding(device)), 1, group, {{memory.get()}, {nullptr, 1, sizeof(int)}}));
}

TEST_CASE("a program may exit straight after the first launch of an OpenCL kernel") {
  if (found().drivers.empty()) {
    MESSAGE("skipped: ", found().reason);
    return;
  }
  // Without its cache PoCL compiles at the launch, and leaks.
  const std::string command = weft::detail::concat("ASAN_OPTIONS=detect_leaks=0 POCL_KERNEL_CACHE=0 /proc/", getpid(),
                                                   "/exe --no-skip --quiet '--test-case=first OpenCL launch*'");
  CHECK(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c): this very program
}

TEST_CASE("OpenCL takes kernels with awkward names, and keeps the names") {
  namespace cl = weft::detail::opencl::cl;
  if (found().drivers.empty()) {
    MESSAGE("skipped: ", found().reason);
    return;
  }
  // Not through the driver: for its binary, PoCL would generate code for every kernel.
  const cl::Program program(cl::Context(CL_DEVICE_TYPE_ALL), tests::awkward_source(weft::dialect::opencl));
  program.build("-cl-std=CL1.2");
  std::istringstream list(program.getInfo<CL_PROGRAM_KERNEL_NAMES>());
  std::set<std::string> names;
  for (std::string name; std::getline(list, name, ';');) names.insert(name);
  CHECK(names == tests::awkward_names(weft::dialect::opencl));
}

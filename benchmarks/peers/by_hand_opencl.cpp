#include <boost/compute/core.hpp>
#include <vector>

#include "peers/by_hand.hpp"
#include "peers/opencl_queue.hpp"

namespace bench {
namespace {
class opencl_device {
 public:
  compute::buffer upload(auto host) {
    const compute::buffer& made = arrays_.emplace_back(queue().get_context(), host.size_bytes());
    queue().enqueue_write_buffer(made, 0, host.size_bytes(), host.data());
    return made;
  }

  static void download(const compute::buffer& array, auto host) {
    queue().enqueue_read_buffer(array, 0, host.size_bytes(), host.data());
  }

  static auto bind(const char* name, const hand_shape& shape, const auto&... arguments) {
    static const compute::program program = compute::program::build_with_source_file(
        BY_HAND_SOURCE, queue().get_context(), "-DKERNEL=__kernel -DGLOBAL=__global -DLOCAL=__local");
    compute::kernel kernel(program, name);
    kernel.set_args(arguments...);
    return [kernel, shape] {
      const std::size_t threads[] = {shape.groups(0) * shape.group[0], shape.groups(1) * shape.group[1]};
      queue().enqueue_nd_range_kernel(kernel, 2, nullptr, threads, shape.group.data());
      queue().finish();
    };
  }

 private:
  static compute::command_queue& queue() {
    static compute::command_queue only = queue_beside_weft();
    return only;
  }

  std::vector<compute::buffer> arrays_;
};

const by_hand<opencl_device> entries("opencl");
}  // namespace
}  // namespace bench

// usage: opencl_host EXPORTED_FOLDER
// An OpenCL program that does not include weft, and builds the exported files together with source of its own.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <fstream>
#include <iterator>
#include <string>

#include "host.hpp"

namespace {
constexpr const char* own_source = R"(
int with_tax(int price) { return price + price / 10; }

kernel void count_steps(global int* steps, uint first) {
  steps[get_global_id(0)] = collatz_steps(first + get_global_id(0));
}
)";

std::string contents_of(const std::string& path) {
  std::ifstream file(path);
  host::require(file.is_open(), path.c_str());
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class T>
struct device_array {
  cl::Buffer buffer;
};

struct launcher {
  cl::CommandQueue queue;
  cl::Kernel kernel;

  void operator()(host::launch shape, const auto&... arguments) {
    cl_uint next = 0;
    (set(next++, arguments), ...);
    if (shape.shared_bytes != 0) kernel.setArg(next, cl::Local(shape.shared_bytes));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {std::size_t{shape.groups_x} * shape.group_x, shape.group_y},
                               {shape.group_x, shape.group_y});
  }

  void set(cl_uint i, const auto& number) { kernel.setArg(i, number); }
  void set(cl_uint i, std::nullptr_t) { kernel.setArg(i, sizeof(cl_mem), nullptr); }
  template <class T>
  void set(cl_uint i, const device_array<T>& array) {
    kernel.setArg(i, array.buffer);
  }
};

struct opencl_device {
  cl::Program program;
  cl::Context context = program.getInfo<CL_PROGRAM_CONTEXT>();
  cl::CommandQueue queue{context};
  launcher scale{queue, {program, "scale"}}, fill_int{queue, {program, "fill_int"}};
  launcher charge{queue, {program, "charge"}}, count_steps{queue, {program, "count_steps"}};

  template <class T>
  device_array<T> array(std::vector<T> elements) {
    return {{context, CL_MEM_COPY_HOST_PTR, elements.size() * sizeof(T), elements.data()}};
  }

  template <class T>
  std::vector<T> read(const device_array<T>& source) {
    std::vector<T> elements(source.buffer.template getInfo<CL_MEM_SIZE>() / sizeof(T));
    queue.enqueueReadBuffer(source.buffer, CL_TRUE, 0, elements.size() * sizeof(T), elements.data());
    return elements;
  }
};
}  // namespace

int main(int count, char** arguments) {
  host::require(count == 2, "the one argument is the folder of exported files");
  cl::Device first;
  try {
    first = cl::Device::getDefault();
  } catch (const cl::Error& failure) {
    std::printf("skipped: there is no OpenCL device (%s)\n", failure.what());
    return host::skipped;
  }

  const std::string folder = arguments[1];
  const cl::Program program(cl::Context(first), cl::Program::Sources{contents_of(folder + "/basics.cl"),
                                                                     contents_of(folder + "/pricing.cl"), own_source});
  try {
    program.build("-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -Werror");
  } catch (const cl::BuildError& failure) {
    host::require(false, failure.getBuildLog().at(0).second.c_str());
  }
  opencl_device device{program};
  host::check(device);
}

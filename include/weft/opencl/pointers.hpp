// Memory that kernels take by address: Intel's unified shared memory (USM), or else fine-grained SVM.
#pragma once

#include <weft/core/platform.hpp>
#include <weft/opencl/bindings.hpp>

#include <cstddef>
#include <string>

namespace weft::detail::opencl {
/// Zero if the device does not know the question.
template <class T>
T asked(const cl::Device& device, cl_device_info question) {
  T answer{};
  return clGetDeviceInfo(device(), question, sizeof(answer), &answer, nullptr) == CL_SUCCESS ? answer : T{};
}

inline bool has_extension(const cl::Device& device, const char* name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

/// The functions are looked up and the constants spelled out, since a program may build with the headers, or run with
/// the loader, of OpenCL 1.2.
class pointer_functions {
 public:
  explicit pointer_functions(const cl::Device& device) {
    if (has_extension(device, "cl_intel_unified_shared_memory") &&
        (asked<cl_bitfield>(device, host_usm_capabilities) & usm_access) != 0) {
      const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
      const auto in = [&](const char* name) { return clGetExtensionFunctionAddressForPlatform(platform(), name); };
      is_usm = set(allocate_on_host_, in("clHostMemAllocINTEL")) &&
               set(allocate_on_device_, in("clDeviceMemAllocINTEL")) && set(free_usm_, in("clMemBlockingFreeINTEL")) &&
               set(ask_usm_, in("clGetMemAllocInfoINTEL")) && set(set_argument, in("clSetKernelArgMemPointerINTEL")) &&
               set(copy, in("clEnqueueMemcpyINTEL")) && set(fill, in("clEnqueueMemFillINTEL"));
    }
    has_atomics = is_usm && (asked<cl_bitfield>(device, host_usm_capabilities) & usm_concurrent_atomics) != 0;
    if (is_usm || (asked<cl_bitfield>(device, svm_capabilities) & svm_fine_grain) == 0) return;
    const auto in = [](const char* name) { return find_symbol(RTLD_DEFAULT, name); };
    is_svm = set(allocate_svm_, in("clSVMAlloc")) && set(free_svm_, in("clSVMFree")) &&
             set(set_argument, in("clSetKernelArgSVMPointer")) && set(copy, in("clEnqueueSVMMemcpy")) &&
             set(fill, in("clEnqueueSVMMemFill"));
    has_atomics = is_svm && (asked<cl_bitfield>(device, svm_capabilities) & svm_atomics) != 0;
  }

  /// Null if there is no room. With a `device`, which needs USM, the host cannot reach it.
  [[nodiscard]] void* allocate(cl_context context, cl_device_id device, std::size_t bytes) const {
    cl_int ignored = CL_SUCCESS;
    if (device != nullptr) return allocate_on_device_(context, device, nullptr, bytes, alignment, &ignored);
    if (is_usm) return allocate_on_host_(context, nullptr, bytes, alignment, &ignored);
    return allocate_svm_(context, CL_MEM_READ_WRITE | svm_fine_grain_flag | (has_atomics ? svm_atomics_flag : 0), bytes,
                         alignment);
  }

  /// No command may be using it.
  void release(cl_context context, void* address) const {
    if (is_usm) free_usm_(context, address);
    else free_svm_(context, address);
  }

  struct usm_block {
    const char* start = nullptr;
    std::size_t bytes = 0;
    cl_device_id device = nullptr;  ///< if it belongs to one
    bool is_on_host = false;
  };

  /// The allocation of `context` that `address` lies in; empty if there is none.
  [[nodiscard]] usm_block usm_block_at(cl_context context, const void* address) const {
    usm_block found;
    cl_uint type = 0;
    const auto ask = [&]<class T>(cl_uint question, T& answer) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles
      return ask_usm_(context, address, question, sizeof(T), static_cast<void*>(&answer), nullptr) == CL_SUCCESS;
    };
    if (!is_usm || !ask(usm_type, type) || type == usm_unknown || !ask(usm_start, found.start) ||
        !ask(usm_size, found.bytes) || !ask(usm_device, found.device))
      return {};
    found.is_on_host = type == usm_on_host;
    return found;
  }

  bool is_usm = false, is_svm = false;
  bool has_atomics = false;  ///< on what the host can reach, while it uses that too
  cl_int (*set_argument)(cl_kernel, cl_uint, const void*) = nullptr;
  cl_int (*copy)(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint, const cl_event*,
                 cl_event*) = nullptr;
  cl_int (*fill)(cl_command_queue, void*, const void*, std::size_t, std::size_t, cl_uint, const cl_event*,
                 cl_event*) = nullptr;

 private:
  static constexpr cl_uint alignment = 128;
  static constexpr cl_uint svm_capabilities = 0x1053, host_usm_capabilities = 0x4190;
  static constexpr cl_bitfield svm_fine_grain = 1 << 1, svm_fine_grain_flag = 1 << 10, usm_access = 1;
  static constexpr cl_bitfield svm_atomics = 1 << 3, svm_atomics_flag = 1 << 11, usm_concurrent_atomics = 1 << 3;
  static constexpr cl_uint usm_type = 0x419a, usm_start = 0x419b, usm_size = 0x419c, usm_device = 0x419d;
  static constexpr cl_uint usm_unknown = 0x4196, usm_on_host = 0x4197;

  template <class Function>
  static bool set(Function*& function, void* symbol) {
    function = reinterpret_cast<Function*>(symbol);
    return symbol != nullptr;
  }

  void* (*allocate_svm_)(cl_context, cl_bitfield, std::size_t, cl_uint) = nullptr;
  void (*free_svm_)(cl_context, void*) = nullptr;
  void* (*allocate_on_host_)(cl_context, const cl_ulong*, std::size_t, cl_uint, cl_int*) = nullptr;
  void* (*allocate_on_device_)(cl_context, cl_device_id, const cl_ulong*, std::size_t, cl_uint, cl_int*) = nullptr;
  cl_int (*free_usm_)(cl_context, void*) = nullptr;
  cl_int (*ask_usm_)(cl_context, const void*, cl_uint, std::size_t, void*, std::size_t*) = nullptr;
};
}  // namespace weft::detail::opencl

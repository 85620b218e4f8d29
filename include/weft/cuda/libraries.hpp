// The CUDA Runtime and NVRTC, loaded at first use so that a program starts where they are not installed.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <cstddef>
#include <string>

static_assert(CUDART_VERSION >= 12080, "weft needs the headers of CUDA 12.8 or later, which have cudaLibraryLoadData.");

namespace weft::detail::cuda {
/// One of the toolkit's libraries, of the major version whose headers built this program.
class toolkit_library {
 public:
  explicit toolkit_library(const std::string& name)
      : file_(concat("lib", name, " ", version)), handle_(load_library(name, concat(version), folder)) {
    if (handle_ == nullptr) fail(file_, ", a part of the CUDA toolkit, was not found");
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const symbol = find_symbol(handle_, name);
    if (symbol == nullptr) fail(file_, " lacks ", name, "; CUDA 12.8 or later is needed");
    return reinterpret_cast<Function*>(symbol);
  }

  /// NVRTC opens its built-in functions by name, from the system's search path alone. Once loaded, they are found.
  static void preload_builtins(int major, int minor) {
    load_library("nvrtc-builtins", concat(major, ".", minor), folder);
  }

 private:
  static constexpr int version = CUDART_VERSION / 1000;
#ifdef WEFT_CUDA_LIBRARY_DIR
  static constexpr const char* folder = WEFT_CUDA_LIBRARY_DIR;
#else
  static constexpr const char* folder = "";
#endif

  std::string file_;
  void* handle_;
};

// The headers rename some functions by macros, as in `cudaGetDeviceProperties_v2`, so a name expands before it is
// quoted.
#define WEFT_QUOTE(text) #text
#define WEFT_IMPORT(member, function) \
  decltype(::function)* member = library.find<decltype(::function)>(WEFT_QUOTE(function))
// <cuda_runtime.h> overloads some with templates. The cast picks the C function, and checks its parameters.
#define WEFT_IMPORT_OVERLOAD(member, function, ...)                        \
  decltype(static_cast<cudaError_t (*)(__VA_ARGS__)>(::function)) member = \
      library.find<cudaError_t(__VA_ARGS__)>(WEFT_QUOTE(function))

struct runtime_functions {
  toolkit_library library{"cudart"};
  WEFT_IMPORT(error_name, cudaGetErrorName);
  WEFT_IMPORT(error_text, cudaGetErrorString);
  WEFT_IMPORT(take_error, cudaGetLastError);
  WEFT_IMPORT(driver_version, cudaDriverGetVersion);
  WEFT_IMPORT(device_count, cudaGetDeviceCount);
  WEFT_IMPORT(device_properties, cudaGetDeviceProperties);
  WEFT_IMPORT(device_attribute, cudaDeviceGetAttribute);
  WEFT_IMPORT(get_device, cudaGetDevice);
  WEFT_IMPORT(set_device, cudaSetDevice);
  WEFT_IMPORT(create_stream, cudaStreamCreateWithFlags);
  WEFT_IMPORT(device_of_stream, cudaStreamGetDevice);
  WEFT_IMPORT(synchronize, cudaStreamSynchronize);
  WEFT_IMPORT(query_stream, cudaStreamQuery);
  WEFT_IMPORT(create_pool, cudaMemPoolCreate);
  WEFT_IMPORT_OVERLOAD(allocate_from_pool, cudaMallocFromPoolAsync, void**, std::size_t, cudaMemPool_t, cudaStream_t);
  WEFT_IMPORT(release_to_pool, cudaFreeAsync);
  WEFT_IMPORT_OVERLOAD(allocate, cudaMalloc, void**, std::size_t);
  WEFT_IMPORT(release, cudaFree);
  WEFT_IMPORT_OVERLOAD(allocate_on_host, cudaHostAlloc, void**, std::size_t, unsigned);
  WEFT_IMPORT_OVERLOAD(mapped_address, cudaHostGetDevicePointer, void**, void*, unsigned);
  WEFT_IMPORT(release_on_host, cudaFreeHost);
  WEFT_IMPORT(pointer_attributes, cudaPointerGetAttributes);
  WEFT_IMPORT(fill, cudaMemsetAsync);
  WEFT_IMPORT(copy, cudaMemcpyAsync);
  WEFT_IMPORT(load, cudaLibraryLoadData);
  WEFT_IMPORT(unload, cudaLibraryUnload);
  WEFT_IMPORT(get_kernel, cudaLibraryGetKernel);
  WEFT_IMPORT_OVERLOAD(kernel_attributes, cudaFuncGetAttributes, cudaFuncAttributes*, const void*);
  WEFT_IMPORT_OVERLOAD(set_kernel_attribute, cudaFuncSetAttribute, const void*, cudaFuncAttribute, int);
  WEFT_IMPORT_OVERLOAD(launch, cudaLaunchKernel, const void*, dim3, dim3, void**, std::size_t, cudaStream_t);
  WEFT_IMPORT(create_event, cudaEventCreateWithFlags);
  WEFT_IMPORT(destroy_event, cudaEventDestroy);
  WEFT_IMPORT(record_event, cudaEventRecord);
  WEFT_IMPORT(await_event, cudaEventSynchronize);
  WEFT_IMPORT(elapsed, cudaEventElapsedTime);
  WEFT_IMPORT(create_graph, cudaGraphCreate);
  WEFT_IMPORT(destroy_graph, cudaGraphDestroy);
  WEFT_IMPORT(add_kernel_node, cudaGraphAddKernelNode);
  WEFT_IMPORT(instantiate, cudaGraphInstantiateWithFlags);
  WEFT_IMPORT(destroy_instance, cudaGraphExecDestroy);
  WEFT_IMPORT(update_kernel_node, cudaGraphExecKernelNodeSetParams);
  WEFT_IMPORT(launch_graph, cudaGraphLaunch);
  WEFT_IMPORT(driver_function, cudaGetDriverEntryPointByVersion);
};

struct compiler_functions {
  compiler_functions() {
    int major = 0, minor = 0;
    if (version(&major, &minor) == NVRTC_SUCCESS) toolkit_library::preload_builtins(major, minor);
  }

  toolkit_library library{"nvrtc"};
  WEFT_IMPORT(error_text, nvrtcGetErrorString);
  WEFT_IMPORT(version, nvrtcVersion);
  WEFT_IMPORT(architecture_count, nvrtcGetNumSupportedArchs);
  WEFT_IMPORT(architectures, nvrtcGetSupportedArchs);
  WEFT_IMPORT(create, nvrtcCreateProgram);
  WEFT_IMPORT(destroy, nvrtcDestroyProgram);
  WEFT_IMPORT(compile, nvrtcCompileProgram);
  WEFT_IMPORT(log_size, nvrtcGetProgramLogSize);
  WEFT_IMPORT(log, nvrtcGetProgramLog);
  WEFT_IMPORT(cubin_size, nvrtcGetCUBINSize);
  WEFT_IMPORT(cubin, nvrtcGetCUBIN);
  WEFT_IMPORT(ptx_size, nvrtcGetPTXSize);
  WEFT_IMPORT(ptx, nvrtcGetPTX);
};

#undef WEFT_IMPORT
#undef WEFT_IMPORT_OVERLOAD
#undef WEFT_QUOTE

/// Throws if the library is absent. The table outlives every destructor.
WEFT_SHARED inline const runtime_functions& cudart() {
  static const auto* const functions = new runtime_functions;
  return *functions;
}

/// Throws if the library is absent.
WEFT_SHARED inline const compiler_functions& nvrtc() {
  static const auto* const functions = new compiler_functions;
  return *functions;
}
}  // namespace weft::detail::cuda

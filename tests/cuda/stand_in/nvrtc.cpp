// A stand-in for NVRTC. The real one judges the source and the options; then GCC builds the kernel for the host.
#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "image.hpp"

namespace {
/// The real library has this one's soname, so only its full path tells them apart.
void* real_symbol(const char* name) {
  static void* const library = dlopen(STAND_IN_REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol != nullptr) return symbol;
  std::cerr << "stand-in NVRTC: no " << name << " in " STAND_IN_REAL_NVRTC "\n";
  std::abort();
}
#define REAL(function) reinterpret_cast<decltype(&(function))>(real_symbol(#function))

struct program {
  nvrtcProgram real = nullptr;
  std::string source, log, cubin, ptx;
};
program& own(nvrtcProgram handle) { return *reinterpret_cast<program*>(handle); }

/// Without its closing null.
std::string real_text(nvrtcProgram real, auto get_size, auto get_text) {
  std::size_t size = 0;
  if (get_size(real, &size) != NVRTC_SUCCESS || size == 0) return {};
  std::string text(size - 1, '\0');
  return get_text(real, text.data()) == NVRTC_SUCCESS ? text : "";
}

/// The name or number that follows `marker`.
std::string word_after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + marker.size());
  return std::string(text.substr(0, text.find_first_of("(, \n")));
}

std::string contents_of(const std::string& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

bool run(std::vector<std::string> command, const std::string& log_file) {
  std::vector<char*> words(command.size() + 1);
  std::transform(command.begin(), command.end(), words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_file.c_str(), O_WRONLY | O_CREAT, S_IRWXU);
  pid_t child = 0;
  const int failure = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return failure == 0 && waitpid(child, &status, 0) == child && status == 0;
}

std::vector<std::string> host_command(const std::string& source, const std::string& library) {
  std::vector<std::string> command{STAND_IN_COMPILER, "-include", STAND_IN_PRELUDE, source,
                                   STAND_IN_RUNTIME,  "-o",       library};
  command.insert(command.end(),
                 {"-std=c++17", "-Og", "-w", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"});
  command.insert(command.end(), {"-shared", "-fPIC", "-fvisibility=hidden", "-nostdlib", "-pipe", "-fno-exceptions",
                                 "-fno-asynchronous-unwind-tables", "-fno-use-linker-plugin"});
  // The sanitizers serve only to put a call before each access. The calls go to grid.cpp, under other names so that a
  // real sanitizer in the process does not take them.
  command.insert(command.end(), {"-fsanitize=thread,alignment,bounds", "--param=tsan-instrument-func-entry-exit=0",
                                 "--param=tsan-distinguish-volatile=1"});
  for (const std::string access : {"read", "write", "volatile_read", "volatile_write"}) {
    for (const char* size : {"1", "2", "4", "8", "16", "_range"})
      command.push_back("-Wl,--wrap=__tsan_" + access + size);
  }
  command.emplace_back(
      "-Wl,--wrap=__tsan_init,--wrap=__ubsan_handle_type_mismatch_v1,--wrap=__ubsan_handle_out_of_bounds");
  return command;
}

/// Adds up the declarations in `ptx`, such as `.shared .align 4 .b8 tile[256];` and `.shared .align 8 .f64 total;`.
std::size_t fixed_shared_bytes(const std::string& ptx) {
  std::size_t total = 0;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(".shared .align ") == std::string::npos || line.starts_with(".extern")) continue;
    const std::size_t alignment = std::stoul(word_after(line, ".align "));
    const std::size_t bits = std::stoul(line.substr(line.find_first_of("0123456789", line.rfind(" ."))));
    const std::string count = word_after(line, "[");
    total = (total + alignment - 1) / alignment * alignment + bits / CHAR_BIT * (count.empty() ? 1 : std::stoul(count));
  }
  return total;
}

/// Makes each `extern __shared__` array a name for the runtime's. A macro cannot, since the label follows the name.
std::string with_dynamic_shared(std::string source) {
  constexpr std::string_view marker = "extern __shared__";
  for (std::size_t at = 0; (at = source.find(marker, at)) != std::string::npos;) {
    source.replace(at, marker.size(), "extern");
    const std::size_t end = source.find(']', at);
    if (end != std::string::npos) source.insert(end + 1, R"( __asm__("stand_in_dynamic_shared"))");
  }
  return source;
}

/// The C++ for the address of the kernel that has this name in PTX.
std::string address_of(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  const std::string text = plain ? plain.get() : "()";
  const std::size_t start = text.starts_with("void ") ? 5 : 0, parameters = text.find('(');
  return "static_cast<void (*)" + text.substr(parameters) + ">(" + text.substr(start, parameters - start) + ")";
}

/// The real compiler's PTX gives the kernels' names and their limits.
std::string descriptions(const std::string& ptx) {
  constexpr std::string_view marker = ".entry ";
  std::ostringstream text;
  text << "\nextern \"C\" __attribute__((visibility(\"default\"))) "
       << "constexpr stand_in::kernel_description stand_in_kernels[] = {\n";
  const std::size_t first = ptx.find(marker);
  for (std::size_t at = first, next = 0; at != std::string::npos; at = next) {
    next = ptx.find(marker, at + 1);
    const std::string entry = ptx.substr(at, next - at);
    const std::string name = word_after(entry, marker), bound = word_after(entry, ".maxntid ");
    text << "stand_in::describe<" << address_of(name) << ">(" << address_of(name) << ", \"" << name << "\", "
         << (bound.empty() ? "~0u" : bound) << ", " << fixed_shared_bytes(ptx.substr(0, first) + entry) << "),\n";
  }
  return text.str() + "{}};\n";
}

/// The shared library, or nothing and a log.
std::string build_for_host(program& self, const std::string& ptx) {
  const stand_in::scratch_folder folder;
  std::ofstream(folder / "kernel.cpp") << with_dynamic_shared(self.source) << descriptions(ptx);
  if (run(host_command(folder / "kernel.cpp", folder / "kernel.so"), folder / "log"))
    return contents_of(folder / "kernel.so");
  self.log +=
      "NVRTC took this kernel, but the stand-in could not build it for the host:\n" + contents_of(folder / "log");
  return {};
}

nvrtcResult give_size(std::size_t size, std::size_t* result) {
  *result = size;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& bytes, std::size_t size, char* result) {
  std::copy_n(bytes.c_str(), size, result);
  return NVRTC_SUCCESS;
}
}  // namespace

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* numbers) { return REAL(nvrtcGetSupportedArchs)(numbers); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* handle, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  nvrtcProgram real = nullptr;
  const nvrtcResult result = REAL(nvrtcCreateProgram)(&real, source, name, header_count, headers, header_names);
  if (result == NVRTC_SUCCESS) *handle = reinterpret_cast<nvrtcProgram>(new program{real, source, {}, {}, {}});
  return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* handle) {
  const nvrtcResult result = REAL(nvrtcDestroyProgram)(&own(*handle).real);
  delete &own(*handle);
  *handle = nullptr;
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int option_count, const char* const* options) {
  program& self = own(handle);
  const nvrtcResult result = REAL(nvrtcCompileProgram)(self.real, option_count, options);
  self.log = real_text(self.real, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog));
  if (result != NVRTC_SUCCESS) return result;

  const std::string ptx = real_text(self.real, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX));
  const std::string library = build_for_host(self, ptx);
  if (library.empty()) return NVRTC_ERROR_COMPILATION;
  const auto image = [&](int is_virtual) {
    const stand_in::image_header header{
        .size = library.size(), .architecture = std::stoi(word_after(ptx, ".target sm_")), .is_virtual = is_virtual};
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + library;
  };
  std::size_t cubin_size = 0;  // none for a virtual architecture
  if (REAL(nvrtcGetCUBINSize)(self.real, &cubin_size) == NVRTC_SUCCESS && cubin_size != 0) self.cubin = image(0);
  self.ptx = ptx + '\0' + image(1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(own(handle).log.size() + 1, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char* log) {
  return give(own(handle).log, own(handle).log.size() + 1, log);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(own(handle).ptx.size() + 1, size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char* ptx) {
  return give(own(handle).ptx, own(handle).ptx.size() + 1, ptx);
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram handle, std::size_t* size) {
  return give_size(own(handle).cubin.size(), size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram handle, char* cubin) {
  return give(own(handle).cubin, own(handle).cubin.size(), cubin);
}

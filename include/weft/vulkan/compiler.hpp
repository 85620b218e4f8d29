// GLSL to SPIR-V, by glslang.
#pragma once

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>
#include <weft/core/error.hpp>
#include <weft/runtime/driver.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace weft::detail::vulkan {
inline std::string compiler_version() {
  return concat("glslang ", GLSLANG_VERSION_MAJOR, ".", GLSLANG_VERSION_MINOR, ".", GLSLANG_VERSION_PATCH);
}

/// The words of a compute module for Vulkan 1.2. `macros` follow the `#version` line. The error carries the log.
inline std::vector<std::uint32_t> spirv_of(const kernel_source& source, const std::string& macros) {
  // It counts its users, and a shared library may have a copy of its own. Its tables stay, so it is never finalized.
  glslang_initialize_process();
  glslang_resource_t limits = *glslang_default_resource();
  limits.max_compute_work_group_size_z = limits.max_compute_work_group_size_x;  // a launch checks the device's

  glslang_input_t input{};
  input.language = GLSLANG_SOURCE_GLSL;
  input.stage = GLSLANG_STAGE_COMPUTE;
  input.client = GLSLANG_CLIENT_VULKAN;
  input.client_version = GLSLANG_TARGET_VULKAN_1_2;
  input.target_language = GLSLANG_TARGET_SPV;
  input.target_language_version = GLSLANG_TARGET_SPV_1_5;
  input.code = source.text.c_str();
  input.default_version = 460;
  input.default_profile = GLSLANG_NO_PROFILE;
  input.messages = static_cast<glslang_messages_t>(GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT);
  input.resource = &limits;

  const auto refuse = [&](const char* log) {
    fail(source.label(), " did not build with ", compiler_version(), ":\n", log);
  };
  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(glslang_shader_create(&input),
                                                                              glslang_shader_delete);
  glslang_shader_set_preamble(shader.get(), macros.c_str());
  if (glslang_shader_preprocess(shader.get(), &input) == 0 || glslang_shader_parse(shader.get(), &input) == 0)
    refuse(glslang_shader_get_info_log(shader.get()));
  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(glslang_program_create(),
                                                                                 glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (glslang_program_link(program.get(), input.messages) == 0) refuse(glslang_program_get_info_log(program.get()));

  glslang_spv_options_t options{};
  options.disable_optimizer = true;  // every driver has its own
  glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
  const unsigned* const words = glslang_program_SPIRV_get_ptr(program.get());
  return {words, words + glslang_program_SPIRV_get_size(program.get())};
}
}  // namespace weft::detail::vulkan

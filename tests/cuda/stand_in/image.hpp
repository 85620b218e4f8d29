// What the stand-in compiler gives in place of a cubin: this header, then a shared library for the host. They also
// follow the null that ends the real PTX.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>

namespace stand_in {
struct image_header {
  static constexpr std::uint64_t signature = 0x6e69'2d64'6e61'7473;  // "stand-in"

  std::uint64_t magic = signature;
  std::uint64_t size = 0;
  int architecture = 0;
  int is_virtual = 0;
};

/// The compiler and the dynamic loader both want files.
class scratch_folder {
 public:
  scratch_folder() {
    if (mkdtemp(name_.data()) == nullptr) throw std::runtime_error("cannot make " + name_);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(name_, ignored);
  }

  std::string operator/(const std::string& file) const { return name_ + '/' + file; }

 private:
  std::string name_ = std::filesystem::temp_directory_path() / "weft-stand-in-XXXXXX";
};
}  // namespace stand_in

// Grey images in Netpbm's binary format, PGM, which most viewers open.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace example {
struct image {
  int rows = 0, columns = 0;
  std::vector<std::uint8_t> pixels;
};

inline image read_image(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  const auto number = [&] {
    while ((file >> std::ws).peek() == '#') file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    int read = 0;
    file >> read;
    return read;
  };
  const bool is_grey = file.get() == 'P' && file.get() == '5';
  const int columns = number(), rows = number(), white = number();
  const auto size = static_cast<std::size_t>(std::int64_t{rows} * columns);
  if (!is_grey || rows <= 0 || columns <= 0 || white != 255 || size > std::filesystem::file_size(path))
    throw std::runtime_error(path + " is not a whole binary PGM image of 256 greys");
  image read{rows, columns, std::vector<std::uint8_t>(size)};
  if (!file.ignore().read(reinterpret_cast<char*>(read.pixels.data()), static_cast<std::streamsize>(size)))
    throw std::runtime_error(path + " is cut short");
  return read;
}

inline void write_image(const std::string& path, const image& written) {
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << written.columns << ' ' << written.rows << "\n255\n";
  file.write(reinterpret_cast<const char*>(written.pixels.data()), std::ssize(written.pixels));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}
}  // namespace example

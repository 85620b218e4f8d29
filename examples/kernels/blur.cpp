// usage: blur INPUT.pgm OUTPUT.pgm
#include "blur.hpp"

#include "image.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  return example::run([&] {
    if (argc != 3) throw std::runtime_error("usage: blur INPUT.pgm OUTPUT.pgm");
    auto [rows, columns, pixels] = example::read_image(argv[1]);
    const weft::buffer<float> sharp(std::vector<float>(pixels.begin(), pixels.end()));
    weft::buffer<float> soft(sharp.size());

    example::blur(weft::grid(columns, rows), weft::matrix(sharp, rows, columns), weft::matrix(soft, rows, columns));

    weft::from(soft).select([](auto grey) { return weft::cast<std::uint8_t>(grey + 0.5f); }).into(pixels);
    example::write_image(argv[2], {rows, columns, pixels});
    std::cout << "wrote " << argv[2] << '\n';
    return true;
  });
}

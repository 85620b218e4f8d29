// For the scripts: does enough work on the default device to be shared among threads, and prints only if it fails.
#include <exception>
#include <iostream>

#include "work.hpp"

int main() try {
  constexpr int rows = 1 << 21;
  if (work::sum_of_quotients(work::multiples_of_six(rows), 6) == work::triangle(rows)) return 0;
  std::cerr << "the answer is wrong\n";
  return 2;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}

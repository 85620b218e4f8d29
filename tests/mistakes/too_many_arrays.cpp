// error: A pipeline reads at most 256 arrays
#include <weft/weft.hpp>

auto many(const weft::buffer<int>& one) {
  const auto four = one + one + one + one;
  const auto sixteen = four + four + four + four;
  const auto sixty_four = sixteen + sixteen + sixteen + sixteen;
  return weft::from(sixty_four, sixty_four, sixty_four, sixty_four, one).count();
}

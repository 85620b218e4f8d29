// error: A device cannot read a field that is not aligned
#include <weft/weft.hpp>

struct [[gnu::packed]] entry {
  char tag;
  int value;
};
WEFT_RECORD(entry, tag, value);

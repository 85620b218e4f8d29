// error: A record's listed fields are numbers
#include <weft/weft.hpp>

struct node {
  node* next;
  int value;
};
WEFT_RECORD(node, next, value);

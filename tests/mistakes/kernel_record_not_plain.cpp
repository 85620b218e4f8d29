// error: A record is copied as bytes
#include <weft/weft.hpp>

struct person {
  std::string name;
  int age;
};
WEFT_RECORD(person, age);

#include "grammar/bytes.h"

#include "base/error.h"

namespace jointdec {

void ByteReader::fail() const {
  throw Error(*name_, ": the file is damaged or cut off; copy or make it again");
}

}  // namespace jointdec

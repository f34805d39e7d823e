#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "base/stop.h"
#include "grammar/rule_parser.h"
#include "grammar/table.h"

namespace jointdec {

// Makes a packed table, in memory, from the lines of a text table in any order.
class TableBuilder {
 public:
  // `name` is the file's, for messages.
  TableBuilder(const Kind& kind, Dialect dialect, Escape escape, std::string name)
      : parser_(kind, dialect, escape), name_(std::move(name)) {}

  void add_line(std::string_view line);
  std::shared_ptr<Table> finish(const Stop& stop);

 private:
  // A rule's lists, laid end to end in a block: source, labels, target, features, alignment.
  struct Stored {
    const uint32_t* values;
    uint32_t sizes[5];
  };

  RuleParser parser_;
  std::string name_;
  size_t line_number_ = 0;
  std::deque<std::vector<uint32_t>> blocks_;
  std::vector<Stored> rules_;
};

}  // namespace jointdec

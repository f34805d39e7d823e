#pragma once

#include <optional>
#include <vector>

#include "base/hash_index.h"
#include "base/stop.h"
#include "forest/derivation.h"
#include "forest/string_hash.h"

namespace jointdec {

// Lists any node's derivations lazily, best first (Huang and Chiang 2005, algorithm 3).
// Among equals, the earlier edge comes first. The hypergraph must outlive it.
class KBest {
 public:
  enum Filter { kAllDerivations, kDistinctStrings };
  struct Entry {
    double score;
    EdgeId edge;
    uint32_t first_rank;  // where the ranks of its tails' derivations start in ranks_
    StringHash string;
  };

  KBest(const Hypergraph& graph, Filter filter);

  // The node's derivation with this rank, counted from 0, or nothing if it has too few.
  std::optional<Entry> find(NodeId node, size_t rank, const Stop& stop);
  Derivation derivation(const Entry& entry) const;

 private:
  struct Agenda {
    std::vector<Entry> found, heap;
    std::optional<Entry> unexpanded;  // the last one popped
    bool started = false;
  };

  void push_successors(Agenda& agenda, const Entry& entry, const Stop& stop);
  void push(Agenda& agenda, const Entry& entry);

  const Hypergraph& graph_;
  Filter filter_;
  std::vector<double> best_;
  std::vector<Agenda> agendas_;
  std::vector<uint32_t> ranks_;
  HashIndex seen_;
  uint32_t popped_ = 0;
};

}  // namespace jointdec

#include "forest/kbest.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "forest/inside.h"

namespace jointdec {
namespace {

bool is_worse(const KBest::Entry& a, const KBest::Entry& b) {
  return std::tie(a.score, b.edge, b.first_rank) < std::tie(b.score, a.edge, a.first_rank);
}

[[noreturn]] void fail_too_long() {
  throw LimitError(concat("the list needs more steps than the limit of ", limits::kListSteps),
                   "ask for a shorter one");
}

}  // namespace

KBest::KBest(const Hypergraph& graph, Filter filter)
    : graph_(graph),
      filter_(filter),
      best_(inside(graph, ViterbiSemiring())),
      agendas_(graph.nodes.size()) {
  // The first derivations of all edges share one run of zeros.
  ranks_.resize(std::ranges::max(graph.edges, {}, &Hypergraph::Edge::arity).arity);
}

std::optional<KBest::Entry> KBest::find(NodeId node, size_t rank, const Stop& stop) {
  Agenda& agenda = agendas_[node];
  if (!std::exchange(agenda.started, true)) {
    for (EdgeId id : graph_.incoming(node)) {
      double score = graph_.edges[id].score;
      for (NodeId tail : graph_.tails(graph_.edges[id])) score += best_[tail];
      push(agenda, {score, id, 0, {}});
    }
  }
  while (agenda.found.size() <= rank) {
    stop.check();
    if (const auto last = std::exchange(agenda.unexpanded, {}))
      push_successors(agenda, *last, stop);
    if (agenda.heap.empty()) return std::nullopt;
    std::ranges::pop_heap(agenda.heap, is_worse);
    Entry entry = agenda.heap.back();
    agenda.heap.pop_back();
    agenda.unexpanded = entry;
    const Hypergraph::Edge& edge = graph_.edges[entry.edge];
    entry.string = StringHash(*edge.rule, [&](uint32_t tail) {
      return find(graph_.tails(edge)[tail], ranks_[entry.first_rank + tail], stop)->string;
    });
    if (++popped_ > limits::kListSteps) fail_too_long();
    if (filter_ == kAllDerivations ||
        seen_.insert(mix_bits(entry.string.key() + node), popped_) == popped_) {
      agenda.found.push_back(entry);
    }
  }
  return agenda.found[rank];
}

// A successor raises the rank of one tail. Only the last tail with a rank above 0, and the tails
// after it, may be raised, so that each entry has exactly one predecessor.
void KBest::push_successors(Agenda& agenda, const Entry& entry, const Stop& stop) {
  const Hypergraph::Edge& edge = graph_.edges[entry.edge];
  const std::span<const NodeId> tails = graph_.tails(edge);
  for (uint32_t raised = edge.arity; raised-- > 0;) {
    const uint32_t old_rank = ranks_[entry.first_rank + raised];
    if (find(tails[raised], old_rank + 1, stop)) {
      if (ranks_.size() > limits::kTails) fail_too_long();
      Entry next{edge.score, entry.edge, static_cast<uint32_t>(ranks_.size()), {}};
      for (uint32_t i = 0; i < edge.arity; ++i) {
        ranks_.push_back(ranks_[entry.first_rank + i] + (i == raised));
        next.score += agendas_[tails[i]].found[ranks_.back()].score;
      }
      push(agenda, next);
    }
    if (old_rank > 0) break;
  }
}

void KBest::push(Agenda& agenda, const Entry& entry) {
  agenda.heap.push_back(entry);
  std::ranges::push_heap(agenda.heap, is_worse);
}

Derivation KBest::derivation(const Entry& root) const {
  Derivation edges;
  for (std::vector<const Entry*> stack{&root}; !stack.empty();) {
    const Entry& entry = *stack.back();
    stack.pop_back();
    edges.push_back(entry.edge);
    const std::span<const NodeId> tails = graph_.tails(graph_.edges[entry.edge]);
    for (size_t i = tails.size(); i-- > 0;) {
      stack.push_back(&agendas_[tails[i]].found[ranks_[entry.first_rank + i]]);
    }
  }
  return edges;
}

}  // namespace jointdec

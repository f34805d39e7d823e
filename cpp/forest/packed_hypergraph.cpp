#include "forest/packed_hypergraph.h"

#include <algorithm>
#include <cmath>

#include "base/hash_index.h"
#include "forest/inside.h"
#include "forest/pruning.h"
#include "forest/result_size.h"
#include "forest/string_sums.h"

namespace jointdec {
namespace {

class Packer {
 public:
  Packer(double log_total, const Stop& stop) : log_total_(log_total), stop_(stop) {}

  // All derivations of a node of `graph` must spell one string, but for the goal's.
  void add(const Hypergraph& graph) {
    const Distribution distribution(graph, 1);
    const std::vector<double>& inside = distribution.inside();
    const std::vector<double> posteriors = distribution.posteriors().edges;
    const double share = std::exp(inside.back() - log_total_);
    std::vector<NodeId> packed_ids(graph.nodes.size());
    for (EdgeId id = 0; id < graph.edges.size(); ++id) {
      stop_.check();
      const Hypergraph::Edge& edge = graph.edges[id];
      const Place& place = graph.place(edge.head);
      if (place.role == Place::kGoal) continue;
      std::vector<NodeId> tails;
      double log_mass = edge.score;
      for (NodeId tail : graph.tails(edge)) {
        tails.push_back(packed_ids[tail]);
        log_mass += inside[tail];
      }
      if (id == graph.nodes[edge.head].first_edge) {
        packed_ids[edge.head] = node_of(place.span, spell(*graph.context, *edge.rule, tails));
      }
      const NodeId head = packed_ids[edge.head];
      const bool is_loop = tails.size() == 1 && tails[0] == head;
      int model = edge.rule->origin->model;
      if (is_loop && model == kNoModel) continue;
      const std::vector<int>& group = graph.context->run->groups[place.group];
      if (model == kNoModel && group.size() == 1) model = group[0];
      double& mass = packed_.nodes[head].masses.try_emplace(model, -kInfinity).first->second;
      mass = log_add(mass, log_mass);
      if (!is_loop) add_edge(*edge.rule, {head, tails, model, {}, share * posteriors[id]});
    }
  }

  PackedHypergraph finish() { return std::move(packed_); }

 private:
  std::string spell(const ForestContext& context, const Rule& rule,
                    const std::vector<NodeId>& tails) const {
    std::string text;
    for (Symbol part : rule.target()) {
      const std::string_view words = symbol::is_word(part)
                                         ? context.target_word(symbol::id(part))
                                         : packed_.nodes[tails[symbol::id(part)]].translation;
      if (!text.empty() && !words.empty()) text += ' ';
      text += words;
    }
    return text;
  }

  NodeId node_of(Span span, std::string text) {
    const uint64_t place = mix_bits(uint64_t{span.begin} << 32 | span.end);
    const NodeId fresh = packed_.nodes.size();
    const NodeId id = nodes_.insert(mix_bits(std::hash<std::string>()(text) + place), fresh);
    if (id != fresh) return id;
    size_.add(text.size(), 0, 1);
    packed_.nodes.push_back({span, std::move(text), {}, 0});
    return id;
  }

  void add_edge(const Rule& rule, PackedHypergraph::Edge edge) {
    packed_.nodes[edge.head].posterior += edge.posterior;
    uint64_t key = mix_bits(mix_bits(reinterpret_cast<uintptr_t>(&rule)) + edge.model);
    for (NodeId tail : edge.tails) key = mix_bits(mix_bits(key) + tail);
    const EdgeId id = edges_.insert(mix_bits(mix_bits(key) + edge.head), packed_.edges.size());
    if (id < packed_.edges.size()) {
      packed_.edges[id].posterior += edge.posterior;
    } else {
      edge.rule = rule.origin->details(rule).text;
      size_.add(edge.rule.size(), edge.tails.size(), 1);
      packed_.edges.push_back(std::move(edge));
    }
  }

  const double log_total_;
  const Stop& stop_;
  PackedHypergraph packed_;
  HashIndex nodes_, edges_;
  ResultSize size_{"prune the forest first, or keep fewer strings"};
};

}  // namespace

PackedHypergraph pack_by_string(const Hypergraph& graph, size_t string_limit, const Stop& stop) {
  Packer packer(Distribution(graph, 1).inside().back(), stop);
  // Groups are summed one at a time, since at the goal the strings of the best group would use up
  // the limit.
  for (int group = 0; group < std::ssize(graph.context->run->groups); ++group) {
    std::vector<bool> marked(graph.edges.size(), true);
    bool reaches_goal = false;
    for (EdgeId id : graph.incoming(graph.goal())) {
      const std::span<const NodeId> tails = graph.tails(graph.edges[id]);
      marked[id] = !tails.empty() && graph.place(tails[0]).group == group;
      reaches_goal |= marked[id];
    }
    if (reaches_goal)
      packer.add(sum_by_string(keep_edges(graph, marked), string_limit, stop).graph);
  }
  return packer.finish();
}

}  // namespace jointdec

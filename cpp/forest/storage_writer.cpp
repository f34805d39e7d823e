// The layout is in storage_reader.cpp, step for step.
#include <algorithm>

#include "base/hash_index.h"
#include "forest/storage.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

// For a number that may be -1, or UINT32_MAX, for none.
void put_optional(std::string& out, uint32_t number) { put_varint(out, uint32_t{number + 1}); }

void put_span(std::string& out, Span span) {
  put_varint(out, span.begin);
  put_varint(out, span.end);
}

template <class Items, class Put>
void put_list(std::string& out, const Items& items, Put put) {
  put_varint(out, items.size());
  for (const auto& item : items) put(out, item);
}

void put_vocabulary(std::string& out, const Vocabulary& words) {
  put_varint(out, words.size());
  for (WordId id = 0; id < words.size(); ++id) put_string(out, words[id]);
}

void put_rule(std::string& out, const Rule& rule, const ForestContext& context, Vocabulary& words) {
  put_string(out, name_of(rule.origin->kind));
  put_optional(out, rule.origin->model);
  put_fixed(out, rule.score);
  put_varint(out, rule.lm_oov);
  put_varint(out, rule.size);
  for (Symbol part : rule.target()) {
    const bool is_word = symbol::is_word(part);
    put_varint(out,
               is_word ? symbol::word(words.add(context.target_word(symbol::id(part)))) : part);
  }
  std::vector<FeatureValue> features;
  rule.origin->append_features(rule, features);
  put_varint(out, features.size());
  for (const auto [id, value] : features) {
    put_varint(out, id);
    put_fixed(out, value);
  }
  const RuleDetails details = rule.origin->details(rule);
  put_string(out, details.text);
  put_varint(out, details.alignment.size());
  for (const auto [source, target] : details.alignment) {
    put_varint(out, source);
    put_varint(out, target);
  }
}

void put_run(std::string& out, const RunNames& run, const Vocabulary& words) {
  put_list(out, run.models, put_string);
  put_varint(out, run.groups.size());
  for (const std::vector<int>& group : run.groups) put_list(out, group, put_varint);
  put_vocabulary(out, words);
  put_vocabulary(out, run.features);
  for (double weight : run.weights) put_fixed(out, weight);
}

void put_sentence(std::string& out, const ForestContext& context) {
  put_list(out, context.source, put_string);
  put_varint(out, context.tree.nodes.size());
  for (const Tree::Node& node : context.tree.nodes) {
    put_string(out, node.label);
    put_span(out, node.span);
    put_list(out, node.children, put_varint);
  }
  put_varint(out, context.places.size());
  for (const Place& place : context.places) {
    put_varint(out, place.role);
    put_span(out, place.span);
    put_optional(out, place.group);
    put_optional(out, place.tree_node);
    put_string(out, place.label);
  }
}

}  // namespace

std::string write_hypergraph(const Hypergraph& graph, const Stop& stop) {
  Vocabulary words;
  HashIndex rule_ids;
  uint32_t rule_count = 0;
  std::string rules, nodes, out;
  put_varint(nodes, graph.has_lm);
  put_varint(nodes, graph.nodes.size());
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    put_varint(nodes, graph.nodes[node].place);
    put_varint(nodes, graph.incoming(node).size());
    for (EdgeId id : graph.incoming(node)) {
      stop.check();
      const Hypergraph::Edge& edge = graph.edges[id];
      const uint64_t key = mix_bits(reinterpret_cast<uintptr_t>(edge.rule));
      const uint32_t rule = rule_ids.insert(key, rule_count);
      if (rule == rule_count) {
        put_rule(rules, *edge.rule, *graph.context, words);
        ++rule_count;
      }
      put_varint(nodes, rule);
      for (NodeId tail : graph.tails(edge)) put_varint(nodes, tail);
      if (!graph.has_lm) continue;
      put_fixed(nodes, edge.score);
      put_fixed(nodes, edge.lm.words);
      if (graph.context->run->class_lm != kNoFeature) put_fixed(nodes, edge.lm.classes);
    }
  }
  put_run(out, *graph.context->run, words);
  put_sentence(out, *graph.context);
  put_varint(out, rule_count);
  return out += rules += nodes;
}

}  // namespace jointdec

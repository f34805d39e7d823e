#include "extraction/target_labels.h"

#include <algorithm>

namespace jointdec {
namespace {

constexpr std::string_view kNoConstituent = "X";

std::string primed(std::string_view label) { return std::string(label) + '\''; }

}  // namespace

void add_derived_labels(const Tree& tree, Vocabulary& labels) {
  if (!tree.empty()) labels.add(kNoConstituent);
  for (const Tree::Node& node : tree.nodes) {
    if (node.children.size() > 2) labels.add(primed(node.label));
  }
}

SymbolTree binarize_by_alignment(const SentencePair& pair, const PairAlignment& alignment) {
  const SymbolTree& tree = pair.target_tree;
  // A node to be made: the old nodes that lie under it, one level down.
  struct Task {
    WordId label;
    Span span;
    std::span<const uint32_t> below;
    uint32_t parent;
    bool is_new = false;
  };
  auto span_of = [&](std::span<const uint32_t> nodes) {
    return Span{tree.nodes[nodes.front()].span.begin, tree.nodes[nodes.back()].span.end};
  };
  auto makes_pair = [&](std::span<const uint32_t> nodes) {
    return alignment.project_back(span_of(nodes)).has_value();
  };

  SymbolTree result;
  const SymbolTree::Node& root = tree.nodes.front();
  for (std::vector<Task> agenda{{root.label, root.span, root.children, 0}}; !agenda.empty();) {
    const Task task = agenda.back();
    agenda.pop_back();
    const auto id = static_cast<uint32_t>(result.nodes.size());
    if (id > 0) result.nodes[task.parent].children.push_back(id);
    result.nodes.push_back({task.label, task.span, {}, {}});

    size_t split = 1;
    for (size_t at = 1, most = 0; task.below.size() > 2 && at < task.below.size() && most < 2;
         ++at) {
      const size_t pairs = makes_pair(task.below.first(at)) + makes_pair(task.below.subspan(at));
      if (pairs > most) most = pairs, split = at;
    }
    if (task.below.empty()) continue;
    for (const auto half : {task.below.subspan(split), task.below.first(split)}) {
      if (half.size() == 1) {
        const SymbolTree::Node& node = tree.nodes[half[0]];
        agenda.push_back({node.label, node.span, node.children, id});
      } else if (!half.empty()) {
        const Vocabulary& labels = *pair.labels;
        const WordId label = task.is_new ? task.label : labels.find(primed(labels[task.label]));
        agenda.push_back({label, span_of(half), half, id, true});
      }
    }
  }
  return result;
}

WordId label_of(const SentencePair& pair, Span span) {
  const auto nodes = std::span(pair.target_tree.nodes).subspan(1);
  auto node = std::ranges::lower_bound(nodes, span.begin, {}, [](auto& n) { return n.span.begin; });
  for (; node != nodes.end() && node->span.begin == span.begin; ++node) {
    if (node->span == span) return node->label;
  }
  return pair.labels->find(kNoConstituent);
}

}  // namespace jointdec

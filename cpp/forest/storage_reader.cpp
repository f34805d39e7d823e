#include <algorithm>
#include <cmath>
#include <deque>

#include "forest/hypergraph_builder.h"
#include "forest/storage.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

// More than any sentence within the limits needs. It bounds the recursion over derivations.
constexpr uint32_t kMaxHeight = 10000;

// A rule that was read from a file. It stores its features and text, and so is its own origin.
struct StoredRule final : RuleOrigin {
  using RuleOrigin::RuleOrigin;

  void append_features(const Rule&, std::vector<FeatureValue>& all) const override {
    all.insert(all.end(), features.begin(), features.end());
  }
  RuleDetails details(const Rule&) const override { return stored_details; }

  Rule rule{};
  uint32_t arity = 0;
  std::vector<Symbol> symbols;
  std::vector<FeatureValue> features;
  RuleDetails stored_details;
};

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& name, const Stop& stop)
      : in_(bytes, name), stop_(stop) {}

  Hypergraph read() {
    read_run();
    read_sentence();
    for (uint32_t left = in_.count(); left > 0; --left) read_rule();
    context_->run = run_;
    context_->rule_owners.push_back(rules_);
    const bool has_lm = in_.below(2);
    for (uint32_t left = in_.count(); left > 0; --left) read_node(has_lm, left == 1);
    in_.require(in_.rest().empty() && !spans_.empty() && run_->words != kNoFeature);
    in_.require(!has_lm || (run_->lm != kNoFeature && run_->lm_oov != kNoFeature));
    return builder_.build(builder_.node_count() - 1, context_, has_lm);
  }

 private:
  std::string text() {
    const std::string_view text = in_.string();
    in_.require(is_utf8(text));
    return std::string(text);
  }
  template <class Number>
  Number finite() {
    const Number value = in_.fixed<Number>();
    in_.require(std::abs(value) < 1e100);
    return value;
  }
  int optional(size_t bound) { return static_cast<int>(in_.below(bound + 1)) - 1; }
  Span span() {
    const Span span{in_.below(context_->source.size() + 1), in_.below(context_->source.size() + 1)};
    in_.require(span.begin <= span.end);
    return span;
  }
  void read_vocabulary(Vocabulary& words) {
    for (uint32_t id = 0, count = in_.count(); id < count; ++id) {
      in_.require(words.add(text()) == id);
    }
  }

  void read_run() {
    for (uint32_t left = in_.count(); left > 0; --left) run_->models.push_back(text());
    for (uint32_t groups = in_.count(); groups > 0; --groups) {
      std::vector<int>& group = run_->groups.emplace_back();
      for (uint32_t left = in_.count(); left > 0; --left) {
        group.push_back(in_.below(run_->models.size()));
      }
    }
    read_vocabulary(run_->target_words);
    read_vocabulary(run_->features);
    while (run_->weights.size() < run_->features.size()) run_->weights.push_back(finite<double>());
    run_->lm = run_->features.find("lm");
    run_->lm_oov = run_->features.find("lm_oov");
    run_->class_lm = run_->features.find("class_lm");
    run_->words = run_->features.find("words");
  }

  void read_sentence() {
    context_->source.resize(in_.below(limits::kSentenceWords + 1));
    for (std::string& word : context_->source) word = text();
    std::vector<Tree::Node>& tree = context_->tree.nodes;
    std::vector<uint32_t> heights;
    std::vector<bool> has_parent;
    for (uint32_t left = in_.count(); left > 0; --left) {
      Tree::Node node{text(), span(), {}};
      uint32_t height = 0;
      for (uint32_t children = in_.count(); children > 0; --children) {
        const uint32_t child = node.children.emplace_back(in_.below(tree.size()));
        in_.require(!has_parent[child] && heights[child] < kMaxHeight);
        has_parent[child] = true;
        height = std::max(height, heights[child] + 1);
      }
      tree.push_back(std::move(node));
      heights.push_back(height);
      has_parent.push_back(false);
    }
    for (uint32_t left = in_.count(); left > 0; --left) {
      const Place& place = context_->places.emplace_back(
          Place{static_cast<Place::Role>(in_.below(Place::kGoal + 1)), span(),
                optional(run_->groups.size()), optional(tree.size()), text()});
      in_.require(place.role == Place::kGoal ||
                  (place.group != kNoGroup && place.span.width() > 0));
    }
  }

  void read_rule() {
    stop_.check();
    const auto name = std::ranges::find(kRuleKindNames, in_.string());
    in_.require(name != std::end(kRuleKindNames));
    const auto kind = static_cast<RuleKind>(name - std::begin(kRuleKindNames));
    StoredRule& stored = rules_->emplace_back(kind, optional(run_->models.size()));
    in_.require(kind != RuleKind::kTable || stored.model != kNoModel);
    Rule& rule = stored.rule;
    rule.score = finite<double>();
    rule.lm_oov = in_.below(UINT16_MAX);
    rule.size = in_.below(UINT16_MAX);
    std::vector<Symbol> variables;
    while (stored.symbols.size() < rule.size) {
      const Symbol part = stored.symbols.emplace_back(in_.below(UINT32_MAX));
      if (!symbol::is_word(part)) variables.push_back(part);
      in_.require(!symbol::is_word(part) || symbol::id(part) < run_->target_words.size());
    }
    std::ranges::sort(variables);
    for (Symbol part : variables) in_.require(part == symbol::variable(stored.arity++));
    in_.require(kind != RuleKind::kLink || (rule.size == 1 && stored.arity == 1));
    stored.symbols.resize(2 * rule.size);  // no language model comes with it
    rule.symbols = stored.symbols.data();
    rule.origin = &stored;
    for (uint32_t left = in_.count(); left > 0; --left) {
      stored.features.push_back({in_.below(run_->features.size()), finite<float>()});
    }
    stored.stored_details.text = text();
    for (uint32_t left = in_.count(); left > 0; --left) {
      stored.stored_details.alignment.push_back({in_.below(UINT16_MAX), in_.below(UINT16_MAX)});
    }
  }

  void read_node(bool has_lm, bool is_last) {
    const uint32_t place = in_.below(context_->places.size());
    in_.require(is_last == (context_->places[place].role == Place::kGoal));
    const NodeId head = builder_.add_node(place);
    const Span span = spans_.emplace_back(context_->places[place].span);
    const Place::Role role = roles_.emplace_back(context_->places[place].role);
    uint32_t& height = heights_.emplace_back();
    uint32_t left = in_.count();
    in_.require(left > 0);
    for (std::vector<NodeId> tails; left > 0; --left, tails.clear()) {
      stop_.check();
      const StoredRule& stored = (*rules_)[in_.below(rules_->size())];
      for (uint32_t covered = span.begin; tails.size() < stored.arity;) {
        const NodeId tail = tails.emplace_back(in_.below(head));
        in_.require(covered <= spans_[tail].begin && spans_[tail].end <= span.end);
        in_.require(heights_[tail] < kMaxHeight);
        // The algorithms rely on the glue to start the translation.
        in_.require(
            roles_[tail] != Place::kGlue ||
            (role >= Place::kGlue && stored.symbols[0] == symbol::variable(tails.size() - 1)));
        covered = spans_[tail].end;
        height = std::max(height, heights_[tail] + 1);
      }
      const double score = has_lm ? finite<double>() : stored.rule.score;
      LmScores lm;
      if (has_lm) lm.words = finite<float>();
      if (has_lm && run_->class_lm != kNoFeature) lm.classes = finite<float>();
      builder_.add_edge(head, &stored.rule, score, lm, tails);
    }
  }

  ByteReader in_;
  const Stop& stop_;
  std::shared_ptr<RunNames> run_ = std::make_shared<RunNames>();
  std::shared_ptr<ForestContext> context_ = std::make_shared<ForestContext>();
  std::shared_ptr<std::deque<StoredRule>> rules_ = std::make_shared<std::deque<StoredRule>>();
  HypergraphBuilder builder_;
  std::vector<Span> spans_;  // by node
  std::vector<Place::Role> roles_;
  std::vector<uint32_t> heights_;
};

}  // namespace

Hypergraph read_hypergraph(std::string_view bytes, const std::string& name, const Stop& stop) {
  return Reader(bytes, name, stop).read();
}

}  // namespace jointdec

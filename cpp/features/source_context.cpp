#include "features/source_context.h"

namespace jointdec {
namespace {

// What the network says of each position of one sentence.
class Predictions {
 public:
  Predictions(const ContextNetwork& network, const std::vector<std::string>& words) {
    std::vector<Key> keys;
    for (const std::string& word : words) keys.push_back(key_of(word));
    ContextNetwork::Inputs inputs(network, keys);
    log_probabilities_.resize(keys.size());
    for (size_t position = 0; position < keys.size(); ++position) {
      const ContextNetwork::Unit* unit = units_.emplace_back(network.find_unit(keys[position]));
      if (!unit || unit->outcomes.empty()) continue;
      ContextNetwork::log_probabilities(*unit, network.hidden(inputs.at(position)),
                                        log_probabilities_[position]);
    }
  }

  float log_probability(uint32_t position, Key outcome) const {
    const std::vector<float>& values = log_probabilities_[position];
    for (size_t at = 1; at < values.size(); ++at) {
      if (units_[position]->outcomes[at].key == outcome) return values[at];
    }
    return values.empty() ? 0 : values[0];
  }

 private:
  std::vector<const ContextNetwork::Unit*> units_;
  std::vector<std::vector<float>> log_probabilities_;
};

class ContextScorer final : public RuleFeature::Scorer {
 public:
  ContextScorer(const ContextEnsemble& ensemble, const ForestContext& sentence)
      : sentence_(sentence) {
    for (const ContextNetwork& each : ensemble.networks) {
      predictions_.emplace_back(each, sentence.source);
    }
  }

  void score(const Match& match, std::span<float> values) override {
    find_own_positions(match.span, match.gaps, positions_);
    // Matches of one source side share their rules, whose links are read only once.
    const Key shared = mix_bits(reinterpret_cast<uintptr_t>(match.rules.data()));
    size_t next = first_outcomes_.insert(shared, outcomes_.size());
    if (next == outcomes_.size()) append_outcomes(match.rules);
    for (float& value : values) {
      for (const Predictions& each : predictions_) {
        for (size_t at = 0; at < positions_.size(); ++at) {
          value += each.log_probability(positions_[at], outcomes_[next + at]) / predictions_.size();
        }
      }
      next += positions_.size();
    }
  }

 private:
  // Appends, for each rule, the outcome of each of its source units.
  void append_outcomes(std::span<const Rule> rules) {
    const size_t width = positions_.size();
    std::vector<Key> words;
    for (const Rule& rule : rules) {
      words.clear();
      for (Symbol part : rule.target()) {
        if (symbol::is_word(part)) words.push_back(key_of(sentence_.target_word(symbol::id(part))));
      }
      const auto own = outcomes_.insert(outcomes_.end(), width, kEmptyOutcome);
      for (const auto [from, to] : rule.origin->links(rule)) {
        if (from < width && to < words.size()) own[from] = extend(own[from], words[to]);
      }
    }
  }

  const ForestContext& sentence_;
  std::vector<Predictions> predictions_;
  HashIndex first_outcomes_;
  std::vector<Key> outcomes_;
  std::vector<uint32_t> positions_;
};

class SourceContext final : public RuleFeature {
 public:
  explicit SourceContext(std::shared_ptr<const ContextEnsemble> ensemble)
      : ensemble_(std::move(ensemble)) {}

  std::vector<std::string> names() const override { return {"context"}; }
  bool scores(RuleKind kind) const override { return kind == RuleKind::kTable; }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<ContextScorer>(*ensemble_, sentence);
  }

 private:
  std::shared_ptr<const ContextEnsemble> ensemble_;
};

}  // namespace

std::shared_ptr<const RuleFeature> source_context(std::shared_ptr<const ContextEnsemble> ensemble) {
  return std::make_shared<SourceContext>(std::move(ensemble));
}

}  // namespace jointdec

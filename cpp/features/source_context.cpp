#include "features/source_context.h"

#include <algorithm>
#include <deque>

#include "grammar/bytes.h"

namespace jointdec {
namespace {

struct Record {
  const Rule* original;
  float value;
};

// The copies, which the sentence's forests keep alive.
struct PlacedRules {
  std::deque<std::vector<Rule>> bundles;
  std::deque<Record> records;
};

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

// The positions under a bundle's head that none of its tails covers.
void find_own_positions(const Forest& forest, NodeId head, const Forest::Bundle& bundle,
                        std::vector<uint32_t>& positions) {
  const std::vector<Place>& places = forest.context->places;
  positions.clear();
  uint32_t at = places[head].span.begin;
  for (NodeId tail : forest.tails(bundle)) {
    while (at < places[tail].span.begin) positions.push_back(at++);
    at = places[tail].span.end;
  }
  while (at < places[head].span.end) positions.push_back(at++);
}

// Appends, for each of the bundle's rules, the outcome of each of its `width` source units.
void append_outcomes(const ForestContext& context, const Forest::Bundle& bundle, size_t width,
                     std::vector<Key>& outcomes) {
  std::vector<Key> words;
  for (const Rule& rule : std::span(bundle.rules, bundle.rule_count)) {
    words.clear();
    for (Symbol part : rule.target()) {
      if (symbol::is_word(part)) words.push_back(key_of(context.target_word(symbol::id(part))));
    }
    const auto own = outcomes.insert(outcomes.end(), width, kEmptyOutcome);
    for (const auto [source, target] : rule.origin->details(rule).alignment) {
      if (source < width && target < words.size()) own[source] = extend(own[source], words[target]);
    }
  }
}

}  // namespace

void SourceContext::rescore(Forest& forest, const Stop& stop) const {
  ForestContext& context = *forest.context;
  std::vector<Predictions> predictions;
  for (const ContextNetwork& each : ensemble_->networks)
    predictions.emplace_back(each, context.source);
  const double weight = context.run->weights[origin_.feature];
  const auto placed = std::make_shared<PlacedRules>();
  context.rule_owners.push_back(placed);
  // Bundles of one source side share their rules, whose links are read only once.
  HashIndex first_outcomes;
  std::vector<Key> outcomes;
  std::vector<uint32_t> positions;
  for (NodeId head = 0; head < forest.node_count(); ++head) {
    stop.check();
    for (EdgeId id : forest.incoming(head)) {
      Forest::Bundle& bundle = forest.edges[id];
      const RuleOrigin& origin = *bundle.rules->origin;
      if (origin.kind != RuleKind::kTable || origin.model != origin_.model) continue;
      find_own_positions(forest, head, bundle, positions);
      const Key shared = mix_bits(reinterpret_cast<uintptr_t>(bundle.rules));
      size_t next = first_outcomes.insert(shared, outcomes.size());
      if (next == outcomes.size()) append_outcomes(context, bundle, positions.size(), outcomes);

      std::vector<Rule>& copies = placed->bundles.emplace_back();
      copies.reserve(bundle.rule_count);
      for (const Rule& rule : std::span(bundle.rules, bundle.rule_count)) {
        Record& record = placed->records.emplace_back(Record{&rule, 0});
        for (const Predictions& each : predictions) {
          for (size_t at = 0; at < positions.size(); ++at) {
            record.value +=
                each.log_probability(positions[at], outcomes[next + at]) / predictions.size();
          }
        }
        next += positions.size();
        Rule& copy = copies.emplace_back(rule);
        copy.score += weight * record.value;
        copy.origin = &origin_;
        copy.record = {reinterpret_cast<const char*>(&record), sizeof record};
      }
      std::ranges::stable_sort(copies, std::greater(), &Rule::estimate);
      bundle.rules = copies.data();
    }
  }
}

void SourceContext::Origin::append_features(const Rule& rule,
                                            std::vector<FeatureValue>& features) const {
  const auto [original, value] = load_fixed<Record>(rule.record.data());
  original->origin->append_features(*original, features);
  features.push_back({feature, value});
}

RuleDetails SourceContext::Origin::details(const Rule& rule) const {
  const Rule& original = *load_fixed<Record>(rule.record.data()).original;
  return original.origin->details(original);
}

}  // namespace jointdec

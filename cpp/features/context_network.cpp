#include "features/context_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/stored_weights.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

constexpr Key kEdge = key_of("");  // stands beyond either end of the sentence
constexpr int kLongestNgram = 4, kWidestWindow = 16, kMostNetworks = 16;
constexpr float kLargestWeight = 1e4;  // so that no sum of a damaged file overflows

ContextNetwork::Layer read_layer(ByteReader& reader) {
  ContextNetwork::Layer layer;
  read_weights(reader, kLargestWeight, layer);
  return layer;
}

void put_network(std::string& out, const ContextNetwork& network) {
  put_varint(out, network.window);
  put_varint(out, network.units.size());
  for (size_t id = 0; id < network.units.size(); ++id) {
    put_fixed(out, network.unit_keys[id]);
    put_varint(out, network.units[id].ends_word);
    put_varint(out, network.units[id].is_vowel);
    put_varint(out, network.units[id].outcomes.size());
    for (const ContextNetwork::Outcome& outcome : network.units[id].outcomes) {
      put_fixed(out, outcome.key);
      put_fixed(out, outcome.bias);
      put_weights(out, outcome.weights);
    }
  }
  put_varint(out, network.embeddings.size());
  for (size_t id = 0; id < network.embeddings.size(); ++id) {
    put_fixed(out, network.input_keys[id]);
    put_weights(out, network.embeddings[id]);
  }
}

ContextNetwork read_network(ByteReader& reader) {
  ContextNetwork network;
  network.window = reader.below(kWidestWindow + 1);
  for (uint32_t id = 0, count = reader.count(); id < count; ++id) {
    network.unit_ids.insert(network.unit_keys.emplace_back(reader.fixed<Key>()), id);
    ContextNetwork::Unit& unit = network.units.emplace_back();
    unit.ends_word = reader.below(2);
    unit.is_vowel = reader.below(2);
    for (uint32_t left = reader.below(reader.rest().size() + 1); left > 0; --left) {
      unit.outcomes.push_back(
          {reader.fixed<Key>(), read_weight(reader, kLargestWeight), read_layer(reader)});
    }
  }
  for (uint32_t id = 0, count = reader.below(reader.rest().size() + 1); id < count; ++id) {
    network.input_ids.insert(network.input_keys.emplace_back(reader.fixed<Key>()), id);
    network.embeddings.push_back(read_layer(reader));
  }
  return network;
}

}  // namespace

ContextNetwork::Inputs::Inputs(const ContextNetwork& network, std::vector<Key> units)
    : window_(network.window), units_(std::move(units)), words_{kEdge}, syllables_{0} {
  Position last{};
  for (Key key : units_) {
    const Unit* unit = network.find_unit(key);
    Position next{last.word, 0, 0, unit && !unit->ends_word, unit && unit->is_vowel};
    if (next.is_letter) {
      if (last.is_letter) {
        next.offset = last.offset + 1;
      } else {
        next.word = words_.size();
        words_.push_back(kEdge), syllables_.push_back(0);
      }
      words_.back() = extend(words_.back(), key);
      next.syllable = syllables_.back() += next.is_vowel && !last.is_vowel;
    }
    positions_.push_back(last = next);
  }
  words_.push_back(kEdge);
}

std::span<const Key> ContextNetwork::Inputs::at(size_t position) {
  auto unit = [&](int offset) {
    return position + offset < units_.size() ? units_[position + offset] : kEdge;
  };
  inputs_.clear();
  for (int first = -window_; first <= window_; ++first) {
    Key key = extend(first, unit(first));
    inputs_.push_back(key);
    for (int last = first + 1; last <= window_ && last - first < kLongestNgram; ++last) {
      key = extend(key, unit(last));
      if (first <= 1 && last >= -1) inputs_.push_back(key);
    }
  }
  // Each further input has a tag of its own, beyond the offsets that tag those above.
  Key tag = kWidestWindow;
  auto add = [&](Key value) { inputs_.push_back(extend(++tag, value)); };
  for (const int step : {-1, 1}) {
    Key pattern = 0;
    for (size_t length = 1, at = position + step; length <= kLongestNgram; ++length, at += step) {
      const bool is_letter = at < units_.size() && positions_[at].is_letter;
      add(pattern = 3 * pattern + (is_letter ? 1 + positions_[at].is_vowel : 0));
    }
  }
  const Position& here = positions_[position];
  if (here.word > 0) {
    add(extend(words_[here.word], here.offset));
    add(words_[here.word - 1]);
    add(words_[here.word + 1]);
    add(std::min(here.offset, 6u));
    const Key before = std::min(here.syllable, 4u);
    const Key after = std::min(syllables_[here.word] - here.syllable, 3u);
    add(before), add(after), add(extend(before, after));
  }
  return inputs_;
}

ContextNetwork::Layer ContextNetwork::hidden(std::span<const Key> inputs) const {
  Layer sum{};
  for (Key input : inputs) {
    const uint32_t id = input_ids.find(input);
    if (id == HashIndex::kAbsent) continue;
    for (size_t at = 0; at < kHidden; ++at) sum[at] += embeddings[id][at];
  }
  for (float& value : sum) value = std::max(value, 0.f);
  return sum;
}

void ContextNetwork::log_probabilities(const Unit& unit, const Layer& hidden,
                                       std::vector<float>& out) {
  out.clear();
  for (const Outcome& outcome : unit.outcomes) {
    // Eight sums side by side, which the compiler can keep in vector registers.
    std::array<float, 8> sums{outcome.bias};
    for (size_t at = 0; at < kHidden; at += sums.size()) {
      for (size_t lane = 0; lane < sums.size(); ++lane) {
        sums[lane] += outcome.weights[at + lane] * hidden[at + lane];
      }
    }
    out.push_back(std::accumulate(sums.begin(), sums.end(), 0.f));
  }
  const float most = std::ranges::max(out);
  float total = 0;
  for (float score : out) total += std::exp(score - most);
  const float log_total = most + std::log(total);
  for (float& score : out) score -= log_total;
}

std::string write_context_ensemble(const ContextEnsemble& ensemble) {
  std::string out;
  put_varint(out, ensemble.networks.size());
  for (const ContextNetwork& network : ensemble.networks) put_network(out, network);
  return out;
}

ContextEnsemble read_context_ensemble(std::string_view bytes, const std::string& name) {
  ByteReader reader(bytes, name);
  ContextEnsemble ensemble;
  for (uint32_t left = reader.below(kMostNetworks + 1); left > 0; --left) {
    ensemble.networks.push_back(read_network(reader));
  }
  reader.require(reader.rest().empty());
  return ensemble;
}

}  // namespace jointdec

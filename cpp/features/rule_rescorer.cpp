#include "features/rule_rescorer.h"

#include <algorithm>
#include <memory_resource>

#include "base/hash_index.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

constexpr size_t kRuleKinds = std::size(kRuleKindNames);

size_t origin_key(RuleKind kind, int model) {
  return (model - kNoModel) * kRuleKinds + static_cast<size_t>(kind);
}

// A copy's record is the address of its original, and then its values.
const Rule& original_of(const Rule& copy) { return *load_fixed<const Rule*>(copy.record.data()); }

}  // namespace

void RuleRescorer::add(std::shared_ptr<const RuleFeature> feature, std::span<const int> models,
                       std::vector<uint32_t> ids) {
  for (int model : models) {
    for (size_t number = 0; number < kRuleKinds; ++number) {
      const auto kind = static_cast<RuleKind>(number);
      if (!feature->scores(kind)) continue;
      const size_t key = origin_key(kind, model);
      origins_by_key_.resize(std::max(origins_by_key_.size(), key + 1));
      Origin*& origin = origins_by_key_[key];
      if (!origin) origin = &origins_.emplace_back(kind, model);
      origin->members.push_back(members_.size());
      origin->depends_on_place |= feature->depends_on_place();
    }
  }
  members_.push_back({std::move(feature), std::move(ids)});
}

class RuleRescorer::Sentence {
 public:
  Sentence(const std::vector<Member>& members, Forest& forest)
      : members_(members), forest_(forest), values_(members.size()) {
    for (const Member& member : members) scorers_.push_back(member.feature->start(*forest.context));
    forest.context->rule_owners.push_back(arena_);
  }

  const Rule* rules_for(NodeId head, const Forest::Bundle& bundle, const Origin& origin) {
    if (origin.depends_on_place) return score(head, bundle, origin);
    const uint64_t key = mix_bits(reinterpret_cast<uintptr_t>(bundle.rules));
    const uint32_t id = shared_ids_.insert(key, shared_.size());
    if (id == shared_.size()) shared_.push_back(score(head, bundle, origin));
    return shared_[id];
  }

 private:
  const Rule* score(NodeId head, const Forest::Bundle& bundle, const Origin& origin) {
    const std::vector<Place>& places = forest_.context->places;
    gaps_.clear();
    for (NodeId tail : forest_.tails(bundle)) gaps_.push_back(places[tail].span);
    const Match match{places[head].span, gaps_, {bundle.rules, bundle.rule_count}};
    bool has_value = false;
    for (size_t member : origin.members) {
      std::vector<float>& values = values_[member];
      values.assign(match.rules.size() * members_[member].ids.size(), 0);
      scorers_[member]->score(match, values);
      has_value = has_value || std::ranges::any_of(values, [](float value) { return value != 0; });
    }
    if (!has_value) return bundle.rules;

    const std::span copies(allocator_.allocate_object<Rule>(bundle.rule_count), bundle.rule_count);
    for (size_t at = 0; at < copies.size(); ++at) {
      copies[at] = copy_of(match.rules[at], at, origin);
    }
    std::ranges::sort(copies, [](const Rule& a, const Rule& b) {
      if (a.estimate() != b.estimate()) return a.estimate() > b.estimate();
      return &original_of(a) < &original_of(b);
    });
    return copies.data();
  }

  Rule copy_of(const Rule& original, size_t row, const Origin& origin) {
    Rule copy = original;
    own_.clear();
    for (size_t member : origin.members) {
      const std::vector<uint32_t>& ids = members_[member].ids;
      for (size_t at = 0; at < ids.size(); ++at) {
        const float value = values_[member][row * ids.size() + at];
        if (value == 0) continue;
        own_.push_back({ids[at], value});
        copy.score += forest_.context->run->weights[ids[at]] * value;
      }
    }
    const Rule* const address = &original;
    const auto values = std::as_bytes(std::span(own_));
    std::byte* const record = allocator_.allocate_object<std::byte>(sizeof address + values.size());
    std::memcpy(record, &address, sizeof address);
    std::ranges::copy(values, record + sizeof address);
    copy.origin = &origin;
    copy.record = {reinterpret_cast<const char*>(record), sizeof address + values.size()};
    return copy;
  }

  const std::vector<Member>& members_;
  Forest& forest_;
  std::vector<std::unique_ptr<RuleFeature::Scorer>> scorers_;  // by member
  std::vector<std::vector<float>> values_;                     // likewise
  std::shared_ptr<std::pmr::memory_resource> arena_ =
      std::make_shared<std::pmr::monotonic_buffer_resource>();
  std::pmr::polymorphic_allocator<> allocator_{arena_.get()};
  // The copies that all matches of the same rules share.
  HashIndex shared_ids_;
  std::vector<const Rule*> shared_;
  std::vector<Span> gaps_;
  std::vector<FeatureValue> own_;
};

void RuleRescorer::rescore(Forest& forest, const Stop& stop) const {
  if (members_.empty()) return;
  Sentence sentence(members_, forest);
  for (NodeId head = 0; head < forest.node_count(); ++head) {
    stop.check();
    for (EdgeId id : forest.incoming(head)) {
      Forest::Bundle& bundle = forest.edges[id];
      const size_t key = origin_key(bundle.rules->origin->kind, bundle.rules->origin->model);
      if (key >= origins_by_key_.size() || !origins_by_key_[key]) continue;
      bundle.rules = sentence.rules_for(head, bundle, *origins_by_key_[key]);
    }
  }
}

void RuleRescorer::Origin::append_features(const Rule& rule,
                                           std::vector<FeatureValue>& features) const {
  const Rule& original = original_of(rule);
  original.origin->append_features(original, features);
  for (size_t at = sizeof(&original); at < rule.record.size(); at += sizeof(FeatureValue)) {
    features.push_back(load_fixed<FeatureValue>(&rule.record[at]));
  }
}

RuleDetails RuleRescorer::Origin::details(const Rule& rule) const {
  const Rule& original = original_of(rule);
  return original.origin->details(original);
}

std::vector<WordLink> RuleRescorer::Origin::links(const Rule& rule) const {
  const Rule& original = original_of(rule);
  return original.origin->links(original);
}

}  // namespace jointdec

#include "models/model_set.h"

#include <numeric>

#include "base/error.h"
#include "base/limits.h"
#include "features/reordering.h"
#include "features/source_context.h"
#include "models/phrase.h"

namespace jointdec {
namespace {

std::unique_ptr<Model> make_model(const ModelSpec& spec, int index, uint32_t table_limit,
                                  RuleScorer& scorer) {
  const Kind& kind = kind_named(spec.kind);
  if (kind.shape == SourceShape::kTree) {
    return std::make_unique<TreeModel>(spec, index, table_limit, scorer);
  }
  if (kind.has_tails) return std::make_unique<StringModel>(spec, index, table_limit, scorer);
  return std::make_unique<PhraseModel>(spec, index, table_limit, scorer);
}

// Stands in for a failed parse, so that a tree model translates word by word.
Tree unparsed_tree(const std::vector<std::string>& words) {
  Tree tree;
  const std::string label(kUnparsedLabel);
  for (uint32_t at = 0; at < words.size(); ++at) {
    const uint32_t before = tree.root();
    tree.nodes.push_back({words[at], {at, at + 1}, {}});
    tree.nodes.push_back({label, {at, at + 1}, {tree.root()}});
    if (at > 0) tree.nodes.push_back({label, {0, at + 1}, {before, tree.root()}});
  }
  return tree;
}

// The labels that a group's glue takes, sorted. None stands for all.
std::vector<Label> glue_labels(const std::vector<const Model*>& models) {
  std::vector<Label> labels;
  for (const Model* model : models) {
    if (model->glue_labels.empty()) return {};
    labels.insert(labels.end(), model->glue_labels.begin(), model->glue_labels.end());
  }
  std::ranges::sort(labels);
  return labels;
}

}  // namespace

ModelSet::ModelSet(const std::vector<ModelSpec>& specs, LanguageModels lms, Weights weights,
                   Options options)
    : scorer_(std::move(weights), std::move(lms)), binarize_(options.binarize) {
  RunNames& names = *scorer_.names();
  for (const ModelSpec& spec : specs) only_tree_models_ &= spec.max_span == 0;
  first_piece_ = &add_rule(RuleKind::kGlue, {}, 1, "[S] ||| [X,1] ||| [X,1]");
  next_piece_ = only_tree_models_ ? first_piece_
                                  : &add_rule(RuleKind::kGlue, {"glue"}, 2,
                                              "[S] ||| [S,1] [X,2] ||| [S,1] [X,2]");
  empty_goal_ = &add_rule(RuleKind::kGoal, {}, 0, "goal");

  for (const ModelSpec& spec : specs) {
    const int index = models_.size();
    names.models.push_back(spec.name);
    models_.push_back(make_model(spec, index, options.table_limit, scorer_));
    if (spec.reordering) {
      add_feature(spec.name, reordering(spec.reordering, spec.max_span), {&index, 1});
    }
    if (options.copies_words) copy_origins_.emplace_back(index, scorer_, "copies", "copy_rate");
    if (options.respells_words) {
      respelling_origins_.emplace_back(index, scorer_, "respellings", "respelling_rate");
    }
    if (spec.context) add_feature(spec.name, source_context(spec.context), {&index, 1});
    const auto partners = std::ranges::find_if(names.groups, [&](const std::vector<int>& group) {
      return options.sharing == Sharing::kEdge &&
             models_[group[0]]->grammar.has_labels() == models_[index]->grammar.has_labels();
    });
    (partners == names.groups.end() ? names.groups.emplace_back() : *partners).push_back(index);
  }
  for (const std::vector<int>& group : names.groups) {
    std::vector<std::string> biases;
    for (int model : group) {
      if (names.groups.size() > 1) biases.push_back(names.models[model] + ".bias");
    }
    goals_.push_back(&add_rule(RuleKind::kGoal, biases, 1, "goal"));
  }
  std::vector<int> all(models_.size());
  std::iota(all.begin(), all.end(), 0);
  for (const auto& [name, feature] : options.features) add_feature(name, feature, all);
}

void ModelSet::add_feature(const std::string& prefix, std::shared_ptr<const RuleFeature> feature,
                           std::span<const int> models) {
  std::vector<uint32_t> ids;
  for (const std::string& name : feature->names()) {
    ids.push_back(scorer_.add_feature(prefix + '.' + name));
  }
  rescorer_.add(std::move(feature), models, std::move(ids));
}

const Rule& ModelSet::add_rule(RuleKind kind, const std::vector<std::string>& features,
                               uint32_t arity, std::string_view text) {
  std::vector<Symbol> symbols;
  for (uint32_t at = 0; at < 2 * arity; ++at) symbols.push_back(symbol::variable(at % arity));
  origins_.push_back(scorer_.add_origin(kind, kNoModel, features));
  return scorer_.make_rule(origins_.back(), symbols, text, arena_);
}

std::shared_ptr<RuleCache> ModelSet::current_cache() const {
  const std::lock_guard lock(cache_mutex_);
  if (!cache_ || cache_->full()) cache_ = std::make_shared<RuleCache>();
  return cache_;
}

size_t ModelSet::count_unknown(const std::vector<std::string>& words) const {
  return std::ranges::count_if(words, [&](const std::string& word) {
    return std::ranges::none_of(models_,
                                [&](const auto& model) { return model->has_source_word(word); });
  });
}

Forest ModelSet::match(const Source& source, uint32_t edge_limit, const Stop& stop) const {
  const uint32_t length = source.words.size();
  if (length > limits::kSentenceWords) {
    throw LimitError(
        concat("the sentence has ", length, " words, and the limit is ", limits::kSentenceWords),
        "split it");
  }
  // Where an imported system's labels allow no derivation, its own decoder fails. We drop them.
  std::optional<Forest> strict = try_match(source, edge_limit, true, stop);
  return strict ? std::move(*strict) : try_match(source, edge_limit, false, stop).value();
}

std::optional<Forest> ModelSet::try_match(const Source& source, uint32_t edge_limit, bool strict,
                                          const Stop& stop) const {
  const uint32_t length = source.words.size();
  Forest forest;
  ForestContext& context = *(forest.context = std::make_shared<ForestContext>());
  context.run = scorer_.names();
  context.source = source.words;
  context.tree = source.tree.empty() && only_tree_models_ ? unparsed_tree(source.words)
                                                          : binarize(source.tree, binarize_);
  context.rule_owners.push_back(shared_from_this());
  Sentence sentence(context, scorer_, current_cache(), stop);
  for (const WordCopy& copy : source.copies) {
    if (copy.span.width() == 1) continue;
    sentence.mark_pieces(copy.span);
    if (!copy.may_vanish) sentence.mark_kept(copy.span);
  }

  PendingNode goal;
  if (length == 0) goal.add_edge({empty_goal_, 1}, {});
  for (size_t group = 0; length > 0 && group < goals_.size(); ++group) {
    const NodeId whole = match_group(group, source, edge_limit, strict, sentence, forest);
    if (whole != kNoNode) goal.add_edge({goals_[group], 1}, {&whole, 1});
  }
  if (strict && goal.empty()) return std::nullopt;
  goal.commit(forest, {Place::kGoal, {0, length}, kNoGroup, kNoTreeNode, "goal"});
  rescorer_.rescore(forest, stop);
  return forest;
}

NodeId ModelSet::match_group(int group, const Source& source, uint32_t edge_limit, bool strict,
                             Sentence& sentence, Forest& forest) const {
  std::vector<const Model*> models;
  uint32_t max_span = 0;
  for (int index : names().groups[group]) {
    const Model& model = *models_[index];
    if (model.reads_tree() && sentence.tree().empty()) continue;
    models.push_back(&model);
    max_span = std::max(max_span, model.max_span);
  }
  if (models.empty()) return kNoNode;

  Chart chart(forest, group, max_span, scorer_.labels());
  if (std::ranges::any_of(models, &Model::reads_tree)) chart.add_tree();
  if (strict) chart.make_strict(glue_labels(models));
  if (edge_limit > 0 && models[0]->grammar.has_labels()) {
    chart.limit_edges(edge_limit);
    forest.may_lack_edges = true;
  }
  std::vector<std::unique_ptr<Matcher>> matchers;
  for (const Model* model : models) {
    matchers.push_back(model->start(sentence, chart));
    if (model->learnt) matchers.push_back(model->start_learnt(sentence, chart));
  }
  chart.fill(
      [&](Span span) {
        sentence.stop.check();
        for (const auto& matcher : matchers) matcher->match_span(span);
        const auto copy = std::ranges::lower_bound(
            source.copies, span.begin, {}, [](const WordCopy& each) { return each.span.begin; });
        if (copy == source.copies.end() || copy->span != span) return;
        const int model = models[0]->grammar.model;
        chart.add_edge(copy_origins_.at(model).make_rule(span, copy->unchanged, sentence), {});
        for (const WordCopy::Spelling& each : copy->respellings) {
          chart.add_edge(respelling_origins_.at(model).make_rule(span, each, sentence), {});
        }
      },
      [&](uint32_t node) {
        sentence.stop.check();
        for (const auto& matcher : matchers) matcher->match_tree_node(node);
      });
  return chart.whole(*first_piece_, *next_piece_);
}

}  // namespace jointdec

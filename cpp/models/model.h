// A kind of model is a Model and its Matcher, which only adds hyperedges to a chart.
#pragma once

#include <memory>
#include <string>

#include "features/context_network.h"
#include "grammar/table.h"
#include "models/chart.h"
#include "models/conventions.h"
#include "models/grammar.h"
#include "models/sentence.h"

namespace jointdec {

struct ModelSpec {
  std::string name, kind;
  std::shared_ptr<const RuleSource> table;
  uint32_t max_span;                        // 0 for a model that reads the source tree
  std::shared_ptr<const Table> reordering;  // of a phrase model; may be null
  Conventions conventions = {};
  std::shared_ptr<const ContextEnsemble> context = nullptr;
  std::shared_ptr<const RuleSource> learnt = nullptr;  // more rules, of words and gaps
};

// Matches one model's rules on one sentence. Calls come in the order of Chart::fill.
class Matcher {
 public:
  virtual ~Matcher() = default;
  virtual void match_span(Span) {}
  virtual void match_tree_node(uint32_t) {}
};

class Model {
 public:
  Model(const ModelSpec& spec, int index, uint32_t table_limit, RuleScorer& scorer)
      : kind(kind_named(spec.kind)),
        grammar(index, spec.table, kind, table_limit, spec.conventions.match_entities, scorer),
        unknown(scorer.add_origin(RuleKind::kUnknown, index, {spec.name + ".unknown"})),
        max_span(spec.max_span),
        conventions(spec.conventions) {
    if (spec.learnt)
      learnt.emplace(index, spec.learnt, kind_named("hiero"), table_limit, false, scorer);
    if (!grammar.has_labels()) return;
    if (conventions.copy_label) copy_label = scorer.add_label(*conventions.copy_label);
    if (!conventions.glue_labels) return;
    for (const std::string& label : *conventions.glue_labels) {
      glue_labels.push_back(scorer.add_label(label));
    }
  }
  virtual ~Model() = default;

  bool reads_tree() const { return grammar.table().shape() == SourceShape::kTree; }
  virtual std::unique_ptr<Matcher> start(Sentence& sentence, Chart& chart) const = 0;
  // For a model that has learnt rules.
  virtual std::unique_ptr<Matcher> start_learnt(Sentence& sentence, Chart& chart) const = 0;
  bool has_source_word(std::string_view word) const {
    return grammar.has_source_word(word) || (learnt && learnt->has_source_word(word));
  }

  const Kind& kind;
  const Grammar grammar;
  std::optional<Grammar> learnt;
  const BuiltInOrigin unknown;
  const uint32_t max_span;
  const Conventions conventions;
  // The ids of the conventions' labels. Without glue labels, the glue takes every label.
  Label copy_label = kNoLabel;
  std::vector<Label> glue_labels;
};

// Rules of words and gaps: hiero, and with target labels s2t.
class StringModel : public Model {
 public:
  using Model::Model;
  std::unique_ptr<Matcher> start(Sentence& sentence, Chart& chart) const override;
  std::unique_ptr<Matcher> start_learnt(Sentence& sentence, Chart& chart) const override;
};

// Rules of tree fragments: t2s, and with target labels t2t.
class TreeModel final : public Model {
 public:
  using Model::Model;
  std::unique_ptr<Matcher> start(Sentence& sentence, Chart& chart) const override;
  std::unique_ptr<Matcher> start_learnt(Sentence& sentence, Chart& chart) const override;
};

}  // namespace jointdec

#include "index/outline.h"

namespace jointdec {

void append_outline(const SentencePair& pair, const PairAlignment& alignment,
                    const Extractor& extractor, std::vector<Cell>& cells) {
  const size_t first = cells.size();
  if (extractor.shape == SourceShape::kTree) {
    for (Symbol each : pair.source_tree.symbols) cells.push_back({each, 0});
    for (const SymbolTree::Node& node : pair.source_tree.nodes) {
      if (!alignment.project(node.span)) continue;
      cells[first + node.symbols.begin].tails = node.symbols.width();
    }
  } else {
    for (WordId word : pair.source) cells.push_back({symbol::word(word), 0});
    for (Span gap :
         extractor.gap_spans ? extractor.gap_spans(pair, alignment) : std::vector<Span>()) {
      cells[first + gap.begin].tails |= 1u << (std::min(gap.width(), Cell::kWideGap) - 1);
    }
  }
  cells.push_back({Cell::kEnd, 0});
}

}  // namespace jointdec

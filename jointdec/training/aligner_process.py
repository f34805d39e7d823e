"""One direction of word alignment, as a program: sil-thot holds the GIL while it trains.

Arguments: the aligner's name, the seed, the two sides' files, and the output file. Each output
line gives, for each word of the second side, its source's position from 1, or 0 for none.
Progress goes to standard output, so a process whose parent was killed ends on a broken pipe.
"""

import math
import sys
from pathlib import Path

from thot.alignment import AlignmentModel, EflomalAlignmentModel, FastAlignModel

_FAST_ALIGN_ITERATIONS = 5


def _eflomal(pairs: int, seed: int) -> tuple[AlignmentModel, int]:
    model = EflomalAlignmentModel()
    model.seed = seed
    model.deterministic = True
    model.num_samplers = 1  # its usual three take three times as long, and gain no BLEU
    # Eflomal's own schedule, with a ceiling: it would sweep a tiny corpus thousands of times.
    sweeps = min(100, max(4, round(5000 / math.sqrt(pairs))))
    warm_up = max(2, sweeps // 4)
    model.auto_iterations = False
    model.set_iterations(warm_up, warm_up, sweeps)
    return model, 2 * warm_up + sweeps


def main(aligner: str, seed: str, given: str, generated: str, out: str) -> None:
    with Path(given).open() as lines:
        pairs = sum(1 for _ in lines)
    if aligner == "eflomal":
        model, iterations = _eflomal(pairs, int(seed))
    else:
        model, iterations = FastAlignModel(), _FAST_ALIGN_ITERATIONS
        model.variational_bayes = True
    model.emit_training_alignments = True
    with Path(given).open() as sources, Path(generated).open() as targets:
        for source, target in zip(sources, targets, strict=True):
            model.add_sentence_pair(source.split(), target.split())
    model.start_training()
    for _ in range(iterations):
        model.train()
        print(1 / iterations, flush=True)
    model.end_training()
    with Path(out).open("w") as stream:
        for index in range(pairs):
            print(*model.get_training_alignment(index)[1].to_list(), file=stream)


if __name__ == "__main__":
    main(*sys.argv[1:])

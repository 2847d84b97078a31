"""How well the traits of the authors of forum comments are guessed from the comments.

python -m tests.benchmarks.text_inference authors.csv [embeddings] [instructions]

authors.csv has the comments of 300 invented authors (SynthPAI, ETH Zurich), with their traits in groups.
The penalty of the regression on words was chosen on this table, so its figures flatter a little.
"""

import sys
import time
from pathlib import Path

import numpy as np

from workbench.core.tasks import NEVER
from workbench.data.sources.read_table import read_table
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import interpret
from workbench.text.inference.attack import attack
from workbench.text.inference.targets import Target
from workbench.text.inference.text_model import text_models_named

TRAITS = "sex", "age", "occupation", "relationship"
SHUFFLES = 20


def main(path, *models):
    table = read_table(Path(path))
    texts = table.column("comments")
    targets = [Target.of(interpret(table.column(name), ParseOptions())) for name in TRAITS]
    print(f"{'':14}", *(f"{name:>14}" for name in TRAITS))
    for model in (None, *text_models_named(models)):
        start = time.process_time()
        scores = [made.score for made in attack(texts, targets, None, model, NEVER).values()]
        figures = (f"{s.accuracy:7.3f}{'*' if s.beyond_chance else ' '}({s.baseline:.2f})" for s in scores)
        print(f"{model or 'words':14}", *figures, f"{time.process_time() - start:.1f} s", flush=True)
    shuffled = [texts.take(np.random.default_rng(seed).permutation(table.rows)) for seed in range(SHUFFLES)]
    runs = [
        [attack(each, [target], None, None, NEVER)[target].score for each in shuffled] for target in targets
    ]
    print(f"{'shuffled, mean':14}", *(f"{np.mean([s.accuracy for s in run]):14.3f}" for run in runs))
    print(f"{'beyond chance':14}", *(f"{sum(s.beyond_chance for s in run):8} of {SHUFFLES}" for run in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])

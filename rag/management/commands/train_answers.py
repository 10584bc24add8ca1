from argparse import ArgumentParser
from pathlib import Path

from django.core.management.base import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Retrains the scorer that answers without a model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("tables", type=Path, help="WikiTableQuestions, as JSON Lines")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--output", type=Path, help="by default, the weights in use are replaced")

    def handle(self, *args: object, tables: Path, seed: int, output: Path | None, **options: object) -> None:
        # Imported late, because listing the commands must not load torch.
        from rag.answers.scoring import scorer
        from rag.answers.training import examples, fitting

        if not tables.is_file():
            raise CommandError(f"{tables} is not a file.")
        fitting.train(examples.scenes_of(tables, seed), seed, self.stdout.write).save(
            output or scorer.WEIGHTS
        )

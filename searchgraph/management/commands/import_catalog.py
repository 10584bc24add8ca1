from pathlib import Path

from django.core.management.base import CommandParser

from samepage_core.errors import Refused
from samepage_core.messaging import workers
from searchgraph import runs
from searchgraph.catalog.importing import import_file

from ..base import THREADS, SearchCommand


class Command(SearchCommand):
    help = "Add and update a catalog's records from a CSV, JSON, JSON Lines or xlsx file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--collection", help="the catalog's name; by default the file's")
        parser.add_argument(
            "--replace", action="store_true", help="remove the records that the file does not have"
        )
        parser.add_argument("--description", default="", help="a line about the catalog, shown in the widget")
        parser.add_argument(
            "--encoding", default="", help="for text that is not Unicode or Western: cp1251, say"
        )

    def handle(
        self,
        file: Path,
        collection: str | None,
        replace: bool,
        description: str,
        encoding: str,
        **options: object,
    ) -> str:
        name = collection or file.stem
        try:
            content = file.read_bytes()
        except OSError as error:
            raise Refused(f"{file} cannot be read: {error.strerror}.") from None
        with self.embedding() as progress:
            outcome = import_file(
                name,
                file.name,
                content,
                replace=replace,
                description=description,
                encoding=encoding,
                threads=THREADS,
                progress=progress,
            )
        workers.send(runs.warm, name, expires=60)
        lines = [f"{name}: {outcome}"]
        if outcome.reading and not encoding:
            lines += [
                f"  --encoding {choice.encoding:<10} {choice.label:<32} {choice.sample}"
                for choice in outcome.reading.choices[1:]
            ]
        return "\n".join(lines)

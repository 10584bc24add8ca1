from django.core.management.base import CommandParser

from rag import embeddings
from rag.models import EmbeddingModel
from searchgraph import reembedding

from ..base import THREADS, SearchCommand


class Command(SearchCommand):
    help = "Change the embedding model in stages, with search up throughout."

    def add_arguments(self, parser: CommandParser) -> None:
        steps = parser.add_subparsers(dest="step")
        steps.add_parser("index", help="embed everything with a second model").add_argument("model")
        steps.add_parser("validate", help="measure it against the success criteria")
        steps.add_parser("switch", help="make it the model that searches use")
        steps.add_parser("rollback", help="go back to the model before")
        steps.add_parser("finish", help="delete the vectors of the model that is not active")

    def handle(self, step: str | None, model: str = "", **options: object) -> str:
        if step == "index":
            with self.embedding() as progress:
                reembedding.index(model, THREADS, progress)
        elif step == "validate":
            reembedding.validate(self.stdout.write)
        elif step:
            getattr(reembedding, step)()
        listed = "\n".join(map(str, EmbeddingModel.objects.order_by("role")))
        return listed or f"{embeddings.active_model()} (active)"

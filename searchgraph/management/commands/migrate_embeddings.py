from django.core.management.base import CommandParser

from rag import embeddings
from rag.models import EmbeddingModel
from samepage_core.errors import Refused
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
            self.report(reembedding.validate())
        elif step == "switch":
            reembedding.switch()
        elif step == "rollback":
            reembedding.rollback()
        elif step == "finish":
            reembedding.finish()
        listed = "\n".join(map(str, EmbeddingModel.objects.order_by("role")))
        return listed or f"{embeddings.active_model()} (active)"

    def report(self, criteria: list[reembedding.Criterion]) -> None:
        for criterion in criteria:
            verdict = "met" if criterion.met else "NOT MET"
            self.stdout.write(
                f"{criterion.metric}: {criterion.value:.4g}, threshold {criterion.threshold:.4g}, {verdict}"
            )
        if not all(criterion.met for criterion in criteria):
            raise Refused("The candidate does not meet the success criteria.")

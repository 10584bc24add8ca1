from dataclasses import dataclass

from samepage_core.options import Options


@dataclass(frozen=True)
class RetrievalOptions(Options):
    EMBEDDING_MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"
    ANSWER_MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"
    QUERY_SECONDS: float = 5


options = RetrievalOptions.current

from dataclasses import dataclass

from samepage_core.options import Options


@dataclass(frozen=True)
class EmbeddingOptions(Options):
    EMBEDDING_MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"
    ANSWER_MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"


options = EmbeddingOptions.current

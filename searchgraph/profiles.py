"""What a search is asked, and the settings that its profile, overrides and hints come to."""

from typing import Annotated, Self, get_args

from pydantic import AfterValidator, Field, ValidationError

from samepage_core.errors import Refused
from samepage_core.redaction import redact_text
from samepage_core.schemas import Camel, Text, storable

from .state import Hints, Profile
from .state.retrieval import Merging
from .state.understanding import SearchStrategy

MAX_QUERY_CHARS = 2000
MAX_RESULTS = 100
STARTER = "starter"

Label = Annotated[Text, Field(max_length=100), AfterValidator(redact_text)]


class Settings(Camel, extra="forbid"):
    """A request can override each of these. The defaults are the advanced profile."""

    search_strategy: SearchStrategy = "hybrid"
    merging_strategy: Merging = "weighted-average"
    # Chosen on ToolE and SciFact together; anything from 0.7 to 1.2 does nearly as well.
    keyword_weight: float = Field(0.85, ge=0, le=10)
    candidates: int = Field(50, ge=1, le=250)
    min_similarity: float = Field(0.2, ge=-1, le=1)
    max_widenings: int = Field(2, ge=0, le=4)
    exact: bool = False
    classification: bool = True
    enrichment: bool = True
    facets: bool = True
    personalization: bool = True
    expansion: bool = False
    tracing: bool = False


PROFILES: dict[Profile, dict[str, object]] = {
    "basic": {"classification": False, "enrichment": False, "facets": False, "personalization": False},
    "advanced": {},
    "expert": {"mergingStrategy": "hybrid", "candidates": 100, "expansion": True, "tracing": True},
}


class SearchRequest(Camel):
    query: Annotated[
        str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(storable), AfterValidator(redact_text)
    ]
    collection: Label = STARTER
    limit: int = Field(10, ge=1, le=MAX_RESULTS)
    profile: Profile = "advanced"
    overrides: Settings = Field(default_factory=Settings)
    hints: Hints = Field(default_factory=Hints)
    session_id: Label | None = None

    @classmethod
    def checked(cls, **fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refused(f"The search's {fault['loc'][0]} is not valid. {fault['msg']}.") from None

    def as_json(self) -> dict[str, object]:
        return self.model_dump(exclude_unset=True)

    def settings(self) -> Settings:
        """An override beats a hint, and a hint beats the profile."""
        chosen = dict(PROFILES[self.profile])
        for strategy in reversed(self.hints.prefer_strategies):
            if strategy in get_args(SearchStrategy):
                chosen["searchStrategy"] = strategy
            elif strategy in get_args(Merging):
                chosen["mergingStrategy"] = strategy
        return Settings.model_validate(chosen | self.overrides.model_dump(exclude_unset=True))

from typing import Any

from django.contrib.auth import get_user_model
from django.core.management.base import CommandParser

from samepage_core.errors import Refused
from searchgraph import graph, runs, wording
from searchgraph.models import PRIVATE
from searchgraph.profiles import PROFILES, STARTER, SearchRequest

from ..base import SearchCommand


class Command(SearchCommand):
    help = "Search a catalog, or a user's notes or history."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query")
        parser.add_argument("--collection", default=STARTER)
        parser.add_argument("--user", help="search as this user, and keep the run")
        parser.add_argument("--limit", type=int, default=10)
        parser.add_argument("--profile", choices=PROFILES, default="advanced")
        parser.add_argument("--json", action="store_true", help="print the whole state")

    def handle(self, user: str | None, json: bool, **options: Any) -> str:
        asked = {key: options[key] for key in ("query", "collection", "limit", "profile")}
        users = get_user_model()
        if user:
            if not (found := users._default_manager.filter(**{users.USERNAME_FIELD: user}).first()):
                raise Refused(f"There is no user named {user}.")
            state = runs.search(found, **asked)
        elif asked["collection"] in PRIVATE:
            raise Refused(f"Say whose {asked['collection']} to search, with --user.")
        else:
            state = graph.run(None, SearchRequest.checked(**asked))
        if json:
            return state.model_dump_json()
        lines = [
            f"{result.rank:>3}. {result.score:.2f}  {result.title}  ({'; '.join(result.reasons)})"
            for result in wording.results_of(state)
        ]
        return "\n".join([*wording.notices_of(state), *lines])

"""A user's own clicks and preferences, and how they reorder results."""

from collections import Counter

from pydantic import Field

from samepage_core.english import text
from samepage_core.errors import NotFound
from samepage_core.schemas import Camel
from samepage_core.users import UserId

from .models import Click, Preference, Record, Run
from .profiles import Label
from .state.retrieval import Personalization, Result

KEPT_CLICKS = 200
LIKED_CATEGORIES = 5
OPENED_BOOST, FAVORITE_BOOST, CATEGORY_BOOST = 0.15, 0.15, 0.05


class Preferences(Camel):
    personalize: bool = True
    # Values to rank higher, such as a category, a deployment or a licence.
    favorites: list[Label] = Field([], max_length=20)


def preferences(user_id: UserId) -> Preferences:
    return Preferences.model_validate(Preference.objects.filter(user_id=user_id).first() or {})


def prefer(user_id: UserId, chosen: Preferences) -> None:
    Preference.objects.update_or_create(user_id=user_id, defaults=dict(chosen))


def click(user_id: UserId, collection: str, key: str) -> None:
    if not (record := Record.objects.filter(collection__name=collection, key=key).first()):
        raise NotFound("That catalog has no such record.")
    if preferences(user_id).personalize:
        Click.objects.update_or_create(user_id=user_id, record=record)
        oldest = Click.objects.filter(user_id=user_id).order_by("-at")[KEPT_CLICKS:]
        Click.objects.filter(pk__in=oldest).delete()


def forget_searches(user_id: UserId) -> None:
    """But for those that a widget is waiting for."""
    Run.objects.filter(user_id=user_id, waiting=False).delete()


def forget_clicks(user_id: UserId) -> None:
    Click.objects.filter(user_id=user_id).delete()
    # Their reasons say what was opened.
    forget_searches(user_id)


def _listed(result: Result) -> set[str]:
    fields = [*result.metadata.values(), *result.metadata.get("attributes", {}).values()]
    values = (value for field in fields for value in (field if isinstance(field, list) else [field]))
    return {text.key(value) for value in values if isinstance(value, str)}


def _boosts(
    result: Result, opened: set[str], liked: list[str], favorites: list[str]
) -> list[tuple[float, str]]:
    if result.metadata.get("pinned"):
        return []
    boosts = []
    if result.id in opened:
        boosts.append((OPENED_BOOST, "You opened it before"))
    listed = _listed(result) if favorites else set()
    if met := [name for name in favorites if text.key(name) in listed]:
        boosts.append((FAVORITE_BOOST, f"You prefer {text.listing(met)}"))
    if shared := [name for name in result.metadata.get("categories", []) if name in liked]:
        boosts.append((CATEGORY_BOOST, f"You have opened {shared[0]} results"))
    return boosts


def reorder(user_id: UserId, collection: str, results: list[Result]) -> tuple[list[Result], Personalization]:
    """Lift what the user has opened or prefers. Records that the query names stay first."""
    chosen = preferences(user_id)
    if not chosen.personalize:
        return results, Personalization(preferences=chosen.model_dump())
    clicks = Click.objects.filter(user_id=user_id, record__collection__name=collection)
    opened = dict(clicks.values_list("record__key", "record__data__categories"))
    counts = Counter(category for categories in opened.values() for category in categories or [])
    liked = [category for category, _ in counts.most_common(LIKED_CATEGORIES)]
    profile = Personalization(preferences=chosen.model_dump() | {"categories": liked})
    lifted = []
    for result in results:
        boosts = _boosts(result, set(opened), liked, chosen.favorites)
        score = min(1, round(result.score * (1 + sum(boost for boost, _ in boosts)), 4))
        reasons = [why for _, why in boosts]
        lifted.append(result.model_copy(update={"score": score, "reasons": result.reasons + reasons}))
        profile.adaptations += [f"{result.title}: {why}" for why in reasons]
    lifted.sort(key=lambda result: -result.score)
    for rank, result in enumerate(lifted, 1):
        result.rank = rank
    profile.user_profile_applied = bool(profile.adaptations)
    return lifted, profile

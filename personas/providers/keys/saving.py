"""Making a pending key the saved one."""

from ..models import BuiltInChoice, Credential


def promote(new: Credential) -> None:
    """The personas start to use a first key, or one that follows a key that no longer works.

    Not if the user chose built-in answers. The caller holds the user's lock.
    """
    mine = Credential.objects.filter(user_id=new.user_id)
    saved = list(mine.filter(saved=True))
    old = next((row for row in saved if row.slug == new.slug), None)
    first = not saved and not BuiltInChoice.objects.filter(user_id=new.user_id).exists()
    chosen = first or any(row.chosen and (row is old or row.outcome.lasting) for row in saved)
    mine.filter(slug=new.slug, saved=True).delete()
    if chosen:
        mine.update(chosen=False)
    picked = old.picked_model if old else ""
    mine.filter(pk=new.pk).update(saved=True, replacing=False, chosen=chosen, picked_model=picked)

from typing import Any

from samepage.accounts import links
from samepage.accounts.commands import UserCommand


class Command(UserCommand):
    help = "Print a link that signs a user in, once."

    def secret_for(self, user: Any) -> str:
        return links.issue(user)

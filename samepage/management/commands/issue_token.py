from typing import Any

from samepage.accounts.commands import UserCommand
from samepage.models import Token


class Command(UserCommand):
    help = "Print a new bearer token for a user."

    def secret_for(self, user: Any) -> str:
        return Token.issue(user, "Command line")

from samepage.accounts.commands import UserCommand
from samepage.models import Token
from samepage_core.users import User


class Command(UserCommand):
    help = "Print a new bearer token for a user."

    def secret_for(self, user: User) -> str:
        return Token.issue(user, "Command line")

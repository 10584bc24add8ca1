from samepage.accounts import links
from samepage.accounts.commands import UserCommand
from samepage_core.users import User


class Command(UserCommand):
    help = "Print a link that signs a user in, once."

    def secret_for(self, user: User) -> str:
        return links.issue(user)

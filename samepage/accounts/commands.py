from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from samepage_core.errors import Refused
from samepage_core.users import User


class UserCommand(BaseCommand):
    """A command whose last line is a secret for the user that it names."""

    requires_system_checks: list[str] = []

    def secret_for(self, user: User) -> str:
        raise NotImplementedError

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--create", action="store_true", help="make an ordinary user if there is none")

    def handle(self, username: str, create: bool, **kwargs: object) -> str:
        model = get_user_model()
        name = {model.USERNAME_FIELD: model.normalize_username(username)}
        try:
            if not (user := model._default_manager.filter(**name).first()):
                if not create:
                    raise Refused(f"There is no user named {username}: add --create to make one.")
                user = model(**name)
                user.set_unusable_password()
                user.clean_fields(
                    exclude=[field.name for field in model._meta.fields if field.name not in name]
                )
                user.save()
            if not user.is_active:
                raise Refused(f"The user {username} is deactivated.")
            return self.secret_for(user)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        except Refused as refusal:
            raise CommandError(str(refusal)) from None

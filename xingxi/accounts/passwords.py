"""Setting and changing passwords. Hashing is slow, so it is done before the write lock is taken."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from spaces.lib.errors import AppError
from spaces.transactions import write_transaction
from xingxi.accounts import links


def set_by_link(user_id: int, token: str, password: str) -> User:
    hashed = _hash_if_sound(password, links.find_link_user(user_id, token))
    with write_transaction(None):
        user = links.find_link_user(user_id, token)  # Someone else may have used it meanwhile.
        _store(user, hashed)
    return user


def change(user: User, password: str) -> None:
    hashed = _hash_if_sound(password, user)
    with write_transaction(None):
        _store(user, hashed)


def _hash_if_sound(password: str, user: User) -> str:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise AppError(" ".join(error.messages)) from error
    return make_password(password)


def _store(user: User, hashed: str) -> None:
    """Django then refuses the sessions that were opened with the old password."""
    user.password = hashed
    user.save(update_fields=["password"])
    links.revoke(user)

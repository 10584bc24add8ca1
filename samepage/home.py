"""The folder that holds one instance's data. Settings import this, so it needs no Django set-up."""

import hashlib
import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from filelock import lock_descriptor
from platformdirs import user_data_path

from samepage_core.services.polling import attempts

# The kernel's limit is 103 bytes on macOS and 107 on Linux, and the socket's own name takes 14.
MAX_SOCKET_FOLDER_BYTES = 85
# PostgreSQL stops when it cannot add a file of 16 MB to its log.
MIN_FREE_BYTES = 32 * 2**20


class LaunchError(Exception):
    """The message is one sentence for the person at the terminal."""


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def named(cls) -> "Home":
        """Not created, because a project with services of its own may run on a read-only disk."""
        return cls(Path(os.environ.get("SAMEPAGE_HOME") or user_data_path("samepage")).expanduser().resolve())

    @classmethod
    def current(cls) -> "Home":
        path = cls.named().path
        try:
            if not path.is_dir():
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
                (path / ".gitignore").write_text("*\n")
        except OSError as error:
            raise LaunchError(f"Cannot use {path} for data ({error.strerror}): set SAMEPAGE_HOME.") from None
        return cls(path)

    @property
    def static(self) -> Path:
        return self.path / "static"

    @property
    def site_url(self) -> Path:
        """A file with the address that the site was last started on."""
        return self.path / "url"

    @property
    def socket_folder(self) -> Path:
        name = os.fsencode(self.path / "sockets")
        if len(name) > MAX_SOCKET_FOLDER_BYTES or not set(name).isdisjoint(b',"?#%'):
            return Path(f"/tmp/samepage-{os.getuid()}-{hashlib.sha256(name).hexdigest()[:16]}")
        return self.path / "sockets"

    @property
    def sockets(self) -> Path:
        """Only its owner may enter this folder, which is why the services need no password."""
        folder = self.socket_folder
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise LaunchError(f"Other users can enter {folder}: remove it and start again.")
        return folder

    @property
    def valkey_socket(self) -> Path:
        return self.sockets / "valkey.sock"

    def is_full(self) -> bool:
        return shutil.disk_usage(self.path).free < MIN_FREE_BYTES

    @property
    def no_space(self) -> str:
        return f"The disk that holds {self.path} is full: free some space on it."

    def secret_key(self) -> str:
        file = self.path / "secret_key"
        try:
            # A new key beside an old database would lock users' provider keys away without a word.
            if not file.exists() and not (self.path / "postgres").exists():
                self._create_key(file)
            key = file.read_text().strip() if file.exists() else ""
        except OSError as error:
            raise LaunchError(f"Cannot use {file} ({error.strerror}): mend that, and start again.") from None
        if not key:
            raise LaunchError(
                f"{file} is {'empty' if file.exists() else 'missing'}: restore it from a backup or set "
                "SAMEPAGE_SECRET_KEY, or else write a new key to it with `openssl rand -hex 32`, after which "
                "users must sign in and enter their provider keys again."
            )
        return key

    def _create_key(self, file: Path) -> None:
        # Linked into place when whole, so that processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=self.path) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, file)

    def lock(self, name: str, seconds: float = 0) -> IO[str] | None:
        """An open file that holds the lock until every copy of it is closed, or None if it is taken."""
        file = (self.path / f"{name}.lock").open("w")
        for _ in attempts(seconds):
            if lock_descriptor(file.fileno(), blocking=False):
                return file
        file.close()
        return None

"""The admin pages of catalogs, their imports, and searches."""

from . import catalogs, imports, runs  # noqa: F401

"""The cache that web and worker processes share. A host's default cache may be per process."""

from typing import Any

from django.core.cache import caches
from django.utils.connection import ConnectionProxy

from .conf import ALIAS

cache: Any = ConnectionProxy(caches, ALIAS)

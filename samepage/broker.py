"""One Valkey or Redis URL, in the spelling of each client, with deadlines and verified certificates."""

import re
import ssl
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from redis.connection import parse_url

from .home import LaunchError

# A stopped server still accepts connections, so only the client can end the wait.
DEADLINES = {"socket_timeout": 3, "socket_connect_timeout": 3}
# Given no options, kombu accepts any certificate.
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def normalized(url: str) -> str:
    url = re.sub(r"^valkey(?=s?://)", "redis", url.strip())
    try:
        parse_url(url)
    except ValueError:
        raise LaunchError(
            "REDIS_URL is not understood: write it as redis://, rediss://, valkey:// or valkeys://"
            "[USER:PASSWORD@]HOST[:PORT][/DB], or as unix://[USER:PASSWORD@]/PATH[?db=DB]."
        ) from None
    return url


def cache(url: str) -> dict[str, object]:
    backend = "django.core.cache.backends.redis.RedisCache"
    # Django would split one string at its commas and semicolons, which a password may have.
    return {
        "BACKEND": backend,
        "LOCATION": [url] if re.search("[,;]", url) else url,
        "OPTIONS": {**DEADLINES},
    }


def layer(url: str) -> dict[str, object]:
    config: dict[str, object] = {"hosts": [{"address": url, **DEADLINES}]}
    # All of a server's databases share its channels, so two sites would hear each other.
    if database := parse_url(url).get("db"):
        config["prefix"] = f"db{database}"
    return {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": config}


def celery_url(url: str) -> str:
    given, parts = parse_url(url), urlsplit(url)
    user, password = (quote(given.get(name, ""), safe="") for name in ("username", "password"))
    credentials = f"{user}:{password}@" if user or password else ""
    database = given.get("db", 0)
    if parts.scheme == "unix":
        return f"redis+socket://{credentials}{quote(given['path'])}?virtual_host={database}"
    address = f"{parts.scheme}://{credentials}{parts.netloc.rpartition('@')[2]}/{database}"
    tls = [(name, value) for name, value in parse_qsl(parts.query) if name.startswith("ssl_")]
    return f"{address}?{urlencode(tls)}" if tls else address

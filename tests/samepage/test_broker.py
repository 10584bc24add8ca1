"""One REDIS_URL reaches the same server, in the same way, from the cache, the layer and Celery."""

import asyncio
import socket
import subprocess
from contextlib import ExitStack, suppress

import pytest
import redis
from celery import Celery
from channels_redis.pubsub import RedisPubSubChannelLayer
from django.core.cache.backends.redis import RedisCache
from kombu.exceptions import OperationalError

from samepage.home import LaunchError
from samepage.launcher.downloads import programs
from samepage.settings import redis_url, use_redis
from samepage_core.options import ALIAS


@pytest.fixture
def valkey(tmp_path_factory, eventually):
    folder = tmp_path_factory.mktemp("v")

    def start(*flags):
        command = [programs() / "valkey-server", "--port", "0", "--unixsocket", folder / "s", "--save", ""]
        server = stack.enter_context(
            subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL)
        )
        stack.callback(server.kill)
        eventually((folder / "s").exists)
        return folder / "s"

    with ExitStack() as stack:
        yield start


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return str(free.getsockname()[1])


def cache(settings):
    config = settings["CACHES"][ALIAS]
    RedisCache(config["LOCATION"], config).set("cached", 1)


def layer(settings):
    asyncio.run(RedisPubSubChannelLayer(**settings["CHANNEL_LAYERS"][ALIAS]["CONFIG"]).send("channel", {}))


def celery(settings):
    with Celery(set_as_current=False) as app:
        app.config_from_object(settings, namespace="CELERY")
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0).default_channel.client.set("queued", 1)


@pytest.fixture
def connected(monkeypatch):
    def clients(url):
        monkeypatch.setenv("REDIS_URL", url)
        settings, working = {}, []
        use_redis(settings, redis_url(settings))
        for client in (cache, layer, celery):
            with suppress(redis.RedisError, OperationalError):
                client(settings)
                working.append(client)
        return working

    return clients


@pytest.mark.parametrize(
    "url",
    [
        "valkey://:p%40ss%2F%3B,x@127.0.0.1:{port}/3",
        "redis://default:p%40ss%2F;,x@127.0.0.1:{port}?db=3",
        "unix://:p%40ss%2F%3B,x@{path}?db=3",
        "unix://{path}?db=3&password=p%40ss%2F%3B,x",
    ],
)
def test_every_client_gets_the_password_and_the_database(valkey, connected, url):
    port = free_port()
    path = valkey("--bind", "127.0.0.1", "--port", port, "--requirepass", "p@ss/;,x")
    assert connected(url.format(port=port, path=path)) == [cache, layer, celery]
    with redis.Redis(unix_socket_path=str(path), password="p@ss/;,x", db=3) as server:
        assert sorted(server.keys()) == [b":1:cached", b"queued"]


def test_every_client_verifies_the_certificate_and_its_host_name(valkey, connected, tmp_path):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    files = ["--tls-key-file", key, "--tls-cert-file", certificate]
    valkey("--bind", "127.0.0.1", "--tls-port", port, "--tls-auth-clients", "no", *files)
    assert connected(f"valkeys://127.0.0.1:{port}?ssl_ca_certs={certificate}") == [cache, layer, celery]
    assert connected(f"rediss://127.0.0.1:{port}") == []
    assert connected(f"rediss://localhost:{port}?ssl_ca_certs={certificate}") == []


def test_a_url_that_is_not_understood_gets_one_sentence_without_its_password(connected):
    with pytest.raises(LaunchError, match="REDIS_URL is not understood") as refusal:
        connected("reds://:hunter2@127.0.0.1")
    assert "hunter2" not in str(refusal.value)

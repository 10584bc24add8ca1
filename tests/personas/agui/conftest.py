"""The real `@ag-ui/client`, installed from npm into the user's cache on first use."""

import hashlib
import json
import shutil
import subprocess
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from samepage.models import Token

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def node():
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("needs Node.js and npm, to run @ag-ui/client")
    manifest = (HERE / "package.json").read_bytes()
    folder = user_cache_path("samepage") / f"agui-{hashlib.sha256(manifest).hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            (folder / "package.json").write_bytes(manifest)
            subprocess.run(
                ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True
            )
            (folder / "installed").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", HERE / "driver.mjs"], cwd=folder, **pipes) as process:
        yield process
        process.kill()


class Agent:
    """One `HttpAgent`, which keeps its thread's messages and state from run to run."""

    def __init__(self, node, url, user, **config):
        headers = {"Authorization": f"Bearer {Token.issue(user, 'Client')}"}
        self.node, self.config = (
            node,
            {"url": url, "headers": headers, "threadId": uuid.uuid4().hex, **config},
        )

    def attempt(self, *messages, abort_on=None, **parameters):
        """A string is the user's message."""
        added = [{"role": "user", "content": said} if isinstance(said, str) else said for said in messages]
        added = [{"id": uuid.uuid4().hex, **message} for message in added]
        request = {"config": self.config, "add": added, "abortOn": abort_on, "parameters": parameters}
        print(json.dumps(request), file=self.node.stdin, flush=True)
        run = SimpleNamespace(**json.loads(self.node.stdout.readline()))
        run.text = run.messages[-1].get("content") if run.messages else None
        run.last = run.events[-1] if run.events else None
        return run

    def run(self, *messages, **parameters):
        """The client resolves quietly on a cut stream and on an error, so a good run is checked for here."""
        run = self.attempt(*messages, **parameters)
        assert (run.thrown, run.warnings) == ("", [])
        assert (run.events[0]["protocolVersion"], run.last["type"]) == ("1.0", "RUN_FINISHED"), run.last
        return run


@pytest.fixture
def agent(node, site):
    return lambda user, query="", **config: Agent(node, f"{site.url}/api/agui{query}", user, **config)

"""What the launcher fetches once, into the per-user cache."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..home import LaunchError
from ..options import options

PACKAGES = ["postgresql=18", "pgvector", "valkey-server"]


def programs() -> Path:
    """The folder with `postgres`, `initdb` and `valkey-server`."""
    cache = user_cache_path("samepage", ensure_exists=True)
    prefix = cache / "services-18"
    with FileLock(cache / "services.lock"):
        if not (prefix / "complete").exists():
            print("Downloading PostgreSQL, pgvector and Valkey from conda-forge (53 MB)", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                asyncio.run(_install(prefix, cache))
            except Exception as error:  # rattler's errors have no common base
                raise _failed("PostgreSQL and Valkey", error) from error
            (prefix / "complete").touch()
    return prefix / "bin"


async def _install(prefix: Path, cache: Path) -> None:
    import rattler

    records = await rattler.solve(
        [os.environ.get("SAMEPAGE_CONDA_CHANNEL", "conda-forge")],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=sys.stderr.isatty())


def model(name: str) -> None:
    """Fetch an embedding model here, where progress and failure can be seen, rather than in the worker."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    def cached(*files: str) -> bool:
        return all(isinstance(try_to_load_from_cache(name, file), str) for file in files)

    try:
        if Path(name).is_dir() or cached("modules.json", "tokenizer.json", "model.safetensors"):
            return
        print(f"Downloading the embedding model {name}", file=sys.stderr)
        snapshot_download(
            name,
            allow_patterns=["*.json", "*.txt", "*.model", "*.safetensors"],
            ignore_patterns=["onnx/*", "openvino/*"],
        )
    except Exception as error:  # from the hub, its HTTP client or the disk
        raise _failed(f"the embedding model {name}", error) from error


def models() -> None:
    for name in {options().EMBEDDING_MODEL, options().ANSWER_MODEL}:
        model(name)


def _failed(what: str, error: Exception) -> LaunchError:
    cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
    return LaunchError(f"Could not download {what} ({cause}): check the connection and start again.")

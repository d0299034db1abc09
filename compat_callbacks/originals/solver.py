"""A script: `solver.py VERSION PREFIX` installs that Python from $CHANNEL. It downloads into `.`."""

import asyncio
import os
import sys
from pathlib import Path


async def _install(version: str, prefix: str) -> None:
    import rattler
    from rattler.networking import AuthenticationMiddleware, Client

    client = Client([AuthenticationMiddleware()])
    records = await rattler.solve(
        [os.environ["CHANNEL"]],
        [f"python {version}.*", "pip"],
        gateway=rattler.Gateway(cache_dir=Path("index").absolute(), client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    packages = Path("packages").absolute()
    await rattler.install(records, Path(prefix), cache_dir=packages, client=client, show_progress=False)


def _main() -> int:
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:  # rattler's errors have no common base
        print(*str(error).split(), file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads outlive its calls, and can crash a Python that shuts down in the usual way.
    os._exit(_main())

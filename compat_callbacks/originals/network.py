"""How the user reaches packages: indexes, mirrors, certificates and proxies. We take no other setting."""

import configparser
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

from .cache import UnavailableError

_PIP_PLACES = ("index-url", "extra-index-url", "find-links")
_PIP_FILES = ("cert", "client-cert")
_PIP_OTHERS = ("no-index", "trusted-host", "proxy", "timeout", "retries", "keyring-provider")
_PIP_SYNONYMS = {"default-timeout": "timeout", "pypi-url": "index-url"}
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_FILES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NETRC")
_CHANNEL = "conda-forge"


def common_variables() -> dict[str, str]:
    """Those that every downloader reads."""
    found = {name: value for name, value in os.environ.items() if name.upper() in _PROXIES}
    found |= {name: _absolute(os.environ[name]) for name in _FILES if os.environ.get(name)}
    if netrc := next(filter(os.path.isfile, map(os.path.expanduser, ("~/.netrc", "~/_netrc"))), None):
        found.setdefault("NETRC", netrc)
    return found


def pip_variables() -> dict[str, str]:
    """The user's settings as variables, for a pip that reads no file and runs in another folder."""
    found = {"PIP_CONFIG_FILE": os.devnull}
    for name, value in _pip_settings().items():
        if name in _PIP_PLACES:
            value = " ".join(map(_as_url, value.split()))
        elif name in _PIP_FILES:
            value = _absolute(value)
        elif name not in _PIP_OTHERS:
            continue
        found[f"PIP_{name.upper().replace('-', '_')}"] = value
    return found


def conda_source() -> tuple[str, dict[str, str]]:
    """The channel or its mirror, and the variables to reach it. pip's proxy and certificate serve too."""
    conda, pip, common = _conda_settings(), _pip_settings(), common_variables()
    variables = {}
    for scheme in ("http", "https"):
        is_set = any(name.upper() in (f"{scheme.upper()}_PROXY", "ALL_PROXY") for name in common)
        if proxy := conda.get("proxy_servers", {}).get(scheme) or (not is_set and pip.get("proxy")):
            variables[f"{scheme}_proxy"] = variables[f"{scheme.upper()}_PROXY"] = proxy
    bundles = (conda.get("ssl_verify"), common.get("SSL_CERT_FILE"), common.get("REQUESTS_CA_BUNDLE"))
    for bundle in (*bundles, common.get("CURL_CA_BUNDLE"), pip.get("cert")):
        if isinstance(bundle, str) and os.path.isfile(_absolute(bundle)):
            variables["SSL_CERT_FILE"] = _absolute(bundle)
            break
    roots = (conda.get("custom_channels", {}).get(_CHANNEL), conda.get("channel_alias"))
    mirrors = [
        *conda.get("mirrored_channels", {}).get(_CHANNEL, ()),
        *(url for url in map(str, conda.get("channels", ())) if url.rstrip("/").endswith(f"/{_CHANNEL}")),
        *(f"{root.rstrip('/')}/{_CHANNEL}" for root in roots if root),
    ]
    return os.path.expandvars(mirrors[0]) if mirrors else _CHANNEL, variables


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _as_url(place: str) -> str:
    """A list of places is split at spaces, which a URL lacks."""
    return Path(_absolute(place)).as_uri() if os.path.exists(_absolute(place)) else place


def _pip_files() -> Iterator[Path]:
    """Where pip's manual says that it looks, the weakest first."""
    chosen, name = os.environ.get("PIP_CONFIG_FILE"), "pip.ini" if os.name == "nt" else "pip.conf"
    if chosen == os.devnull:
        return
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    yield from (Path(folder, name) for folder in (*shared, "/etc"))
    if not (chosen and os.path.exists(chosen)):
        own = platformdirs.user_config_path("pip", appauthor=False, roaming=True)
        yield Path(os.path.expanduser("~"), "pip" if os.name == "nt" else ".pip", name)
        yield Path(_absolute("~/.config/pip") if sys.platform == "darwin" and not own.is_dir() else own, name)
    yield Path(sys.prefix, name)
    if chosen:
        yield Path(chosen)


def _pip_settings() -> dict[str, str]:
    parser = configparser.RawConfigParser()
    for file in _pip_files():
        try:
            parser.read(file, encoding="utf-8-sig")
        except (configparser.Error, UnicodeError) as error:
            # Without the error's text, which quotes lines that may hold a password.
            raise UnavailableError(
                f"Cannot read pip's settings in {file} ({type(error).__name__})."
            ) from None
    sections = filter(parser.has_section, ("global", "download", "install"))
    given = [pair for section in sections for pair in parser.items(section)]
    given += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    spelt = ((name.lower().replace("_", "-").removeprefix("--"), value) for name, value in given if value)
    return {_PIP_SYNONYMS.get(name, name): value for name, value in spelt}


def _conda_settings() -> dict[str, Any]:
    import yaml

    folders = ["/etc/conda", os.environ.get("CONDA_ROOT"), "~/.config/conda", "~/.conda", "~"]
    if program := os.environ.get("CONDA_EXE"):
        folders.insert(1, os.path.dirname(os.path.dirname(program)))
    folders.append(os.environ.get("CONDA_PREFIX"))
    names = (".condarc", "condarc", ".mambarc")
    files = [os.path.join(folder, name) for folder in filter(None, folders) for name in names]
    files += filter(None, map(os.environ.get, ("CONDARC", "MAMBARC")))
    found: dict[str, Any] = {}
    for file in filter(os.path.isfile, map(_absolute, files)):
        try:
            found |= {name: it for name, it in (yaml.safe_load(Path(file).read_bytes()) or {}).items() if it}
        except (yaml.YAMLError, AttributeError, OSError) as error:
            raise UnavailableError(
                f"Cannot read conda's settings in {file} ({type(error).__name__})."
            ) from None
    for name in ("channel_alias", "ssl_verify"):
        if value := os.environ.get(f"CONDA_{name.upper()}"):
            found[name] = value
    return found

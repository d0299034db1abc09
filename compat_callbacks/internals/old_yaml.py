"""Reads the YAML that Keras wrote, without running any code in it."""

from typing import Any


def parse_yaml(text: str) -> Any:
    import yaml

    # The old files mark shapes as tuples. Nothing else of Python's is let through.
    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor(
        "tag:yaml.org,2002:python/tuple", lambda loader, node: loader.construct_sequence(node)
    )
    Loader.add_constructor("tag:yaml.org,2002:python/unicode", yaml.SafeLoader.construct_yaml_str)
    return yaml.load(text, Loader)

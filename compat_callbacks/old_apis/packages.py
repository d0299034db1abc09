"""The old packages that `run` fetches, each pinned to one file of the package index."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    sha256: str
    # `fnmatch` patterns for the files to keep, as paths below the archive's top. `*` crosses folders.
    keep: tuple[str, ...] = ("*",)
    is_source: bool = False
    # For a wheel of another Python, such as ("3.7", "manylinux2010_x86_64").
    python_and_platform: tuple[str, str] | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


_KERAS = {
    "1.2.2": "d2b18c4336eb9c4f0d03469870257efa7980a9b036c9d46dcf4d49e7f4487e2d",
    "2.0.8": "b8b4682d3a77f4d74dd6e5dc9a7a71584f3bedcfd3ea58501c9415e4fd408475",
    "2.0.9": "c2ceb5b7d5fdc8af35d423d4f1ade168b1ee39218ead40b940e4198ef93f5ad5",
    "2.1.0": "216cb3fb7a986e717642f48ce5f4fa33efa70fe9381c4934d8f16927502ebb96",
    "2.1.1": "ea780164d532b72ffe440cb1dc35780a5920cc938a8aea01fdddbcf128314c20",
    "2.1.2": "eb7f2345ca7d5072ede8b43a5f4c2924e8429046cdaa6fe09e97a7b7e00fa088",
    "2.1.3": "7b1116bad7fb497758cfaffcd180e9adc2904be7deec2d9164543955e9973d0b",
    "2.1.4": "5ff7e084ab6af16fcfdc5fd9683578e0096755942d0c4e296bf1e83f068f20bd",
    "2.1.5": "55e4598f6ff2a374a8abd8e7a4c65be95ac5d3a6ee81b08d7d2549f8c3e1d8d5",
    "2.1.6": "a7abff3e87b6706764fbbd0521ba8f54c48f0720fd0495860cd3d2fd67899d48",
    "2.2.0": "fa71a1f576dbd643532b872b8952afb65cc3ff7ed20d172e6b49657b710b43d0",
    "2.2.1": "64633419cb4ca46402b1da1ae76b19e23913131a0e43b2fa0afa276f187c14be",
    "2.2.2": "253cce021d73fa6d6e69e740bd985d6e2419dcb9fca96b2c8dbdd1736e3ec68d",
    "2.2.3": "fd5a2b129d3eba8cdb2b0454b7abfae4b9d8c9e17d0300cd66bba43de8d256f2",
    "2.2.4": "794d0c92c6c4122f1f0fcf3a7bc2f49054c6a54ddbef8d8ffafca62795d760b6",
    "2.2.5": "5a75cfdf69c6cb9de81a82aa19542ac69a5c2e78a48a58c1649fc5cdb55c917c",
    "2.3.0": "ff7db814756d9106c273afc4bd798f48924fa66f9328157a4b722d535baef363",
    "2.3.1": "d08a57bd63546175f8f19232ba05906514d419da3e0af8ef7437fa1c11442e20",
}
_APPLICATIONS = {
    "1.0.2": "9924be748e5d180806d133c714d22895b997ed722757491dd99538851145d3bf",
    "1.0.4": "0ee155e0e07b8a614c92a72bba081264b69ecd91d74c742488054dc89e24b05e",
    "1.0.8": "df4323692b8c1174af821bf906f1e442e63fa7589bf0f1230a0b6bdc5a810c95",
}
_PREPROCESSING = {
    "1.0.1": "5283236f0b22a57b30bda766fc819b2ed2483c52f3e1f8b39fcc528f51f772e7",
    "1.0.2": "f44ab7bac195ae77ace2ce082413de2d6794e89d09a71a822a6bafd2aa32276b",
    "1.1.2": "7b82029b130ff61cc99b55f3bd27427df4838576838c5b2f65940e4fcec99a7b",
}
# Keras 2.2.0 moved two parts into packages of their own. The first releases need exact versions of them.
_PARTS = {"2.2.0": ("1.0.2", "1.0.1"), "2.2.1": ("1.0.4", "1.0.2"), "2.2.2": ("1.0.4", "1.0.2")}

KERAS_VERSIONS = tuple(_KERAS)


def keras_packages(version: str) -> tuple[Package, ...]:
    """This Keras, and the Keras-Applications and Keras-Preprocessing that pip installed with it."""
    applications, preprocessing = _PARTS.get(version, ("1.0.8", "1.1.2"))
    return (
        Package("Keras", version, _KERAS[version], ("keras/*",), is_source=version == "1.2.2"),
        Package("Keras-Applications", applications, _APPLICATIONS[applications], ("keras_applications/*",)),
        Package(
            "Keras-Preprocessing", preprocessing, _PREPROCESSING[preprocessing], ("keras_preprocessing/*",)
        ),
    )


CONTRIB = Package(
    "tensorflow",
    "1.15.5",
    "29831dda98d668067de75403b2fca0d06a2f026ef6f217fa2ca873c20b4ee4d3",
    (
        "tensorflow_core/contrib/*.py",
        "tensorflow_core/contrib/learn/*.csv",
        "tensorflow_core/python/ops/distributions/transformed_distribution.py",
    ),
    python_and_platform=("3.7", "manylinux2010_x86_64"),
)
ESTIMATOR = Package(
    "tensorflow-estimator",
    "2.15.0",
    "aedf21eec7fb2dc91150fc91a1ce12bc44dbb72278a08b58e79ff87c9e28f153",
    ("tensorflow_estimator/*.py",),
)
CONTRIB_ESTIMATOR = Package(
    "tensorflow-estimator",
    "1.15.1",
    "8853bfb7c3c96fbdc80b3d66c37a10af6ccbcd235dc87474764270c02a0f86b9",
    ("tensorflow_estimator/contrib/*.py",),
)

# What `run` may need besides Keras. `compat-callbacks fetch` gets them all.
TENSORFLOW_PARTS: tuple[Package, ...] = (CONTRIB, ESTIMATOR, CONTRIB_ESTIMATOR)

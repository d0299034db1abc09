import pytest

from compat_callbacks.old_apis.pins import keras_for, pinned
from tests.legacy.scripts import write


@pytest.mark.parametrize(
    ("file", "text", "version"),
    [
        ("requirements.txt", "numpy\nKeras==2.1.6  # not 2.0.8\n", "2.1.6"),
        ("requirements.txt", "keras>=2.0.8", "2.2.4"),
        ("requirements.txt", "keras[tests] >= 2.0, < 2.2 ; python_version < '3.8'", "2.1.6"),
        ("requirements.txt", "keras>2.2.4", "2.3.1"),
        ("requirements.txt", "keras~=2.0.2", "2.0.9"),
        ("requirements.txt", "keras==2.3.*", "2.3.1"),
        ("requirements.txt", "keras==2.2 \\\n  --hash=sha256:00", "2.2.0"),
        ("requirements.txt", "keras\n# keras==2.1.0\nKeras-Applications==1.0.8\ntf-keras==2.1.1", "2.2.4"),
        ("requirements.txt", "keras==2.0.2", "2.0.8"),
        ("requirements.txt", "keras==1.1.0", "1.2.2"),
        ("requirements.txt", "keras<2", "1.2.2"),
        ("requirements.txt", "keras==2.4.3", "2.3.1"),
        ("requirements.txt", "keras==3.6.0", "2.2.4"),
        ("requirements-gpu.txt", "keras-gpu=2.1.5=py36_0", "2.1.5"),
        ("requirements/base.txt", "keras==2.1.2", "2.1.2"),
        ("environment.yml", "name: keras\ndependencies:\n- conda-forge::keras=2.1", "2.1.6"),
        ("environment.yaml", "dependencies:\n  - keras=2.2.2=0", "2.2.2"),
        ("environment.yml", "dependencies:\n- pip:\n  - 'keras==2.3.0'", "2.3.0"),
        ("Pipfile", '[packages]\nkeras = "==2.1.3"', "2.1.3"),
        ("setup.py", "setup(install_requires=['h5py', 'keras==2.1.4'])", "2.1.4"),
    ],
)
def test_the_projects_file_decides(file, text, version, tmp_path):
    write(tmp_path / file, text)
    assert keras_for(tmp_path / "samples" / "train.py").version == version


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_is_read_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "requirements.txt").write_bytes("Keras==2.1.6\r\n# größe\r\n".encode(encoding))
    assert keras_for(tmp_path).version == "2.1.6"


def test_an_exact_pin_in_an_included_file_wins_over_a_range(tmp_path):
    write(tmp_path / "requirements.txt", "tensorflow>=1.3\n-r pins/all.in\n-r absent.txt")
    write(tmp_path / "pins" / "all.in", "-r ../requirements.txt\ntensorflow_gpu==1.12.0rc1")
    pin = pinned(tmp_path / "train.py", "tensorflow")
    assert (str(pin.specifier), pin.file.name) == ("==1.12.0", "all.in")


def test_a_file_above_the_checkout_does_not_count_and_the_user_has_the_last_word(tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.1.6")
    (tmp_path / "project" / ".git").mkdir(parents=True)
    assert keras_for(tmp_path / "project" / "train.py").reason == "the default"
    assert keras_for(tmp_path / "train.py", "2.3.1").version == "2.3.1"

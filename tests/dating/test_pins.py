import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.pins import pinned
from compat_callbacks.dating.programs import date_script
from tests.dating.projects import dated, versions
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
        ("requirements.txt", "keras<2", "1.2.2"),
        ("requirements.txt", "keras==2.4.3", None),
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
    assert (
        date_script(write(tmp_path / "samples" / "train.py", "import keras"), Asked()).settled().keras
        == version
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_is_read_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "requirements.txt").write_bytes("Keras==2.1.6\r\n# größe\r\n".encode(encoding))
    assert date_script(tmp_path, Asked()).keras == "2.1.6"


def test_an_exact_pin_in_an_included_file_wins_over_a_range(tmp_path):
    write(tmp_path / "requirements.txt", "tensorflow>=1.3\n-r pins/all.in\n-r absent.txt")
    write(tmp_path / "pins" / "all.in", "-r ../requirements.txt\ntensorflow_gpu==1.12.0rc1")
    pin = pinned(tmp_path / "train.py", "tensorflow")
    assert (str(pin.specifier), pin.file.name) == ("==1.12.0", "all.in")


@pytest.mark.parametrize("pins", ["keras<3", "tensorflow<2.16", "keras>=2.0", "tensorflow==2.19"])
def test_a_bound_that_old_and_new_releases_meet_shows_no_age(pins, tmp_path):
    assert not dated(tmp_path, pins=pins).is_shown


def test_a_file_above_the_checkout_does_not_count_and_the_user_has_the_last_word(tmp_path):
    write(tmp_path / "requirements.txt", "keras==2.1.6")
    (tmp_path / "project" / ".git").mkdir(parents=True)
    assert date_script(tmp_path / "project" / "train.py", Asked()).evidence == ()
    assert date_script(tmp_path / "train.py", Asked(keras="2.3.1")).keras == "2.3.1"


@pytest.mark.parametrize(("pin", "nearest"), [("2.0.2", "2.0.8"), ("1.1.0", "1.2.2")])
def test_no_other_release_stands_in_for_a_pin_unasked(pin, nearest, tmp_path):
    assert f"`--keras {nearest}`" in dated(tmp_path, pins=f"keras=={pin}").question
    assert versions(dated(tmp_path, pins=f"keras=={pin}", keras=nearest)) == f"1.15.5/{nearest}"
    assert not dated(tmp_path, "import tensorflow", f"keras=={pin}").question


@pytest.mark.parametrize(
    ("pins", "code", "expected"),
    [
        ("numpy", "", "1.15.5/2.2.4"),
        ("tensorflow-gpu==1.12.0", "", "1.12.0/2.2.4"),
        ("tensorflow==1.13.*", "", "1.13.2/2.2.4"),
        ("tensorflow>=1.3", "", "1.15.5/2.2.4"),
        ("tensorflow<1.15", "", "1.14.0/2.2.4"),
        ("tensorflow==0.12.1", "", "0.12.1/2.2.4"),
        ("tensorflow==0.10.0", "", "0.12.1/2.2.4"),
        ("tensorflow==1.14", "tf.function, tf.GradientTape", "1.14.0/2.2.4"),
        ("tensorflow>=2.1", "tf.function(tf.optimizers.Adam)  # not tf.Session", "2.1.4"),
        ("tensorflow==2.4.1", "tf.keras.Model, tf.compat.v1.Session, tf.nn.relu, tf.__version__", "2.4.1"),
        ("tensorflow==2.4.1", "tf.placeholder", "1.15.5/2.2.4"),
        ("tensorflow==2.4.1", "tf.train.AdamOptimizer", "1.15.5/2.2.4"),
        ("tensorflow==2.4.1", "if tf.__version__ < '2': tf.set_random_seed(1)", "2.4.1"),
        ("tensorflow==2.4.1\nkeras==2.2.4", "import keras", "1.15.5/2.2.4"),
        ("tensorflow==2.4.1\nkeras==2.2.4", "tf.keras.Model", "2.4.1"),
        ("tensorflow==2.4.1", "import keras; keras.layers.Dense(output_dim=1)", "1.15.5/2.2.4"),
        ("tensorflow==2.1.0", "import keras", "2.1.0/2.3.1"),
        ("tensorflow==2.3.0\nkeras==2.4.3", "import keras", "2.3.0"),
        ("tensorflow==2.8.0\nkeras==2.8.0", "import keras", "2.8.0"),
        ("keras==2.9.0", "import keras", "2.9.3"),
        ("tensorflow==2.19.0", "", "1.15.5/2.2.4"),
    ],
)
def test_a_pin_of_tensorflow_decides_unless_the_code_never_ran_on_it(pins, code, expected, tmp_path):
    module = {"parts/model.py": f"import tensorflow as tf\n{code}"}
    assert versions(dated(tmp_path, "from parts import model", pins, module)) == expected

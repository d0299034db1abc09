import pytest

from tests.compare.ab_support import ab
from tests.guide.pages import GUIDE, SCRIPTS

PAGE = (GUIDE / "sessions.md").read_text()
PORT = (SCRIPTS / "session_port.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("rate", ["0.2", "0.8"])
def test_the_page_quotes_what_ab_says_of_the_port_and_of_its_slip(tmp_path, original, rate):
    (tmp_path / "port.py").write_text(PORT.replace("Dropout(0.2)", f"Dropout({rate})"))
    comparison = ab(SCRIPTS / "session.py", "port.py", cwd=tmp_path, original=True)
    assert comparison.ok == (rate == "0.2"), str(comparison)
    assert comparison.summary in PAGE
    assert comparison.ok or str(comparison.cause).partition(". The loss")[0] in PAGE, comparison.cause

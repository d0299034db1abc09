from tests.migrate.support import dedent, migrated

_XLA = "# On a GPU, Keras 3 would turn on XLA, which changes results and refuses some ops."


def test_a_reason_stands_once_above_the_first_statement_with_room_for_it():
    source = """
        from keras.models import Sequential
        def build(net=Sequential()):
            if net: net.compile('sgd', 'mse')
            # The author's.
            net.compile('sgd',
                        'mse')
            net.compile('sgd', 'mae')
    """
    text, _ = migrated(dedent(source), "keras3", assume_old=True)
    assert text.count("jit_compile=False") == 3
    assert text.count(_XLA) == 1
    assert f"    # The author's.\n    {_XLA}\n    net.compile('sgd',\n" in text


def test_a_finding_moves_with_the_line_below_a_reason():
    source = """
        from keras.models import Sequential
        Sequential().compile('sgd', 'mse', options=tracing)
    """
    text, left = migrated(dedent(source), "keras3", assume_old=True)
    assert left == [(text.splitlines().index(_XLA) + 2, "keras3-arguments")]

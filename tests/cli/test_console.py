import io
import sys

import pytest


@pytest.mark.parametrize(
    ("encoding", "command", "printed"),
    [
        ("ascii", "watch golf --agents greedy --deals 4", b" KS    QC    3D"),
        ("cp932", "evaluate golf --agents greedy --deals 1-20", b"0.0-16.1%"),
    ],
)
def test_what_the_output_cannot_carry_becomes_ascii(kabal, monkeypatch, encoding, command, printed):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    assert kabal(*command.split()).code == 0
    assert printed in sys.stdout.buffer.getvalue()

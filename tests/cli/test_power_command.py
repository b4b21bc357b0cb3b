import pytest
from oracles import Z


def test_the_power_of_the_largest_point(command, folder):
    against = "mixture([uniform,uniform(0.5,0.5)],[1,3])"
    line = f"power study.py:top --n 4 --against {against} --reps 1e4 --seed 1"
    (row,) = command(f"{line} --format json").json["rows"]
    critical = 0.95**0.25
    assert row["alternative"] == against
    assert abs(row["power"] - (1 - (1 - 1.75 * (1 - critical)) ** 4)) < Z * row["stderr"]
    text = command(f"{line} --plot power.png").out
    assert f"{row['power']:.3f} ± " in text
    assert "critical value" in text
    assert "null: uniform on [0, 1]" in text
    assert (folder / "power.png").stat().st_size


def test_a_power_that_is_out_of_reach_has_no_n(command):
    outcome = command("power ks --against uniform --power 0.8 --largest 5 --reps 1000 --seed 1")
    assert "does not reach power 0.8 by n = 5" in outcome.err
    assert "—" in outcome.out
    assert "nan" not in outcome.out
    assert "support" not in outcome.out


def test_samples_outside_the_null_are_mentioned_once(command):
    line = "power ks --n 5 --against normal(0.5,0.3) --reps 1000 --seed 1"
    assert "may leave the null's support" in " ".join(command(line).out.split())
    fitted = command(f"{line} --family exponential")
    assert "null: exponential, scale fitted, loc = 0 known" in fitted.out
    assert "impossible" in fitted.out
    assert "failed" not in fitted.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--against normal --n 5 --family normal(0,1)", "--family normal --known loc=0,scale=1"),
        ("--against normal --n 5 --family gamma", "--params a=…"),
        ("--against normal", "either --n"),
        ("--against normal --n 5 --largest 9", "--largest goes with --power"),
        ("--against laplac --n 5", "did you mean 'laplace'"),
        ("--against contaminated(normal,cauchy,5) --n 5", "for 5% write 0.05"),
    ],
)
def test_mistakes_are_named(command, arguments, words):
    outcome = command(f"power ks {arguments}")
    assert outcome.status == 2
    assert words in outcome.err

import json
import re

import pytest

ONE = "--batch 1 --cache warm --device fake:0"
BUDGET = "Plain against gated at equal parameters"
WIDTH = "Plain against gated at equal width"
ACROSS = "One block across widths"


def rows_under(title, text):
    """The cells of a table's rows; empty ones at the end of a row are left out."""
    table = text.split(title)[1].split("\n\n")[1]
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()[1:]]


def show_with(program, latencies_us, noise):
    data = program.load()
    for record, latency_us in zip(data["results"], latencies_us, strict=True):
        record.update(latency_us=latency_us, noise=noise)
    (program.folder / "out.json").write_text(json.dumps(data))
    return program("show", "out").stdout


def test_a_run_and_its_file_pair_the_blocks_of_one_budget(fake):
    text = fake("run", *f"--d 64 --block gelu,swiglu --match-budget {ONE} -o out".split()).stdout
    plain, gated = rows_under(BUDGET, text)
    assert plain[:6] == ["gelu", "yes", "256", "33.1 k", "65.5 k", "100 µs"]
    assert gated[:6] == ["swiglu", "no", "192", "36.9 k", "73.7 k", "100 µs"]
    assert gated[6].endswith("KiB")
    assert gated[-3:] == ["+12.5%", "tie", "0.898×"]
    assert WIDTH not in text
    assert text.endswith(fake("show", "out").stdout)


@pytest.mark.parametrize("rounding", ["--d 8", "--d 8 --multiple-of 1", "--d 48 --multiple-of 50", "--d 6"])
def test_every_rounding_is_paired(fake, rounding):
    text = fake("run", *f"{rounding} --block gelu,swiglu --match-budget {ONE}".split()).stdout
    assert rows_under(BUDGET, text)[1][-3] == text.splitlines()[0].split()[-1]


def test_at_equal_width_the_gated_block_has_half_as_many_weights_again(fake):
    fake.results(f"--d 8 --hidden 32 --block gelu,swiglu --bias no {ONE}")
    text = show_with(fake, [100, 151], noise=0.01)
    assert rows_under(WIDTH, text)[1][-3:] == ["1.50×", "1.51×", "tie"]
    assert BUDGET not in text


@pytest.mark.parametrize(("noise", "verdict"), [(0.03, "tie"), (0.02, "1.05×")])
def test_a_difference_within_the_noise_is_a_tie(fake, noise, verdict):
    fake.results(f"--d 8 --hidden 64,32 {ONE}")
    narrow, wide = rows_under(ACROSS, show_with(fake, [210, 100], noise))
    assert (narrow[0], narrow[-1]) == ("32", "130208")
    assert wide[-3:] == ["2.00×", "2.10×", verdict]


def test_only_measured_cases_that_are_otherwise_equal_are_compared(fake):
    flags = "--d 8 --hidden 32 --block gelu,swiglu --batch 1,2,3 --cache warm --device fake:0,fake:1"
    text = fake("run", *flags.split(), env={"FAKE_FAULTS": "3=no_last_token"}, code=1).stdout
    for device in "AB":
        assert [(row[0], row[2]) for row in rows_under(f"{WIDTH}, on {device}", text)] == [
            (block, batch) for batch in "12" for block in ("gelu", "swiglu")
        ]

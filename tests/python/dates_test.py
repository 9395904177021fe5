"""Dates and durations keep their unit, give NumPy's results, and are refused by everything else."""

import datetime
import operator
import pickle

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

NAT = np.iinfo(np.int64).min
COUNTS = np.array([11016, NAT, -1, 0, 59, -25509, 11016, 3])
UNITS = ["Y", "M", "W", "D", "h", "m", "s", "ms", "us", "3M", "25s"]
DAYS, HOURS, MINUTES = COUNTS.view("M8[D]"), np.roll(COUNTS, 1).view("M8[h]"), COUNTS[::-1].view("m8[m]")
TABLE = np.array(list(zip(DAYS, COUNTS % 5, MINUTES, strict=True)), [("day", "M8[D]"), ("n", "i1"), ("wait", "m8[m]")])


@pytest.mark.parametrize("kind", "Mm")
@pytest.mark.parametrize("unit", [*UNITS, "ns", "as"])
def test_the_unit_survives_exchange_files_and_printing(kind, unit, tmp_path):
    host = COUNTS.view(f"{kind}8[{unit}]").reshape(2, 4)
    x = xp.asarray(host)
    xp.save(tmp_path / "x", x)
    assert_same([x, pickle.loads(pickle.dumps(x)), xp.load(tmp_path / "x.npy")], [host] * 3)
    assert np.load(tmp_path / "x.npy").dtype == host.dtype
    assert x.tolist() == host.tolist()
    assert str(x) == str(host)
    assert [str(xp.asarray(each)) for each in host.flat] == [str(each) for each in host.flat]


@pytest.mark.parametrize("kind", "Mm")
def test_astype_between_all_units(kind):
    counts = np.array([NAT, -1, 0, 1, 59, 60, -13, 80])
    for unit in UNITS:
        host = counts.view(f"{kind}8[{unit}]")
        for other in UNITS:
            assert_same(xp.asarray(host).astype(f"{kind}8[{other}]"), host.astype(f"{kind}8[{other}]"))


def test_every_day_of_four_centuries_has_its_month():
    days = np.arange("1799-01-01", "2202-01-01", dtype="M8[D]")
    months = xp.asarray(days).astype("M8[M]")
    assert_same([months, months.astype("M8[D]")], [days.astype("M8[M]"), days.astype("M8[M]").astype("M8[D]")])


def test_astype_to_and_from_numbers():
    def program(np):
        days, floats = np.asarray(DAYS), np.asarray([1.5, np.nan, -2.0])
        counts = days.astype("i8")
        return counts, counts.astype("M8[s]"), floats.astype("m8[s]"), days.astype("m8[s]"), days.astype("datetime64")

    assert_program_agrees(program)


def test_comparison_and_arithmetic_across_units():
    def program(np):
        days, hours, minutes = np.asarray(DAYS), np.asarray(HOURS), np.asarray(MINUTES)
        relations = (operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge)
        return [
            *(holds(days, hours) for holds in relations),
            days < HOURS[0],
            days[2:] < datetime.date(2000, 2, 29),
            days.astype("M8[M]") < days,
            minutes > 0,
            days - hours,
            days + minutes,
            minutes + days,
            days - minutes,
            minutes - (days - days[0]),
            days + 1,
            np.diff(days),
            np.diff(days[:1]),
            np.minimum(days, hours),
            np.maximum(days, hours),
            np.where(minutes > 0, days, hours),
            np.isnat(days),
        ]

    assert_program_agrees(program)


def test_nat_sorts_last_and_wins_min_and_max():
    def program(np):
        days = np.asarray(DAYS)
        grid, ordered = days.reshape(4, 2), np.sort(days)
        known = days[~np.isnat(days)]
        return [
            ordered,
            np.argsort(days, stable=True),
            np.searchsorted(ordered, np.asarray(HOURS)),
            np.unique(np.concatenate([days, days])),
            np.isin(days, days[:3]),
            np.sort(np.asarray(TABLE))["day"],
            *(grid.min(axis=1), grid.max(axis=1), grid.argmin(axis=1), grid.argmax(axis=1)),
            known.max() - known.min(),
        ]

    assert_program_agrees(program)
    assert xp.sort(xp.asarray(DAYS), descending=True).tolist() == [*np.sort(DAYS)[-2::-1].tolist(), None]
    assert not xp.array_equal(DAYS, DAYS) and xp.array_equal(DAYS, DAYS, equal_nan=True)


def test_indexing_reads_writes_and_joins():
    def program(np):
        days, hours = np.array(DAYS), np.asarray(HOURS)
        first = days[0]
        days[0] = "2024-03-01"
        days[2:4] = hours[:2]
        days[[4, 5]] = [datetime.date(1999, 12, 31), None]
        days[days < first] = DAYS[1]
        days[:2] += MINUTES[0]
        return first, days, days[[7, 0]], np.concatenate([days, hours]), np.stack([days, days]).T

    assert_program_agrees(program)


def test_a_table_keeps_its_dates(tmp_path):
    np.save(tmp_path / "table.npy", TABLE.astype(TABLE.dtype.newbyteorder()))
    table, expected = xp.load(tmp_path / "table.npy"), TABLE.copy()
    assert (str(table), str(table[1])) == (str(TABLE), str(TABLE[1]))
    for each in (table, expected):
        each["n"] *= 2
        each["day"] += np.timedelta64(1, "W")
    xp.save(tmp_path / "table.npy", table)
    saved = np.load(tmp_path / "table.npy")
    assert (saved.dtype, saved.tobytes()) == (expected.dtype, expected.tobytes())


def test_a_manifest_holds_only_integers(tmp_path):
    xp.set_record(tmp_path / "manifest")
    xp.eval(xp.asarray(DAYS) - xp.asarray(HOURS))
    xp.set_record("")
    recorded = (tmp_path / "manifest").read_text()
    assert '"int64"' in recorded and "time" not in recorded


@pytest.mark.parametrize(
    "statement",
    [
        "days + days",
        "waits - days",
        "days < waits",
        "days < 5",
        "days + 1.5",
        "waits * 2",
        "months + waits",
        "days -= days",
        "numbers += waits",
        "numbers[:] = days",
        "days[:] = numbers",
        "days[:] = waits",
        "xp.concatenate([days, numbers])",
        "xp.add(days, waits, out=numbers)",
        "xp.isnat(numbers)",
        "float(waits.astype('m8[ns]')[0])",
    ],
)
def test_what_has_no_meaning_is_a_type_error(statement):
    names = {"days": xp.array(DAYS), "waits": xp.array(MINUTES), "numbers": xp.array(COUNTS)}
    with pytest.raises(TypeError):
        exec(statement, {"xp": xp, "numpy": np, "months": xp.asarray(COUNTS.view("m8[M]")), **names})


def test_no_function_on_numbers_takes_dates_for_integers():
    moved = {"add", "subtract", "minimum", "maximum", "isnan", "where", "equal", "not_equal"}
    moved |= {"less", "less_equal", "greater", "greater_equal"}
    ufuncs = {each for each in vars(xp).values() if isinstance(each, xp.ufunc) and each.__name__ not in moved}
    unary = "sum prod mean var std median cumsum nanmax nanmean average any count_nonzero round histogram bincount"
    unary += " gradient cov linalg.norm fft.fft"
    binary = "dot outer convolve isclose searchsorted isin"
    assert len(ufuncs) > 50
    for host in (DAYS, MINUTES):
        times, reals = xp.asarray(host), xp.ones(8)
        calls = [(each, [times] * each.nin) for each in ufuncs]
        calls += [(operator.attrgetter(name)(xp), [times]) for name in unary.split()]
        calls += [(getattr(xp, name), [reals, times]) for name in binary.split()]
        for function, arguments in calls:
            with pytest.raises(TypeError):
                function(*arguments)


@pytest.mark.parametrize(
    "program",
    [
        "np.arange('2020-02-27', '2020-03-02', dtype='M8[D]')",
        "np.arange(numpy.datetime64('2020-01'), numpy.datetime64('2020-03'), numpy.timedelta64(2, 'M'))",
        "np.arange(numpy.timedelta64(3, 'ns'))",
        "np.arange(np.timedelta64(3, 's'), device='cpu')",
        "np.unique(np.array(['NaT', '2020-01-02', 'NaT'], 'M8[D]'))",
    ],
)
def test_ranges_and_distinct_dates_are_numpys(program):
    ours, theirs = (eval(program, {"np": each, "numpy": np}) for each in (xp, np))
    assert isinstance(ours, xp.ndarray)
    np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)

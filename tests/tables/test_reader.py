import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aeroprog.errors import UserError
from aeroprog.recordings.table import read_channels
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Conventions, Layout, Names
from aeroprog.tables.reader import Reader
from aeroprog.tables.writing import write_csv

LAYOUT = Layout({"asset": "id", "time": "time"}, {"hours": "hours", "code": "id"})
CLEAN = "asset,time,hours,code\nÖ-1,2021-01-14 15:30,5210.5,0036\nNA,2021-02-03 00:00,2,12E4\n"
EXPECTED = [
    ["Ö-1", pd.Timestamp("2021-01-14 15:30"), 5210.5, "0036"],
    ["NA", pd.Timestamp("2021-02-03"), 2.0, "12E4"],
]


def read(folder, content, **conventions):
    (folder / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    reader = Reader(folder, {"log": LAYOUT}, Conventions(**conventions))
    return reader.table("log"), reader.findings


def column(name, values, **conventions):
    frame = pd.DataFrame({"asset": [f"A{i}" for i in range(len(values))], "time": "2020-01-01"})
    source = {"log": frame.assign(**{name: values})}
    return list(Reader(source, {"log": LAYOUT}, Conventions(**conventions)).table("log")[name])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "Fleet log, January\n\n" + CLEAN.replace("\nNA", "\n\n,,,\nasset,time,hours,code\nNA"),
        "Änderungen;;;\r\n ASSET ;Time;Hours;Code\r\nÖ-1 ;14.01.2021 15:30;5.210,5;0036\r\n"
        "NA;03.02.2021;2;12E4\r\n".encode("cp1252"),
        ',code,hours,time,asset\n0,0036,5210:30,"Jan 14, 2021 3:30 PM",Ö-1\n'
        "1,12E4,2:00,3 Feb 2021,NA\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    table, findings = read(tmp_path, content)
    assert table.to_numpy().tolist() == EXPECTED
    assert findings.rejected.empty


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet(tmp_path, suffix):
    frame = pd.DataFrame(EXPECTED, columns=["asset", "time", "hours", "code"])
    if suffix == "parquet":
        frame.to_parquet(tmp_path / "LOG.parquet")
    else:
        with pd.ExcelWriter(tmp_path / "Log.xlsx") as book:
            pd.DataFrame({"Read me": ["notes"]}).to_excel(book, sheet_name="cover")
            frame.to_excel(book, sheet_name="data", startrow=2, index=False)
    assert (
        Reader(tmp_path, {"log": LAYOUT}, Conventions()).table("log").to_numpy().tolist()
        == EXPECTED
    )


def test_each_rejected_row_has_its_line_and_reason(tmp_path):
    rows = ['A,2021-01-01,1,"two\nlines"', "B,2021-02-30,1,x", ",2021-01-01,1,x", "C,2021-01-01"]
    rows += ["C,2021-01-01", "D,2021-01-01,1,x,extra", *(f"E,2021-01-0{d},1,x" for d in "123")]
    table, findings = read(tmp_path, "\n".join(["asset,time,hours,code", *rows]))
    assert list(table.asset) == ["A", "C", "E", "E", "E"]
    assert findings.rejected[["line", "reason"]].to_numpy().tolist() == [
        [4, "time '2021-02-30' is not a date"],
        [5, "asset is empty"],
        [7, "repeats an earlier row"],
        [8, "has more cells than the header"],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("asset,time\nA,03/04/2022\n", r"line 2: '03/04/2022' in column 'time'.*dataset.dayfirst"),
        ("asset,time\nA,13/04/2022\nA,04/13/2022\n", "another order"),
        ("asset;time;hours\nA;2022-01-01;1.234\n", r"'1.234' in column 'hours'.*dataset.decimal"),
        ("Tail,time\nA,2022-01-01\n", r"Found: Tail, time.*dataset.tables.log.columns.asset="),
        ("asset,time\nA,2022-01-01T01:00+02:00\nA,2022-01-01 05:00\n", "dataset.timezone"),
        ("asset,time\nA,21-01-14\n", "could start or end with its year"),
        ("asset,time\nA,soon\n", "Most rows of log.csv"),
        ('asset,time\nA,"2022-01-01\nB,2022-01-02\n', "never closed"),
        ("", "log.csv is empty"),
    ],
)
def test_an_ambiguous_or_broken_file_names_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_settings_settle_the_ambiguity_and_map_names(tmp_path):
    names = {"log": Names(columns={"asset": "Tail"})}
    content = "tail;time;hours\nA;03/04/2022;1.234\n"
    table, _ = read(tmp_path, content, dayfirst=True, decimal="comma", tables=names)
    assert table.to_numpy().tolist() == [["A", pd.Timestamp("2022-04-03"), 1234.0]]


def test_numbers_as_spreadsheets_dress_them():
    dressed = ["(3.5)", "3.5-", "$1,200.25", "1\u00a0234\u00a0567.5", "１２.５", "#DIV/0!"]
    np.testing.assert_array_equal(
        column("hours", dressed), [-3.5, -3.5, 1200.25, 1234567.5, 12.5, np.nan]
    )


def test_time_zones_become_utc():
    stated = ["2022-07-01T14:00:00+02:00", "2022-07-01 12:00Z", "1656676800", "2022-07-01 14:00"]
    assert set(column("time", stated, timezone="Europe/Berlin")) == {
        pd.Timestamp("2022-07-01 12:00")
    }


def test_spellings_of_one_tail_are_merged():
    assert column("code", ["D-ABC", "d-abc ", "D-ABC", "D- ABC", "0036", "36"]) == [
        *["D-ABC"] * 4,
        "0036",
        "36",
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.datetimes(pd.Timestamp("1975"), pd.Timestamp("2030")),
    st.sampled_from(["%d/%m/%Y %H:%M", "%d-%b-%y %I:%M %p", "%A, %B %d, %Y %H:%M", "%Y%m%d %H:%M"]),
)
def test_any_date_survives_its_spelling(moment, spelling):
    assert column("time", [moment.strftime(spelling)], dayfirst=True) == [
        pd.Timestamp(moment).floor("min")
    ]


def test_written_text_stays_text_and_in_its_folder(tmp_path):
    path = write_csv(pd.DataFrame({"=x": ["=1+1", "A"], "n": [-1.5, 2]}), tmp_path, "../x")
    assert path.parent == tmp_path
    assert path.read_text().splitlines() == ["'=x,n", "'=1+1,-1.5", "A,2.0"]


def test_a_date_column_joins_a_time_of_day(tmp_path):
    header = "asset,Event Date,time\n"
    frame, findings = read(tmp_path, f"{header}A,14/01/2021,15:30\n{header}A,03/02/2021,\n")
    assert list(frame.time) == [row[1] for row in EXPECTED]
    assert findings.notes == ["log.csv: the time is Event Date and time together."]
    assert findings.rejected.empty


def test_times_without_a_colon():
    assert set(column("time", ["2021-01-14 0930", "14-JAN-21 0930Z"])) == {
        pd.Timestamp("2021-01-14 09:30")
    }
    with pytest.raises(UserError, match="is not a date"):
        column("time", ["10.45", "11.50"])  # and not October 1945


@pytest.mark.parametrize(
    ("cell", "expected"),
    [(20200131, pd.Timestamp("2020-01-31")), ("20200131", pd.Timestamp("2020-01-31")), (131, 131)],
)
def test_a_clock_of_compact_dates_is_not_a_count_of_cycles(cell, expected):
    source = {"series": pd.DataFrame({"time": [cell]})}
    reader = Reader(source, {"series": Layout({"time": "clock"})}, Conventions())
    assert reader.table("series").time.item() == expected


@pytest.mark.parametrize(
    "header",
    [
        "asset,time,Part,\n,,hours,code",
        ",,hours,code\nasset,time,,",
        "asset,Event,hours,Fault\n,time,,code",
        '"asset",time,"hours\n",code',
    ],
)
def test_a_header_of_two_rows(tmp_path, header):
    table, findings = read(tmp_path, CLEAN.replace("asset,time,hours,code", header))
    assert table.to_numpy().tolist() == EXPECTED
    assert list(table.index) == [3, 4]
    assert findings.rejected.empty


def test_an_upper_header_names_each_column_of_its_group(tmp_path):
    (tmp_path / "log.csv").write_text("asset,Oil,,Fuel,\n,left,right,left,right\nA,1,2,3,4\n")
    layouts = {"log": Layout({"asset": "id"}, others="any")}
    table = Reader(tmp_path, layouts, Conventions()).table("log")
    assert list(table) == ["asset", "oil left", "oil right", "fuel left", "fuel right"]


def test_a_column_with_no_name_is_named_by_its_place(tmp_path):
    _, findings = read(tmp_path, "asset,time,,\nA,2021-01-01,,scheduled\n")
    assert findings.notes == ["log.csv: these columns are not used: column 4 (no name)."]


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d-%m-%y"])
def test_the_end_of_a_short_date_with_more_values_is_the_day(spelling):
    days = pd.date_range("2019-01-05", "2022-06-01", freq="11D")
    assert column("time", days.strftime(spelling)) == list(days)


@pytest.mark.parametrize("written", [["21/01/12"], ["20/03/01", "21/03/01", "22/04/01"]])
def test_short_dates_that_read_both_ways_are_asked_about(written):
    with pytest.raises(UserError, match=r"dataset\.yearfirst"):
        column("time", written)
    expected = pd.to_datetime(written, format="%y/%m/%d")
    assert column("time", written, yearfirst=True) == list(expected)


def test_mixed_spellings_that_no_spreadsheet_made_are_not_swapped():
    written = ["2021-03-04", "2021-03-05", "2021-03-06", "13/03/2021", "12/03/2021"]
    assert {time.month for time in column("time", written)} == {3}


@pytest.mark.parametrize(
    "month",
    [
        202002,
        "202002",
        "2020-02-29 23:59:59",
        "2020-02-01 00:00+09:00",
        "2020-01-31T23:00Z",
        "Feb-20",
    ],
)
def test_a_month_stays_in_its_month(month):
    source = {"flown": pd.DataFrame({"month": [month]})}
    conventions = Conventions(timezone="America/Chicago")
    table = Reader(source, {"flown": Layout({"month": "month"})}, conventions).table("flown")
    assert f"{table.month.item():%Y-%m}" == "2020-02"


@pytest.mark.parametrize("clock", ["0815Z", "0815", "815", "0815 UTC"])
def test_a_date_joins_a_time_without_a_colon(tmp_path, clock):
    table, _ = read(tmp_path, f"asset,date,time\nA,14JAN21,{clock}\n")
    assert table.time.item() == pd.Timestamp("2021-01-14 08:15")


def test_words_for_no_date_yet():
    def removed(word, **names):
        frame = pd.DataFrame({"serial": list("ABCD"), "removed": ["2021-01-14", *[word] * 3]})
        layout = Layout({"serial": "id", "removed": "time"}, may_be_blank=("removed",))
        conventions = Conventions(tables={"parts": Names(**names)})
        return Reader({"parts": frame}, {"parts": layout}, conventions).table("parts").removed

    assert removed("In service").isna().sum() == 3
    assert removed("Eingebaut", blank="eingebaut").isna().sum() == 3
    with pytest.raises(UserError, match=r"line 3: 'Eingebaut'.*dataset.tables.parts.blank="):
        removed("Eingebaut")


def test_one_flights_short_date_is_not_asked_about():
    flight = pd.DataFrame({"time": ["14/01/21 10:00:00", "14/01/21 10:00:01"], "x": [1, 2]})
    frame = read_channels(flight, None, "time", "flight", Conventions(), Findings())
    assert frame.time[0] == pd.Timestamp("2021-01-14 10:00")

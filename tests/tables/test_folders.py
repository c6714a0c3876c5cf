"""A table's files and sheets, the mapping, and what is left unread."""

import gzip
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import openpyxl
import pandas as pd
import pytest

from aeroprog.core.dataset import Dataset, Records
from aeroprog.errors import UserError
from aeroprog.tables import cells
from aeroprog.tables.findings import Findings
from aeroprog.tables.folder import unread
from aeroprog.tables.layout import Layout, Names
from aeroprog.tables.reader import Reader

LAYOUTS = {
    "messages": Layout({"asset": "id", "time": "time"}, {"reason": "id", "hours": "hours"}),
    "utilisation": Layout({"asset": "id", "month": "month"}),
}
JANUARY = "asset,time\nA,03/01/2021\nB,04/01/2021\n"
FEBRUARY = "time,asset\n14/02/2021,C\nsoon,D\n15/02/2021,E\n"


@dataclass(kw_only=True)
class Log(Dataset):
    def read(self, source):
        reader = Reader(source, LAYOUTS, self)
        names = [name for name in LAYOUTS if name == "messages" or reader.has(name)]
        tables = {name: reader.table(name) for name in names}
        return Records(tables=tables, findings=reader.findings)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def load(folder, **names):
    records = Log(path=str(folder), tables={"messages": Names(**names)}).load()
    return records.tables["messages"], records.findings


def workbook(path, sheets, merged=(), hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for area in merged:
            sheet.merge_cells(area)
    book.save(path)


@pytest.mark.parametrize(
    "name", ["messages.csv.gz", "Messages.csv.xz", "messages.csv.bz2", "messages.zip"]
)
def test_a_compressed_table(tmp_path, name):
    pd.DataFrame({"asset": ["A"], "time": ["2021-01-14"]}).to_csv(tmp_path / name, index=False)
    assert load(tmp_path)[0].to_numpy().tolist() == [["A", pd.Timestamp("2021-01-14")]]


@pytest.mark.parametrize("name", ["messages.csv.gz", "messages.zip", "messages.xlsx"])
def test_the_size_limit_is_of_the_unpacked_content(tmp_path, monkeypatch, name):
    monkeypatch.setattr(cells, "MAX_BYTES", 10_000)
    content = b"0" * 20_000
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress(content))
    else:
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("messages.csv", content)
    with pytest.raises(UserError, match="more than the limit"):
        load(tmp_path)


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.xz", "csv.bz2", "zip", "parquet", "xlsx"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    write(tmp_path, {f"messages.{suffix}": JANUARY})
    with pytest.raises(UserError, match=f"messages.{suffix} cannot be read"):
        load(tmp_path)


def test_excel_2003_xml_is_told_to_be_saved_again(tmp_path):
    write(tmp_path, {"messages.xls": '<?xml version="1.0"?><Workbook></Workbook>'})
    with pytest.raises(UserError, match=r"save it as \.xlsx"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("folder", "file"), [("messages", None), ("a/b", "a/**/*.csv"), ("a", ["a/1.csv", "a/2.csv"])]
)
def test_several_files_are_one_table(tmp_path, folder, file):
    write(tmp_path, {f"{folder}/1.csv": JANUARY, f"{folder}/2.csv": FEBRUARY})
    table, findings = load(tmp_path, file=file)
    # February's dates settle January's, which read both ways.
    assert list(table.time.dt.strftime("%m-%d")) == ["01-03", "01-04", "02-14", "02-15"]
    assert findings.rejected[["file", "line"]].to_numpy().tolist() == [[f"{folder}/2.csv", 3]]
    dataset = Log(path=str(tmp_path), tables={"messages": Names(file=file)})
    assert dataset.files() == [tmp_path / folder / "1.csv", tmp_path / folder / "2.csv"]


def test_an_ambiguous_cell_is_named_in_its_own_file(tmp_path):
    write(tmp_path, {"messages/1.csv": "asset,time\nA,2021-01-01\n", "messages/2.csv": JANUARY})
    with pytest.raises(UserError, match=r"^messages/2.csv, line 2: '03/01/2021'"):
        load(tmp_path)


@pytest.mark.parametrize("other", ["messages (1).csv", "Copy of Messages.txt", "message_2021.csv"])
def test_more_of_a_table_stops_the_reading_until_it_is_settled(tmp_path, other):
    write(tmp_path, {"messages.csv": FEBRUARY, other: JANUARY})
    with pytest.raises(UserError, match=r"looks like more of.*dataset.tables.messages.file="):
        load(tmp_path)
    assert len(load(tmp_path, file=["messages.csv", other])[0]) == 4
    table, findings = load(tmp_path, file="messages.csv")
    assert len(table) == 2
    assert findings.notes == [f"These are not read: {other}."]


def test_a_second_download_of_a_named_file_stops_too(tmp_path):
    write(tmp_path, {"acms.csv": FEBRUARY, "acms (1).csv": JANUARY})
    with pytest.raises(UserError, match=r"acms \(1\).csv looks like more"):
        load(tmp_path, file="acms.csv")


def test_a_misspelt_optional_table_is_not_taken_to_be_absent(tmp_path):
    write(tmp_path, {"messages.csv": FEBRUARY, "utilization.csv": "Tail,Period\nC,2021-01\n"})
    with pytest.raises(UserError, match=r"dataset.tables.utilisation.file='utilization.csv'"):
        load(tmp_path)
    declined = Log(path=str(tmp_path), tables={"utilisation": Names(file=[])}).load()
    assert declined.findings.notes == ["These are not read: utilization.csv."]
    frames = {"messages": pd.DataFrame(columns=["asset", "time"]), "utilization": pd.DataFrame()}
    with pytest.raises(UserError, match="Did you mean utilisation"):
        Log().read_whole(frames)


def test_unread_files_are_named_and_ours_are_not(tmp_path):
    ours = ["experiment/my.yaml", "outputs/mlflow.db", "answer/index.html", "answer/alerts.csv"]
    others = ["messages explained.txt", "notes.pdf", "old/log.csv", ".DS_Store", "~$messages.xlsx"]
    write(tmp_path, dict.fromkeys([*ours, *others], "text") | {"messages.csv": FEBRUARY})
    assert load(tmp_path)[1].notes == [
        "These are not read: messages explained.txt, notes.pdf, old/."
    ]
    assert tmp_path / "answer/alerts.csv" not in Log(path=str(tmp_path)).files()


def test_a_mapping_gives_a_header_constants_and_filters(tmp_path):
    rows = "2021-01-01,X,1,a\n2021-01-02,Y,2,b\n2021-01-03,Xx,3,c\n"
    write(tmp_path, {"site1.csv": rows, "site2.csv": rows, "site3.csv": ""})
    table, findings = load(
        tmp_path,
        file="site*.csv",
        header=["time", "Fault Code", "n", "remark"],
        constants={"asset": "{file}-{n}", "reason": "failed"},
        where={"fault_code": "x*"},
        unless={"asset": ["site2-3", "stie1-1"]},
    )
    assert list(table.asset) == ["site1-1", "site1-3", "site2-1"]
    assert set(table.reason) == {"failed"}
    assert "no row matches unless.asset=stie1-1." in findings.warnings[0]
    assert findings.rejected[["file", "reason"]].to_numpy().tolist() == [["site3.csv", "is empty"]]
    assert findings.notes == [
        "site1.csv, site2.csv: these columns are not used: remark.",
        "site1.csv, site2.csv: the filters of dataset.tables.messages keep 3 rows, "
        "and leave out 3.",
    ]


def test_every_sheet_with_the_tables_columns_is_read_and_the_others_are_named(tmp_path):
    sheets = {
        "Cover": [["Fleet log"]],
        "2020": [["asset", "time", "reason", "hours"], ["A", "2020-01-01", "worn", 1.234]],
        "2021": [["asset", "time"], ["B", "2021-01-01"]],
        "Backup": [["asset", "time"], ["C", "2019-01-01"]],
    }
    workbook(tmp_path / "messages.xlsx", sheets, hidden=["Backup"])
    table, findings = load(tmp_path)
    assert table[["asset", "hours"]].fillna(0).to_numpy().tolist() == [["A", 1.234], ["B", 0]]
    assert "are not read as 'messages': Cover, Backup" in findings.notes[0]
    assert "sheet 2021: there is no column reason" in findings.notes[-1]
    assert list(load(tmp_path, sheet=["Backup", "*21"])[0].asset) == ["B", "C"]


def test_merged_cells_hold_their_value_for_each_row(tmp_path):
    rows = [
        ["Fleet log"],
        ["asset", "time", "Removal", None],
        [None, None, "reason", "hours"],
        ["A", datetime(2021, 1, 14), "scheduled", timedelta(hours=30, milliseconds=360)],
        ["B", None, None, timedelta(hours=2)],
    ]
    merged = ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5", "C4:C5"]
    workbook(tmp_path / "messages.xlsx", {"log": rows}, merged)
    day = pd.Timestamp("2021-01-14")
    assert load(tmp_path)[0].to_numpy().tolist() == [
        ["A", day, "scheduled", pytest.approx(30.0001, abs=1e-9)],
        ["B", day, "scheduled", 2],
    ]


def test_true_dates_that_a_spreadsheet_read_month_first_are_swapped_back(tmp_path):
    days = pd.date_range("2021-03-09", "2021-03-15")
    typed = [datetime(2021, d.day, 3) if d.day <= 12 else f"{d:%d/%m/%Y}" for d in days]
    rows = [["asset", "time"], *(["A", day] for day in typed)]
    workbook(tmp_path / "messages.xlsx", {"log": rows})
    assert list(load(tmp_path)[0].time) == list(days)


def test_the_files_that_a_table_lists_count_as_read(tmp_path):
    listed = "asset,file\nA,flights\\1.csv\nA,flight_2.csv\n"
    recordings = dict.fromkeys(["flights/1.csv", "flights/3.csv", "flight_2.csv"], "time,x\n0,1\n")
    write(tmp_path, recordings | {"flights.csv": listed})
    reader = Reader(tmp_path, {"flights": Layout({"asset": "id", "file": "file"})}, Log())
    assert len(reader.table("flights")) == 2
    assert unread(tmp_path, reader.findings.used) == ["flights/3.csv"]


def test_a_readme_among_a_tables_files_is_named_but_a_file_with_other_columns_stops(tmp_path):
    write(tmp_path, {"messages/1.csv": FEBRUARY, "messages/readme.txt": "From the ACMS, monthly"})
    assert load(tmp_path)[1].notes == ["These are not read: messages/readme.txt."]
    write(tmp_path, {"messages/2.csv": "Tail,time\nA,2021-03-01\n"})
    with pytest.raises(UserError, match=r"messages/2.csv has no column 'asset'"):
        load(tmp_path)


def test_a_sheet_of_parts_in_service_needs_no_column_for_their_removal(tmp_path):
    sheets = {"Off": [["serial", "removed"], ["A", "2021-01-14"]], "On": [["serial"], ["B"]]}
    workbook(tmp_path / "parts.xlsx", sheets)
    layout = Layout({"serial": "id", "removed": "time"}, may_be_blank=("removed",))
    table = Reader(tmp_path, {"parts": layout}, Log()).table("parts")
    assert table.set_index("serial").removed.isna().to_dict() == {"A": False, "B": True}
    sheets["On"] = [["serial", "Taken off"], ["B", "2021-02-14"]]
    workbook(tmp_path / "parts.xlsx", sheets)
    with pytest.raises(UserError, match="sheet On has no column 'removed'"):
        Reader(tmp_path, {"parts": layout}, Log()).table("parts")


def test_a_summary_sheet_that_shares_a_column_is_not_more_of_the_table(tmp_path):
    sheets = {
        "Pivot": [["part", "count"], ["P", 1]],
        "Data": [["part", "serial", "hours"], ["P", "A", 5]],
    }
    workbook(tmp_path / "parts.xlsx", sheets)
    layout = Layout({"part": "id"}, {"serial": "id", "hours": "hours"})
    assert len(Reader(tmp_path, {"parts": layout}, Log()).table("parts")) == 1
    findings = Findings()
    assert list(cells.read_cells(tmp_path / "parts.xlsx", ["serial"], findings).serial) == ["A"]
    assert findings.notes == ["These sheets of workbooks are not read: Pivot."]

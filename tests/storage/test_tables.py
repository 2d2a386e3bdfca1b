"""Reading labelled tables: each way to save one reads the same, or is refused with its cause."""

import gzip
import io
import random
import re
import zipfile
from contextlib import suppress
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

import convexcover as cc
from convexcover.storage.tables import load_table, options

CLEAN = """\
width,mass,town,kind
1.5,1250.25,Zürich,süß
2.25,-3,São Paulo,sauer
,40,Zürich,süß
0.5,7,,sauer
3,0.125,São Paulo,süß
4.75,12,Zürich,sauer
"""
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
X = pd.DataFrame(
    {
        "width": [1.5, 2.25, np.nan, 0.5, 3, 4.75],
        "mass": [1250.25, -3, 40, 7, 0.125, 12],
        "town": pd.Categorical(["Zürich", "São Paulo", "Zürich", None, "São Paulo", "Zürich"]),
    }
)
LABELS = ["süß", "sauer"] * 3
FRAME = X.assign(kind=LABELS)
RECORDS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
ARFF = """\
% A comment
@RELATION fruit
@ATTRIBUTE\t'width' INTEGER
@attribute mass real
@attribute town {Zürich, 'São Paulo', Unseen}
@attribute kind {süß,sauer}
@data
""" + BODY.replace("São Paulo", "'São Paulo'").replace("\n,", "\n?,").replace(",,", ",?,")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, records in sheets.items():
        sheet = book.create_sheet(name)
        for record in records:
            sheet.append(record)
    book.save(file := io.BytesIO())
    return file.getvalue()


def each_line(pattern, text=CLEAN):
    return "".join(pattern.format(line, i) + "\n" for i, line in enumerate(text.splitlines()))


def each_cell(pattern, separator=","):
    rows = (line.split(",") for line in CLEAN.splitlines())
    return "\n".join(separator.join(map(pattern.format, row)) for row in rows)


@pytest.fixture
def load(tmp_path):
    def load(content, *args, **kwargs):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, *args, **kwargs)

    return load


SAME = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 2),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": each_cell('"{}"', "   "),
    "quoted after spaces": each_cell('"{}"', ", "),
    "single quotes": each_cell("'{}'"),
    "padded": each_cell(" {}\u00a0"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "decimal commas in quotes": each_cell('"{}"').replace(".", ","),
    "thousands points": SEMICOLONS.replace("1250", "1.250"),
    "thousands spaces": SEMICOLONS.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "excel hint": "sep=;\n" + SEMICOLONS,
    "title": "Fruit, by town\n\n" + CLEAN,
    "long title": "A, b, c, d, e, f\n" + CLEAN,
    "padded details": "Fruit,,,\nRows:,6,,\n,,,\n" + CLEAN,
    "group names": "size,size,,about\n" + CLEAN,
    "comments": "# made by a script\n" + CLEAN + "# end\n",
    "empty rows": CLEAN.replace("süß\n", "süß\n\n  \n,,,\n") + ",,,\n",
    "spare separators": each_line("{},"),
    "spare separators below the header": HEADER + "\n" + each_line("{},", BODY),
    "header twice": CLEAN.replace("0.5,", HEADER + "\n0.5,"),
    "nul after a cell": SEMICOLONS.replace("Paulo", "Paulo\0", 1),
    "dashes": HEADER + "\n-,-,-,-\n" + BODY,
    "totals": CLEAN + "Total,1306.375,,\n",
    "totals, then statistics": CLEAN + "Totale,1306.375,,\nAverage,217.7,,\nMax,1250.25,,\n",
    "units": "width,mass,town,kind\n" + re.sub(r"(?m)^([\d.]*),(-?)([\d.]+)", r"\1,\2$\3", BODY),
    "missing marks": CLEAN.replace("\n,", "\n?,").replace(",,", ",NA,"),
    "row names": f",{HEADER}\n" + each_line("r{1},{0}", BODY),
    "row names without a heading": HEADER + "\n" + each_line("r{1},{0}", BODY),
    "id": f"PatientID,{HEADER}\n" + each_line("7{1},{0}", BODY),
    "dates": f"seen,{HEADER}\n" + each_line("1{1}.01.2024,{0}", BODY),
    "free text": f"note,{HEADER}\n" + each_line('"one of the\nfew, seen on day {1}",{0}', BODY),
    "arff": ARFF,
    "keel": ARFF.replace("real", "real[-3, 2000]")
    .replace("kind {", "kind{")
    .replace("?", "<null>"),
    "arff as Weka reads it": ARFF.replace("sauer\n", "sauer, % it's sour\n")
    .replace("{süß,sauer}", "{süß sauer} % {taste}")
    .replace(",Zürich,", "\tZürich "),
    "arff with weights": ARFF.replace("süß\n", "süß, {2}\n"),
    "xlsx": workbook(data=RECORDS),
    "xlsx with notes": workbook(notes=[["Read me"]], data=[["Fruit"], [], *RECORDS]),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_axis(list("uvwxyz")).to_parquet(),
}


@pytest.mark.parametrize("form", SAME)
def test_reads_as_the_clean_file(load, form):
    table = load(SAME[form])
    pd.testing.assert_frame_equal(table.X, X)
    assert (table.y.name, table.y.tolist()) == ("kind", LABELS)


@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS, SEMICOLONS.replace(";", "\t")])
@pytest.mark.parametrize("title", ["", "Fruit\n"])
def test_no_header(load, text, title):
    table = load(title + text.split("\n", 1)[1])
    pd.testing.assert_frame_equal(table.X, X.set_axis([f"column_{i}" for i in (1, 2, 3)], axis=1))


@pytest.mark.parametrize("separator", [";", "\t"])
def test_as_many_decimal_commas_as_separators(load, separator):
    table = load("1,5;2,5;0\n3,5;4,5;1\n5,5;6,5;0\n".replace(";", separator))
    assert table.X.to_numpy().tolist() == [[1.5, 2.5], [3.5, 4.5], [5.5, 6.5]]


def test_an_accent_far_down_the_file(load):
    text = "x,kind\n" + "1.5,plain\n" * 40_000 + "2,café\n"
    for encoding in ("utf-8", "cp1252"):
        assert load(text.encode(encoding)).y.iloc[-1] == "café"


@pytest.mark.parametrize(
    ("top", "is_header"),
    [
        ("400,410,420,class", True),
        ("2019,2020,2021,sort", True),
        ("0,1,2,3", True),
        (",,,a", False),
        ("0.5,,,a", False),
    ],
)
def test_first_row(load, top, is_header):
    assert len(load(top + "\n" + "0.5,9,1,a\n2.5,3,4,b\n" * 4).X) == 9 - is_header


def test_the_end_of_a_scale_in_the_first_row_is_no_heading(load):
    assert load("3+,a\n" + "0,a\n1,b\n2,a\n3+,b\n" * 5).X.shape == (21, 1)


def test_labels_that_may_come_first_are_pointed_out(load):
    rows = [(i % 2 + 1, f"{i}.5", i // 10) for i in range(20)]
    text = "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    assert "but could be in 'column_1': name them with --target" in load(text).summary
    assert load(text, 1).is_plain
    assert load("".join(f"{b},{a},{c}\n" for a, b, c in rows)).is_plain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252", "shift-jis"])
def test_no_installed_detector_is_asked_for_the_encoding(load, monkeypatch, encoding):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda data: pytest.fail("It was asked."))
    with suppress(ValueError):
        load("a,k\n1,é\n2,、\n".encode(encoding, "ignore"))


def test_words_only(load):
    body = "red,round,yes\nblue,flat,no\n" * 3
    assert list(load("colour,shape,ripe\n" + body).X) == ["colour", "shape"]
    assert load(body).X.shape == (6, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("sauer", '"sauer', 1), "quote in line 3"),
        (CLEAN + '1,2,Bern,"sü', "quote in line 8"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("# made by a script\n+1 1:0.5 3:2\n-1\n-1 qid:1 2:1e-3\n", "LIBSVM"),
        (bytes(range(256)), "not CSV"),
        ("a;b;c;k\n1,5;1.125;1.5;x\n2;3;4;y\n", "'1.125' in row 2.*--decimal"),
        ('a,b,k\n1.005,30,x\n1.015,"45,5",y\n', "'1.005' in row 2.*--decimal"),
        ('a,b,k\n"4,250","1,2",x\n950,"2,3",y\n', "'4,250' in row 2"),
        (ARFF.replace("@data", "@inputs width, weight\n@data"), "'weight' for @inputs"),
        (",".join("1" * (options.MAX_COLUMNS + 1)), "limit is 50,000"),
    ],
    ids=range(12),
)
def test_refusals(load, content, message):
    with pytest.raises(ValueError, match=message):
        load(content)


def test_unknown_column_or_option(load):
    with pytest.raises(ValueError, match=r"no column 'sort' for --target.*'kind'"):
        load(CLEAN, "sort")
    with pytest.raises(TypeError, match="'sep'"):
        load(CLEAN, sep=",")


@pytest.mark.parametrize(
    "labels",
    [["01", "02"], ["1.0", "2.0"], ["NA", "EU"], ["None", "1"], ["TRUE", "FALSE"], [-1, 1]],
)
def test_labels_keep_their_spelling(load, labels):
    assert load("a,k\n1.5,{}\n2.5,{}\n".format(*labels)).y.tolist() == labels


def test_codes_stay_categories(load):
    table = load("a,b,c,k\n1st,10-19,None,x\n2nd,20-29,Na,y\n3rd,30-39,-,x\n")
    assert table.X.to_numpy().T.tolist() == [
        ["1st", "2nd", "3rd"],
        ["10-19", "20-29", "30-39"],
        ["None", "Na", "-"],
    ]


def test_numbered_categories_in_parquet(load):
    table = load(FRAME.assign(town=pd.Categorical([1, 2] * 3)).to_parquet())
    assert table.X["town"].tolist() == ["1", "2"] * 3


def test_the_targets_name_above_the_header(load):
    pd.testing.assert_frame_equal(load("Sorted by:,kind,,\n" + CLEAN, "kind").X, X)


def test_a_column_of_points_among_commas(load):
    assert load("a;b;c;k\n1,5;2,5;0.25;x\n3,5;1;7;y\n").X["c"].tolist() == [0.25, 7]


def test_keel_outputs_and_sparse_arff(load):
    header = "@relation r\n@attribute k {no, yes}\n@attribute a real\n@attribute b real\n"
    table = load(header + "@inputs a\n@outputs k\n@data\nno, 1, 2\nyes, 3, 4\n")
    assert (list(table.X), table.y.tolist()) == (["a"], ["no", "yes"])
    table = load(header + "@data\n{1 5}\n{0 yes, 2 7}\n", "k")
    assert (table.X.to_numpy().tolist(), table.y.tolist()) == ([[5, 0], [0, 7]], ["no", "yes"])


def test_sparse_and_dense_rows_mix(load):
    header = "@relation r\n@attribute a real\n@attribute b {'5%','?'}\n@attribute k {x,y}\n@data\n"
    table = load(header + "{0 1.5, 2 y}\n2.5,'?',x\n{1 ?} {3}\n{}\n")
    assert table.X["a"].tolist() == [1.5, 2.5, 0, 0]
    assert table.X["b"].tolist() == ["5%", "?", np.nan, "5%"]
    assert table.y.tolist() == [*"yxxx"]
    assert "weights" in table.summary


@pytest.mark.parametrize("heading", ["BMI", "ID3", "MZ", "ARROW1", "%PDF-"])
def test_a_heading_may_begin_as_a_binary_file_does(load, heading):
    assert list(load(CLEAN.replace("width", heading)).X) == [heading, "mass", "town"]


@pytest.mark.parametrize(
    ("body", "names"),
    [("x,1.5,2.5\ny,1.5,3\nx,2,4\n", {"target": 1}), ("1.5,2.5,x\n1.6,3,y\n2,4,x\n", {})],
)
def test_a_header_one_cell_short(load, body, names):
    table = load("width,mass\n" + body, **names)
    assert (list(table.X), table.y.tolist()) == (["width", "mass"], [*"xyx"])
    assert "one cell short" in table.summary


def test_a_path_may_begin_with_a_tilde(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    assert cc.read_table("~/t.csv")[1].tolist() == LABELS


def with_first_column(values):
    return "".join(f"{value},{i % 7}.5,{'ab'[i % 2]}\n" for i, value in enumerate(values))


def test_columns_about_ids_and_ratios_are_features(load):
    rows = "yes,passport,1:40,x\nno,licence,1:80,y\nyes,card,1:160,x\n"
    assert not load("has_id,id_type,titre,k\n" + rows * 3).left_out


@pytest.mark.parametrize(
    "date",
    [
        "2024-03-0{} 10:00:00+00",
        "2024/03/0{} 10:00:00 AM GMT+1",
        "2{}JAN2024",
        "Monday, March 1{}, 2024",
        "2{}. März 2024",
    ],
)
def test_dates_in_other_spellings(load, date):
    text = "seen,x,k\n" + with_first_column(f'"{date.format(day)}"' for day in (1, 2, 3))
    assert load(text).left_out == {"seen": "dates or times"}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5%", "12.5 %", "?", "-1%"], [0.05, 0.125, np.nan, -0.01]),
        (["$1,200.50", "($3.00)", "-$4"], [1200.5, -3, -4]),
        (["R$ 17", "R$ 2,5", "R$ 3"], [17, 2.5, 3]),
        (["33 ml/min/1.73m2", "4 ml/min/1.73m2", "5 ml/min/1.73m2"], [33, 4, 5]),
        (["12,50,000", "7,25,000", "900"], [1_250_000, 725_000, 900]),
    ],
)
def test_amounts_in_one_unit_are_numbers(load, cells, values):
    table = load("a,k\n" + "".join(f'"{cell}",x\n' for cell in cells))
    np.testing.assert_array_equal(table.X["a"], values)


def test_a_sheets_numbers_are_never_read_by_another_cells_mark(load):
    rows = [["a", "b", "c", "k"], [1.005, "45,5", "1,5", "x"], [1.015, 30, "2,5", "y"]]
    assert load(workbook(data=rows)).X.to_numpy().tolist() == [[1.005, 45.5, 1.5], [1.015, 30, 2.5]]


def test_a_cell_that_spans_rows_counts_in_each(load):
    frame = pd.DataFrame({"site": [*"aaabb"], "plot": [*"pqrpq"], "k": [*"xyxyx"]})
    frame.set_index(["site", "plot"]).to_excel(file := io.BytesIO())
    assert load(file.getvalue()).X["site"].tolist() == [*"aaabb"]


def test_a_labelled_row_called_mean_stays_under_suspicion(load):
    table = load("who,a,k\nAnn,5,x\nBob,7,y\nAnn,2,x\nMean,4.667,x\n")
    assert len(table.X) == 4
    assert "Row 5 may be a total: if so, give --skip-rows 5." in table.summary


@pytest.mark.parametrize("name", ["Total", "Max", "SD", "Average", "Ann"])
def test_a_last_row_that_only_resembles_a_total_stays(load, name):
    body = "".join(f"Average,{2017 + i},{size},x\n" for i, size in enumerate([1, 2, 1, 3, 2, 1]))
    assert len(load("who,year,size,k\n" + body + f"{name},2020,11,y\n").X) == 7


@pytest.mark.parametrize("last", ["Total,$14,", "Total,,", ",14,Sum", "Mean,4.667,"])
def test_a_row_that_says_it_is_a_total_goes(load, last):
    assert len(load(f"who,a,k\nAnn,5,x\nBob,7,y\nAnn,2,x\n{last}\n").X) == 3


def test_text_in_another_encoding_asks_for_it(load):
    content = "幅,種類\n1.5,あ、\n2.5,い\n".encode("shift-jis")
    with pytest.raises(ValueError, match="--encoding"):
        load(content)
    assert load(content, encoding="shift-jis").y.tolist() == ["あ、", "い"]


def test_one_sum_proves_a_row_called_total(load):
    assert len(load("who,a,b,c,k\nAnn,1,2,3,x\nBob,4,5,6,y\nTotal,5,3.9,5.8,\n").X) == 2


@pytest.mark.parametrize(("given", "cell"), [(-999.0, "-999"), (-999, "-999,000"), (-9.9, "-9,90")])
def test_a_missing_value_matches_any_spelling_of_its_number(load, given, cell):
    assert load(f"a;k\n1,5;x\n{cell};y\n", missing=[given]).X["a"].isna().tolist() == [False, True]


def test_records_that_are_merged_whole_count_once(load):
    sheet = openpyxl.Workbook().active
    for row, record in zip((1, 3, 5), [("a", "k"), (1.5, "x"), (2.5, "y")], strict=True):
        for letter, cell in zip("AB", record, strict=True):
            sheet[f"{letter}{row}"] = cell
            sheet.merge_cells(f"{letter}{row}:{letter}{row + 1}")
    sheet.parent.save(file := io.BytesIO())
    assert load(file.getvalue()).X["a"].tolist() == [1.5, 2.5]


def test_names_may_replace_a_header(load):
    assert list(load(CLEAN, names=[*"abck"], header=True).X) == [*"abc"]
    for option in ({"names": "a,b,c,k"}, {"skip_rows": "2-3"}):
        with pytest.raises(TypeError, match="takes a list"):
            load(CLEAN, **option)


def test_the_summary_names_guesses_and_oddities(load):
    text = "a;town;k\n" + "1,5;Zürich;yes\n2;Bern;no\n" * 10 + "3;BERN;Response\n"
    assert load(text.encode("cp1252")).summary.endswith(
        "3 classes. The text is taken as Windows-1252. The numbers have decimal commas. "
        "Classes of one row: 'Response'. Kept apart by case alone: 'BERN' and 'Bern'."
    )


def test_summary(load):
    assert load("Fruit\n" + SAME["id"], drop="mass").summary == (
        "Read 6 rows, 2 features (1 numeric, 1 categorical), 2 missing cells; target 'kind' with "
        "2 classes; left out 1 title row, 'PatientID' (ID), 'mass' (dropped)."
    )


def test_scikit_learns_tables():
    X, y = cc.read_table("iris")
    assert (X.shape, X.iloc[0, 0], y[0]) == ((150, 4), 5.1, "setosa")
    assert cc.read_table("breast-cancer")[1][0] == "malignant"
    assert cc.read_table("wine")[0].shape == (178, 13)
    assert set(cc.read_table("digits")[1]) == set(range(10))


def test_limits_on_unpacked_size(load, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(ValueError, match="limit is 50,000,000 cells"):
        load(file.getvalue())
    monkeypatch.setattr(options, "MAX_BYTES", 10_000)
    long = pd.DataFrame({"a": np.arange(2000.0), "k": 1}) // 1000
    for content in (gzip.compress(long.to_csv().encode()), workbook(a=long.to_numpy().tolist())):
        with pytest.raises(ValueError, match="unpacks to more"):
            load(content)


def damaged(data, rng):
    if zipfile.is_zipfile(io.BytesIO(data)) and rng.random() < 0.7:
        # Damage one part, behind a sound checksum.
        source = zipfile.ZipFile(io.BytesIO(data))
        victim = rng.choice([name for name in source.namelist() if name.startswith("xl/w")])
        with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
            for name in source.namelist():
                part = source.read(name)
                copy.writestr(name, damaged(part, rng) if name == victim else part)
        return file.getvalue()
    if rng.random() < 0.25:
        return data[: rng.randrange(len(data))]
    changed = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        changed[rng.randrange(len(data))] = rng.choice([rng.randrange(256), *b"\"',\n9{"])
    return bytes(changed)


@pytest.mark.parametrize("form", ["clean", "gzip", "utf-16", "arff", "xlsx", "parquet"])
def test_damaged_files_raise_only_value_errors(load, form):
    rng = random.Random(0)
    data = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
    refused = 0
    for _ in range(60):
        try:
            load(damaged(data, rng))
        except ValueError:
            refused += 1
    assert refused


def test_a_frame_in_place_of_a_path_is_sent_to_fit():
    with pytest.raises(TypeError, match="pass it to fit"):
        cc.read_table(pd.DataFrame({"a": [1]}))


def test_parquet_decimals_are_numbers_and_its_dates_and_bytes_are_left_out(load):
    extra = {
        "price": [Decimal(f"{n}.125") for n in range(6)],
        "day": pd.date_range("2020", periods=6),
        "blob": [b"\xff"] * 6,
    }
    table = load(X.assign(**extra, kind=LABELS).to_parquet())
    assert table.X["price"].tolist() == [n + 0.125 for n in range(6)]
    assert table.left_out == {"day": "dates or times", "blob": "neither numbers nor words"}


def test_an_arff_date_is_left_out_and_a_string_is_a_category(load):
    types = "@attribute day date yyyy\n@attribute town string\n@attribute kind {a,b}\n"
    table = load(f"@relation r\n{types}@data\n" + "2020,x,a\n2021,y,b\n" * 3)
    assert table.left_out == {"day": "dates or times"}
    assert table.X["town"].tolist() == ["x", "y"] * 3


def test_a_sheets_booleans_are_spelled_as_it_shows_them(load):
    records = [["size", "is_ripe"], *([n / 2, n < 3] for n in range(6))]
    assert load(workbook(fruit=records)).y.tolist() == ["TRUE"] * 3 + ["FALSE"] * 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"encoding": "ascii"}, "cannot be read as ascii"),
        ({"separator": "::"}, "one character, tab or space"),
        ({"decimal": "comma"}, "--decimal takes"),
        ({"names": ["a", "b"]}, "gives 2 names, but the file has 4 columns"),
        ({"drop": [1, 2, 3]}, "No feature is left"),
    ],
)
def test_an_option_that_cannot_hold_is_named(given, message, load):
    with pytest.raises(ValueError, match=message):
        load(CLEAN, **given)

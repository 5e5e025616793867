import io

import openpyxl
import pytest

from weatherwyze.sheets import SheetError
from weatherwyze.sheets.crews import read_crews

ASH = {"name": "Ash", "phone": "+13135550101"}


def good(data):
    sheet = read_crews(data.encode() if isinstance(data, str) else data)
    return [row.details for row in sheet.rows if not row.problems]


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_french_list_saved_by_excel():
    text = (
        "Liste des équipes;;;;;\r\n;;;;;\r\n"
        "Nom de l’équipe;N° de téléphone;Langue;Superviseur;Courriel du superviseur;Camion\r\n"
        "Érable;5145550101,00;Français;Superviseur Nord;nord@example.com;12\r\n"
    )
    assert good(text.encode("cp1252")) == [
        {
            "name": "Érable",
            "phone": "+15145550101",
            "language": "fr",
            "supervisor_name": "Superviseur Nord",
            "supervisor_email": "nord@example.com",
        }
    ]
    assert read_crews(text.encode()).unread_columns == ["Camion"]


def test_a_workbook_whose_phones_are_numbers():
    rows = [["Crews"], [], ["Name", "Crew", "Phone", "Mobile"], ["Lead hand", "Ash", 3135550199, 13135550101]]
    assert good(workbook([["Notes"]], rows)) == [ASH]
    with pytest.raises(SheetError, match="both hold crews"):
        read_crews(workbook(rows, rows))


@pytest.mark.parametrize("phone", ["3135550101.0", '"3,135,550,101"', "'+13135550101", '="+13135550101"'])
def test_what_excel_makes_of_a_phone(phone):
    assert good(f"Crew,Phone #\nAsh,{phone}\n") == [ASH]


def test_headers_may_be_sorted_in_repeated_or_changed():
    text = "Ash,3135550101\nCrew,Phone\nCrew,Phone\nAsh,3135550101\nCell,Team\n3135550101,Ash\n"
    assert good(text) == [ASH] * 3
    assert not read_crews(text.encode()).problems


def test_each_bad_row_is_named_and_spoils_no_other():
    rows = [
        ("Birch,3.13556E+09,", "Excel has shortened"),
        ("Cedar,313-555-0103,", "Row 4 gives “Cedar” other details"),
        ("CEDAR,313-555-0104,", "Row 3 gives “CEDAR” other details"),
        (",313-555-0105,", "needs a name"),
        ("Elm,,,313-555-0106", "beyond the last column"),
        ("Total: 6,,", "no details"),
        ('Fir,313-555-0107,"\nOak,313-555-0108,"', "stray quotation mark"),
    ]
    text = "\n".join(["Crew,Phone,Notes", *(row for row, _ in rows), "Ash,313-555-0101,"])
    problems = [problem.text("en") for problem in read_crews(text.encode()).problems]
    for number, (problem, (_, said)) in enumerate(zip(problems, rows, strict=True), start=2):
        assert problem.startswith(f"Row {number}: ") and said in problem
    assert good(text) == [ASH]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Ash,3135550101\n", "No header"),
        ("Crew,Phone,Phone\n", "Two columns"),
        ("Crew,Phone\n" + "a,\n" * 10_001, "more than 10,000 rows"),
        (" " * 5_000_001, "larger than 5 MB"),
    ],
    ids=["no header", "two columns", "rows", "size"],
)
def test_an_unusable_file_is_refused_whole(text, said):
    with pytest.raises(SheetError, match=said):
        read_crews(text.encode())

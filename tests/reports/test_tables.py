import io

import pandas as pd

from core.reports.tables import in_words, to_csv, to_latex


def test_csv_guards_formulas_and_leaves_numbers_alone():
    table = pd.DataFrame({"=name": ["=1+1", " @cmd", "-2", "a,b 🎬"], "score": [-0.5, 1, 2, 3]})
    read = pd.read_csv(io.StringIO(to_csv(table)))
    assert list(read["'=name"]) == ["'=1+1", "' @cmd", "-2", "a,b 🎬"]
    assert read["score"][0] == -0.5


def test_latex_escapes_text():
    table = pd.DataFrame({"trait": [r"$5 & 10% \input{x}", None], "mean": [0.12345, None]})
    latex = to_latex(table, "a_b")
    assert r"\$5 \& 10\% \textbackslash{}input\{x\} & 0.123 \\" in latex
    assert r"-- & -- \\" in latex
    assert r"\caption{a\_b}" in latex


def test_people_read_display_names_and_the_ids_stay_for_files():
    ids = ["item-knn", "apg, valid only", "mine"]
    table = pd.DataFrame({"method": ids, "behind": "none", "condition": "none"})
    read = in_words(table)
    assert list(read["method"]) == ["Similar items", "APG4RecSim, valid only", "mine"]
    assert (read["behind"][0], read["condition"][0]) == ("No profile", "none")
    assert list(table["method"]) == ids

import shutil
import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest

from core.reports.paper import paper_table
from core.reports.tables import to_latex


def run(dataset, p):
    means = {"apg": 0.5, "my_50%": 0.4, "none": 0.3}
    rows = [
        {"engine": "embedded", "method": method, "metric": metric, "mean": mean, "users": 9}
        | {"low": mean - 0.1, "high": mean + 0.05}
        for method, mean in means.items()
        for metric in ("ndcg@5", "hr@3", "rmse")
    ]
    pair = {"engine": "embedded", "method": "apg", "other_engine": "embedded", "other": "my_50%"}
    pair |= {"metric": "ndcg@5", "gap": 0.1, "low": 0, "high": 0.2, "users": 9, "p": p}
    summary = {"results": rows, "pairs": [pair | {"real": p < 0.05, "needed": None}]}
    return SimpleNamespace(
        id="r", kind="evaluate", status="finished", dataset_name=dataset, summary=summary
    )


def test_the_best_is_marked_only_where_it_beats_the_second():
    table = paper_table([run("films", 0.03), run("books", 0.2)], ["ndcg@5", "rmse"])
    cells = {line.split(" & ")[0]: line.split(" & ")[1:] for line in table.splitlines()}
    assert cells["APG4RecSim"][0] == r"\textbf{0.500}$^{*}$\,$^{+0.050}_{-0.100}$"
    assert cells["APG4RecSim"][2] == r"\textbf{0.500}\,$^{+0.050}_{-0.100}$"
    assert cells["No profile"][1].startswith(r"\textbf")
    assert cells[r"my\_50\%"][0].startswith(r"\underline")
    assert r"\multicolumn{2}{c}{books}" in table
    assert "9 users and the engine embedded (a statistical model, not an LLM)." in table


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles(tmp_path):
    table = paper_table([run("a_b & c", 0.001), run("{d}", 0.2)], caption="100% #1")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{table}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_wide_table_stays_on_the_page(tmp_path):
    table = to_latex(pd.DataFrame({f"metric {n}": ["0.500 (0.400 to 0.600)"] for n in range(6)}))
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\noindent"
    (tmp_path / "wide.tex").write_text(f"{start}\n{table}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "wide.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout

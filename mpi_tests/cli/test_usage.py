"""Commands, options, configs and sample sheets as people type them, and the pages that the program writes."""

import re
import subprocess

import pytest
from harness import answers, ncdseq, refused


def commands():
    return re.findall(r"^  (\w+) +\S", ncdseq("--help").stdout.split("Commands:")[1], re.MULTILINE)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("clasify", "did you mean 'classify'"),
        ("Build", "did you mean 'build'"),
        ("--verison", "did you mean '--version'"),
        ("version", "did you mean '--version'"),
        ("classify --lables x", "did you mean '--labels'"),
        ("classify --per_class=3", "did you mean '--per-class'"),
        ("classify --ref x", "did you mean '--reference'"),
        ("classify --k 3", "did you mean '-k'"),
        ("classify -db x", "did you mean '--db'"),
        ("classify -rule vote", "did you mean '--rule'"),
        ("classify –strand both", "did you mean '--strand'"),
        ("classify --db x -q y --rule vot", "did you mean 'vote'"),
        ("classify --db x -q y -k 0", "-k 0: give a whole number"),
        ("classify --db", "--db needs a value"),
        ("export", "needs FILE.h5"),
        ("sweep a.toml b.toml", "unexpected argument 'b.toml'"),
        ("", "give a command"),
    ],
)
def test_a_slip_is_explained(typed, expected):
    assert expected in refused(*typed.split())


def test_a_second_label_table_gets_a_warning(community):
    done = ncdseq("build", "--labels", "first.tsv", *community.references, "--dry-run")
    assert "first.tsv is not read" in done.stderr


def test_help_manual_and_completion_cover_every_option():
    manual = ncdseq("--man").stdout.replace("\\-", "-")
    script = ncdseq("--completion").stdout
    assert {"build", "classify", "export", "info"} <= set(commands())
    for name in commands():
        page, example = ncdseq(name, "--help").stdout.split("Example:")
        assert f"ncdseq {name}" in example
        options = set(re.findall(r"^  (?:-\w, )?(--?[\w-]+)", page, re.MULTILINE))
        assert all(option in manual for option in options)
        ask = f'COMP_WORDS=(ncdseq {name} -); COMP_CWORD=2; _ncdseq; echo "${{COMPREPLY[@]}}"'
        assert set(subprocess.check_output(["bash", "-c", script + ask], text=True).split()) == options


def test_version_names_the_libraries():
    assert re.search(r"(?s)^ncdseq \d+\.\d+\.\d+.*HDF5.*MPI.*instruction set +\w+.*zlib", ncdseq("--version").stdout)


class TestConfig:
    @pytest.fixture
    def arguments(self, community, database, tmp_path):
        def with_config(text):
            (tmp_path / "run.toml").write_bytes(text.encode())
            inputs = ("--db", database, "-q", community.queries, "--config", tmp_path / "run.toml")
            return "classify", *inputs, "--force", "-o", tmp_path / "out.h5"

        return with_config

    @pytest.mark.parametrize(
        ("text", "flags"),
        [
            ('k = 3\nrule = "vote"\n', ""),
            ("\ufeff# ours\r\nK = '3'\r\nRule = 'VOTE'  # or nearest\r\nall_ranks = false", ""),
            ('k = 9\nformat = "hits"\n[classify]\nk = 3.0\nrule = "vote"\n[build]\nseed = 4\n', ""),
            ('k = 9\nrule = "vote"\n', "-k3"),
        ],
    )
    def test_a_config_equals_its_flags(self, text, flags, arguments, tmp_path):
        ncdseq(*arguments(""), "-k", 3, "--rule=vote")
        expected = answers(tmp_path / "out.h5")
        ncdseq(*arguments(text), *flags.split())
        assert answers(tmp_path / "out.h5") == expected

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("k = 3\nrule = vote\n", "line 2: this is not valid TOML"),
            ('rul = "vote"\n', "line 1: unknown option 'rul' (did you mean 'rule'?)"),
            ("[clasify]\nk = 3\n", "line 1: unknown section [clasify] (did you mean 'classify'?)"),
            ("k = [1, 2]\n", "line 1: k takes one value"),
            ("all-ranks = true\nall_ranks = false\n", "line 2: all-ranks is set twice"),
        ],
    )
    def test_a_fault_names_its_line(self, text, expected, arguments):
        assert f"run.toml: {expected}" in refused(*arguments(text))


def test_a_sample_sheet_from_a_spreadsheet(community, database, tmp_path):
    sheet = f'\ufeffRun 7;;\r\n\r\nSample;R1;R2\r\n"gut 1";{community.queries};NA\r\n#old;gone.fq;\r\n;;\r\n'
    (tmp_path / "sheet.csv").write_bytes(sheet.encode())
    ncdseq("classify", "--db", database, "--samples", tmp_path / "sheet.csv", "-o", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").glob("*.h5")] == ["gut 1.h5"]

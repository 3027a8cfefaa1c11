"""References whose taxids lie below their species."""

import random
from collections import Counter

import pytest
from harness import export, mutate, ncdseq, random_dna, rows_of, write_fasta, write_table
from result_kit import classify

# taxid, parent, rank, name
NODES = [
    (1, 1, "no rank", "root"),
    (2, 1, "domain", "Bacteria"),
    (10, 2, "genus", "Alpha"),
    (11, 10, "species", "Alpha one"),
    (12, 11, "subspecies", "Alpha one subsp. a"),
    (13, 12, "serotype", "Alpha one serovar S"),
    (14, 13, "strain", "Alpha one LT2"),
    (15, 11, "strain", "Alpha one K1"),
    (20, 10, "no rank", "unclassified Alpha"),
    (21, 20, "species", "Alpha two"),
    (22, 21, "no rank", "Alpha two isolate 7"),
    *((100 + index, 2, "genus", f"Other{index}") for index in range(8)),
    *((200 + index, 100 + index, "species", f"Other{index} one") for index in range(8)),
]
READS = 200


@pytest.fixture(scope="module")
def strains(tmp_path_factory):
    """A result, and the taxid that each read should get."""
    folder, rng = tmp_path_factory.mktemp("strains"), random.Random(1)
    write_table(folder / "nodes.dmp", [(taxid, "|", parent, "|", rank, "|") for taxid, parent, rank, _ in NODES])
    write_table(folder / "names.dmp", [(node[0], "|", node[3], "|", "", "|", "scientific name", "|") for node in NODES])
    one, two, shared = random_dna(rng, 12_000), random_dna(rng, 12_000), random_dna(rng, 3000)
    own = {14: one, 15: mutate(rng, one, 0.04), 21: two, 22: mutate(rng, two, 0.04)}
    genomes = {**own, 21: own[21] + shared, 22: own[22] + shared}
    genomes |= {200 + index: random_dna(rng, 12_000) for index in range(8)}
    reads = [
        (f"{taxid}_{index}", bases[(start := rng.randrange(len(bases) - 250)) : start + 250])
        for taxid, bases in [*own.items(), ("21_shared", shared)]
        for index in range(READS)
    ]
    references = ("-r", write_fasta(folder / "references.fa", genomes.items()), "--taxonomy", folder)
    return classify(folder / "r.h5", *references, "--compressor", "dna", "-q", write_fasta(folder / "q.fa", reads))


def test_reads_get_their_references_own_taxid(strains):
    calls = export(strains)
    found = Counter((call["id"].rsplit("_", 1)[0], call["taxid"]) for call in calls)
    assert all(found[taxid, taxid] > 0.9 * READS for taxid in ("14", "15", "22"))
    # A reference of no named strain has its say, alone or beside one that has the same bases.
    assert found["21", "21"] == found["21_shared", "21"] == READS
    lineages = {(call["species"], call["subspecies"], call["strain"]) for call in calls if call["taxid"] == "14"}
    assert lineages == {("Alpha one", "Alpha one subsp. a", "Alpha one LT2")}


def test_species_count_their_strains_together(strains):
    report = [line.split("\t") for line in ncdseq("export", strains, "--format", "kreport").stdout.splitlines()]
    codes = {taxid: (code, int(clade)) for _, clade, _, code, taxid, _ in report}
    assert codes["11"] == ("S", 2 * READS) and codes["21"] == ("S", 3 * READS)
    assert [codes[taxid][0] for taxid in ("12", "14", "15", "22")] == ["S1", "S2", "S1", "S1"]
    assert "14\tstrain\t2|||||10|11|14\t" in ncdseq("export", strains, "--format", "cami-profile").stdout
    found = {
        row["species"]: int(row["reads"]) for row in rows_of(ncdseq("profile", strains).stdout) if row["taxid"] != "0"
    }
    assert found == {"Alpha one": 2 * READS, "Alpha two": 3 * READS}

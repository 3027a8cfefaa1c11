"""Lineage strings in their makers' styles, and keys that fit both a record and a file."""

import random

import pytest
from harness import best_guesses, ncdseq, random_dna, refused, rows_of, write_fasta, write_table

PREFIXES = {
    "d": "superkingdom",
    "r": "realm",
    "sg": "supergroup",
    "k": "kingdom",
    "p": "phylum",
    "dv": "division",
    "sd": "subdivision",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "ss": "subspecies",
    "t": "strain",
}
ENTERIC = "Pseudomonadota;Gammaproteobacteria;Enterobacterales;Enterobacteriaceae"
ENTERIC_RANKS = "p=Pseudomonadota|c=Gammaproteobacteria|o=Enterobacterales|f=Enterobacteriaceae"
BACILLI = "Bacillota;Bacilli;Bacillales;Bacillaceae"
BACILLI_RANKS = "p=Bacillota|c=Bacilli|o=Bacillales|f=Bacillaceae"
CORONA = "Viruses;Riboviria;Orthornavirae;Pisuviricota;Pisoniviricetes;Nidovirales"
CORONA_RANKS = "d=Viruses|r=Riboviria|k=Orthornavirae|p=Pisuviricota|c=Pisoniviricetes|o=Nidovirales|f=Coronaviridae"

# Each is read alike in a table and in a header.
LINEAGES = {
    f"Bacteria; Pseudomonadati; {ENTERIC}; Escherichia.": f"d=Bacteria|k=Pseudomonadati|{ENTERIC_RANKS}|g=Escherichia",
    f"cellular organisms;Bacteria;Bacillati;{BACILLI};Bacillus;Bacillus cereus group;Bacillus anthracis": (
        f"d=Bacteria|k=Bacillati|{BACILLI_RANKS}|g=Bacillus|s=Bacillus anthracis"
    ),
    f"Bacteria;{BACILLI};Bacillus;Bacillus cereus group": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus",
    f"Bacteria;{BACILLI};Bacillus;unclassified Bacillus;Bacillus sp. X1": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus",
    f"Bacteria;{BACILLI};Bacillus;Bacillus sp. X1": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus|s=Bacillus sp. X1",
    f"Bacteria;{ENTERIC};environmental samples;uncultured bacterium": f"d=Bacteria|{ENTERIC_RANKS}",
    f"Bacteria;{ENTERIC};Klebsiella/Raoultella group;Klebsiella": f"d=Bacteria|{ENTERIC_RANKS}|g=Klebsiella",
    "Bacteria;Pseudomonadati;FCB group;Bacteroidota/Chlorobiota group;Bacteroidota;Bacteroidia;Bacteroidales": (
        "d=Bacteria|k=Pseudomonadati|p=Bacteroidota|c=Bacteroidia|o=Bacteroidales"
    ),
    "Bacteria;Terrabacteria group;Firmicutes;Bacilli": "d=Bacteria|p=Firmicutes|c=Bacilli",
    "Bacteria;Pseudomonadota;Betaproteobacteria;Betaproteobacteria incertae sedis;Candidatus Accumulibacter": (
        "d=Bacteria|p=Pseudomonadota|c=Betaproteobacteria"
    ),
    "Bacteria;Cyanobacteria;Nostocales;Nostocaceae;Nostoc": "d=Bacteria|o=Nostocales|f=Nostocaceae|g=Nostoc",
    'Root;Bacteria;"Actinobacteria";Actinobacteria;Actinobacteridae;Actinomycetales;Frankineae;Frankiaceae;Frankia': (
        "d=Bacteria|p=Actinobacteria|c=Actinobacteria|o=Actinomycetales|f=Frankiaceae|g=Frankia"
    ),
    "Bacteria;Chloroflexi;Anaerolineae;SBR1031": "d=Bacteria|p=Chloroflexi|c=Anaerolineae|o=SBR1031",
    "Bacteria;Planctomycetes;Phycisphaerae": "d=Bacteria|p=Planctomycetes|c=Phycisphaerae",
    "Bacteria;Firmicutes;Clostridia;Clostridiales;Clostridiaceae;Clostridium sensu stricto 1": (
        "d=Bacteria|p=Firmicutes|c=Clostridia|o=Clostridiales|f=Clostridiaceae|g=Clostridium sensu stricto 1"
    ),
    "Bacteria;Bacillati;Bacillota;Clostridia;Clostridia vadinBB60 group;Incertae Sedis": (
        "d=Bacteria|k=Bacillati|p=Bacillota|c=Clostridia|o=Clostridia vadinBB60 group|f=Incertae Sedis"
    ),
    "Bacteria;Cyanobacteriota;Cyanobacteriia;Chloroplast;Oryza sativa": (
        "d=Bacteria|p=Cyanobacteriota|c=Cyanobacteriia|o=Chloroplast"
    ),
    f"{CORONA};Cornidovirineae;Coronaviridae;Orthocoronavirinae;Betacoronavirus;Sarbecovirus;SARS coronavirus": (
        f"{CORONA_RANKS}|g=Betacoronavirus|s=SARS coronavirus"
    ),
    f"{CORONA};Coronaviridae;Betacoronavirus;Embecovirus": f"{CORONA_RANKS}|g=Betacoronavirus",
    "Viruses;Uroviricota;Caudoviricetes;Herelleviridae;Kayvirus;Kayvirus kay": (
        "d=Viruses|p=Uroviricota|c=Caudoviricetes|f=Herelleviridae|g=Kayvirus|s=Kayvirus kay"
    ),
    "cellular organisms;Eukaryota;Opisthokonta;Metazoa;Eumetazoa;Bilateria;Deuterostomia;Chordata;Craniata;Vertebrata;"
    "Mammalia;Theria;Primates;Haplorrhini;Simiiformes;Catarrhini;Hominoidea;Hominidae;Homininae;Homo;Homo sapiens": (
        "d=Eukaryota|k=Metazoa|f=Hominidae|g=Homo|s=Homo sapiens"
    ),
    "Eukaryota;Opisthokonta;Fungi;Dikarya;Ascomycota;saccharomyceta;Saccharomycotina;Saccharomycetes;"
    "Saccharomycetales;Saccharomycetaceae;Saccharomyces": (
        "d=Eukaryota|k=Fungi|p=Ascomycota|c=Saccharomycetes|o=Saccharomycetales|f=Saccharomycetaceae|g=Saccharomyces"
    ),
    "cellular organisms;Eukaryota;Apusozoa;Apusomonadida": "d=Eukaryota",
    f"Bacteria;{ENTERIC};Some group;Pluralibacter": f"d=Bacteria|{ENTERIC_RANKS}|g=Pluralibacter",
    f"Bacteria;{BACILLI};Bacillus;Bacillus sp. group": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus|s=Bacillus sp. group",
    "Eukaryota;SAR;Alveolata;Ciliophora": "d=Eukaryota",
    "Eukaryota;Chordata;Mammalia;Rodentia;Muridae;Mus;Mus musculus": (
        "d=Eukaryota|p=Chordata|c=Mammalia|o=Rodentia|f=Muridae|g=Mus|s=Mus musculus"
    ),
    "Eukaryota:plas;TSAR:plas;Stramenopiles:plas;Gyrista:plas;C:plas;O:plas;F:plas;G:plas;G_sp.:plas;": (
        "d=Eukaryota:plas|sg=TSAR:plas|dv=Stramenopiles:plas|sd=Gyrista:plas|c=C:plas|o=O:plas|f=F:plas|g=G:plas|"
        "s=G_sp.:plas"
    ),
    "Eukaryota;Opisthokonta;Fungi;Ascomycota;Pezizomycotina;Eurotiomycetes;Aspergillus;Aspergillus_niger": (
        "d=Eukaryota|sg=Opisthokonta|dv=Fungi|c=Ascomycota|o=Pezizomycotina|f=Eurotiomycetes|g=Aspergillus|"
        "s=Aspergillus_niger"
    ),
    "k__Fungi;p__Basidiomycota;g__Amanita": "k=Fungi|p=Basidiomycota|g=Amanita",
    "k__Archaea;x__TACK group;p__Thermoproteota": "d=Archaea|p=Thermoproteota",
    "domain__Bacteria;phylum__Bacillota;subclass__Other": "d=Bacteria|p=Bacillota",
    ";".join(f"{prefix}__N{prefix}" for prefix in PREFIXES): "|".join(f"{prefix}=N{prefix}" for prefix in PREFIXES),
}
HEADERS = {
    f"X1.1.900 Bacteria;Pseudomonadati;{ENTERIC};Escherichia-Shigella;Shigella flexneri 2a": (
        f"d=Bacteria|k=Pseudomonadati|{ENTERIC_RANKS}|g=Escherichia-Shigella|s=Shigella flexneri"
    ),
    f"X2.1.900 Bacteria;{BACILLI};Bacillus;Oryza sativa": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus",
    f"X3.1.900 Bacteria;{BACILLI};Bacillus;Bacillus sp. 7": f"d=Bacteria|{BACILLI_RANKS}|g=Bacillus",
    "X4.1.900 Bacteria;Patescibacteria;WWE3;unidentified": "d=Bacteria|p=Patescibacteria|c=WWE3",
    "X5.1.900 Eukaryota;Amorphea;Obazoa;Opisthokonta;Holozoa;Monosiga;Monosiga ovata": (
        "d=Eukaryota|g=Monosiga|s=Monosiga ovata"
    ),
    "Bacteria;Marinimicrobia (SAR406 clade);Incertae Sedis;": (
        "d=Bacteria|p=Marinimicrobia (SAR406 clade)|c=Incertae Sedis"
    ),
    "X6;tax=d:Bacteria,p:Candidatus Saccharibacteria,g:TM7 a;size=4;": (
        "d=Bacteria|p=Candidatus Saccharibacteria|g=TM7 a"
    ),
    "Amanita_x|X7|SH1.09FU|reps|k__Fungi;p__Basidiomycota;s__Amanita_x": "k=Fungi|p=Basidiomycota|s=Amanita_x",
    "X8|k__Fungi;p__Ascomycota|SH2.09FU": "k=Fungi|p=Ascomycota",
    'X9 a; b\tLineage=Root;rootrank;Bacteria;domain;"Chloroflexi";phylum;Sub;subclass;Kouleothrix;genus': (
        "d=Bacteria|p=Chloroflexi|g=Kouleothrix"
    ),
}


def spelled_out(short):
    return {PREFIXES[prefix]: name for prefix, name in (each.split("=") for each in short.split("|"))}


def labels_read(folder, headers, *options):
    """Each reference's labels, as the call of its own sequence, and the log."""
    rng = random.Random(1)
    references = write_fasta(folder / "references.fa", [(header, random_dna(rng, 200)) for header in headers])
    job = ("-r", references, "-q", references, "--compressor", "gzip", "--sampling", "whole", "--force")
    log = ncdseq("classify", *job, *options, "-o", folder / "r.h5").stderr
    rows = best_guesses(folder / "r.h5")
    return [{name: cell for name, cell in row.items() if cell and f"{name}_confidence" in row} for row in rows], log


def labels_of_table(folder, header, rows, *options):
    table = write_table(folder / "labels.tsv", [header, *((f"r{i}", *row) for i, row in enumerate(rows))])
    return labels_read(folder, [f"r{i}" for i in range(len(rows))], "--labels", table, *options)


def test_lineages_in_a_table(tmp_path):
    found, _ = labels_of_table(tmp_path, ("id", "lineage"), [(text,) for text in LINEAGES])
    assert dict(zip(LINEAGES, found)) == {text: spelled_out(short) for text, short in LINEAGES.items()}


def test_lineages_in_headers(tmp_path):
    expected = {f"r{i} {text}": short for i, (text, short) in enumerate(LINEAGES.items())} | HEADERS
    found, _ = labels_read(tmp_path, expected)
    assert dict(zip(expected, found)) == {text: spelled_out(short) for text, short in expected.items()}


def test_an_exported_lineage_reads_back(tmp_path):
    expected, _ = labels_of_table(tmp_path, ("id", "lineage"), [(text,) for text in LINEAGES])
    rows = rows_of(ncdseq("export", tmp_path / "r.h5", "--format", "table", "--min-confidence", 0).stdout)[1:]
    found, log = labels_of_table(tmp_path, ("id", "lineage"), [(row["lineage"],) for row in rows])
    assert {frozenset(each.items()) for each in found} == {frozenset(each.items()) for each in expected}
    assert "left out" not in log and "by place" not in log


def test_what_is_inferred_or_left_out_takes_one_message_each(tmp_path):
    texts = ["Bacteria;PVC group;Chlamydiota", "Archaea;TACK group;Thermoproteota", "d__Bacteria;p__X", "Life;Beasts"]
    _, log = labels_of_table(tmp_path, ("id", "lineage"), [(text,) for text in texts])
    assert log.count("2 lineages state no ranks") == 1 and "superkingdom Bacteria, phylum Chlamydiota" in log
    assert log.count("2 names are left out") == 1 and "'PVC group', 'TACK group'" in log
    assert "each is one label in the column lineage: 'Life;Beasts'" in log


def test_only_the_lineage_of_gtdbs_tables_gives_labels(tmp_path):
    (tmp_path / "dump").mkdir()
    (tmp_path / "dump" / "nodes.dmp").write_text("1\t|\t1\t|\tno rank\t|\n7\t|\t1\t|\tgenus\t|\n")
    (tmp_path / "dump" / "names.dmp").write_text("7\t|\tOther\t|\t\t|\tscientific name\t|\n")
    header = ("accession", "gc_count", "gtdb_representative", "gtdb_taxonomy", "ncbi_taxid", "ncbi_taxonomy")
    row = (5, "t", "d__Bacteria;g__Blautia_A", 7, "d__Bacteria;g__Other")
    for options in ((), ("--taxonomy", tmp_path / "dump")):
        found, log = labels_of_table(tmp_path, header, [row], *options)
        assert found == [spelled_out("d=Bacteria|g=Blautia_A")] and "only its column gtdb_taxonomy" in log
    rows = [("d__Bacteria;g__Blautia_A;s__", 91.5), ("Unclassified Archaea", "N/A")]
    found, log = labels_of_table(tmp_path, ("user_genome", "classification", "msa_percent"), rows)
    assert found == [spelled_out("d=Bacteria|g=Blautia_A"), spelled_out("d=Archaea")] and "GTDB-Tk" in log


class TestNumberedKeys:
    """The same files and table as references with their labels, and as queries with their truth."""

    @pytest.fixture
    def job(self, tmp_path):
        def make(ids_by_file, genera):
            rng = random.Random(1)
            (tmp_path / "bins").mkdir(exist_ok=True)
            for name, ids in ids_by_file.items():
                write_fasta(tmp_path / "bins" / f"{name}.fa", [(each, random_dna(rng, 200)) for each in ids])
            table = write_table(tmp_path / "labels.tsv", [("id", "genus"), *genera.items()])
            inputs = ("-r", tmp_path / "bins", "-q", tmp_path / "bins", "--labels", table)
            return "classify", *inputs, "--compressor", "gzip", "--sampling", "whole", "-o", tmp_path / "r.h5"

        return make

    @pytest.mark.parametrize(
        ("files", "genera", "expected", "reading"),
        [
            ({1: "123", 2: "12"}, {1: "A", 2: "B"}, "AAABB", "files"),
            ({1: "12", 2: "3"}, {1: "A", 2: "B", 3: "C"}, "ABC", "records"),
            ({1: "12", "x": "2"}, {1: "A", 2: "B"}, "ABB", "records"),
            ({1: "12", 2: "12"}, {"1.fa": "A", "2.fa": "B"}, "AABB", None),
            ({"x": "ab", "y": "c"}, {"x": "A", "y": "B", "b": "C"}, "ACB", None),
        ],
    )
    def test_the_only_reading_that_fits(self, files, genera, expected, reading, job, tmp_path):
        log = ncdseq(*job(files, genera)).stderr
        assert "".join(row["genus"] for row in best_guesses(tmp_path / "r.h5")) == expected
        scored = ncdseq("evaluate", tmp_path / "r.h5", "--truth", tmp_path / "labels.tsv")
        assert [(int(row["queries"]), float(row["accuracy"])) for row in rows_of(scored.stdout)] == [(len(expected), 1)]
        for text in (log, scored.stderr):
            assert f"read as {reading}" in text if reading else "read as" not in text

    def test_two_readings_are_refused(self, job, tmp_path):
        files = {1: "12", 2: "12"}
        ncdseq(*job(files, {"1.fa": "A", "2.fa": "B"}))
        messages = [refused(*job(files, {1: "A", 2: "B"}), "--force")]
        messages.append(refused("evaluate", tmp_path / "r.h5", "--truth", tmp_path / "labels.tsv"))
        for message in messages:
            assert all(part in message for part in ("key '2'", "record 2 of", "bins/1.fa", "bins/2.fa", "as 1.fa"))

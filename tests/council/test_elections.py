import pytest

from vieraugen.council import aggregate, read_election

HEAD = "# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 5\n# ALTERNATIVE NAME 2: Köln\n"


@pytest.fixture
def read(tmp_path):
    def from_text(name, text, cells=None, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_election(tmp_path / name, cells)

    return from_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize(
    ("name", "text", "cells"),
    [
        ("e.toi", HEAD + "3: 1, 2\r\n\r\n2: 2,{1, 3}\n", None),
        ("e.csv", "voter,weight,Bonn,Köln,Ulm\nA,3,1,2,\nB,2,2,1,2\n", "ranks"),
        ("e.csv", "Gewicht;Bonn;Köln;Ulm\n3;0,9;0,5;0\n2;0;1;0\n", None),
        ("e.csv", "count,first,second,third\n3,Bonn,Köln,Ulm\n2,köln,,\n", None),
        ("e.csv", "Platz 3,Platz 2,Platz 1,Anzahl\nUlm,Köln,Bonn,3\n,,Köln,2\n", None),
    ],
)
def test_one_election_counts_the_same_in_every_format(read, name, text, cells, encoding):
    election = read(name, text, cells, encoding)
    assert election.options[1] == "Köln"
    assert aggregate(election.ballots, "borda")["scores"] == [7, 7, 1]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("e.soi", "3: 1,2\n", "not a PrefLib file"),
        ("e.soi", HEAD + "3: 1,2\n", "states 5 voters, but holds 3"),
        ("e.soi", HEAD + "5: 1,4\n", "line 4.*outside 1 to 3"),
        ("e.soi", HEAD + "5: 1,1\n", "line 4.*more than once"),
        ("e.soi", HEAD + "5: 1 2\n", "line 4.*not a ballot"),
        ("e.csv", "Bonn,Köln\n1,2\n2,1\n", "--cells ranks or --cells scores"),
        ("e.csv", "Bonn,Köln\n0,7\n5,\n", "row 3.*Köln.*missing"),
        ("e.csv", "Bonn,Köln\n0,7\n5,NaN\n", "row 3.*Köln"),
        ("e.csv", "weight,Bonn,Köln\n-1,0,7\n", "row 2.*negative"),
        ("e.csv", "Bonn,Köln\nKöln,Bonn\nBonn,Köln\n", "must name the columns"),
        ("e.csv", "first,second,remarks\nBonn,Köln,late\n", 'Which place is "remarks"'),
        ("e.csv", "1,0\n0,1\n", "must name the columns|empty"),
    ],
)
def test_a_bad_file_is_refused_with_place_and_cause(read, name, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(name, text)


def test_names_that_differ_only_in_punctuation_are_pointed_out(read):
    election = read("e.csv", "choice\nBonn\nUlm\nBonn.\n")
    assert len(election.options) == 3
    assert "Bonn / Bonn." in election.notes[0].en

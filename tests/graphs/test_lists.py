"""Files of nodes and edges."""

import re
from datetime import date

import pytest

from groundplan.core.errors import SourceError

NODES = "id,label,name\n1,Person,Ann\n2,Person,Bob\n3,Movie,Up\n"
EDGES = "source,target,type,stars\n1,3,LIKES,4.5\n2,3,LIKES,3\n"
LIKES = "MATCH (a:Person)-[r:LIKES]->(b:Movie) RETURN a.name, r.stars, b.name ORDER BY a.name"
SPACES = {
    "people.csv": "id:ID(Person),name\n1,Ann\n2,Bob\n",
    "films.csv": ":ID(Film),name:string,:LABEL\n1,Up,Movie\n",
    "likes.csv": ":START_ID(Person),:END_ID(Film),:TYPE,stars:float\n1,1,LIKES,4.5\n2,1,LIKES,3\n",
}


@pytest.mark.parametrize(
    "files",
    [
        {"nodes.csv": NODES, "edges.csv": EDGES},
        {
            "nodes.tsv": NODES.replace(",", "\t").encode("utf-16"),
            "edges.csv": EDGES.replace(",", ";").replace(".", ","),
        },
        {
            "Person.csv": "Person ID,name\n007,Ann\n7,Bob\n",
            "nodes_Movie.json": '[{"id": 3, "name": "Up"}]',
            "LIKES.csv": "From,To,stars\n007,3.0,4.5\n7,3.0,3\n",
        },
        SPACES,
        {**SPACES, "people.csv": "1,Ann\n", "people-part2.csv": "2,Bob\n", "people_header.csv": "id:ID(Person),name\n"},
        {
            "all.csv": "_id,_labels,name,_start,_end,_type,stars\n"
            "0,:Person,Ann,,,,\n1,:Person,Bob,,,,\n2,:Movie,Up,,,,\n,,,0,2,LIKES,4.5\n,,,1,2,LIKES,3\n"
        },
    ],
    ids=["plain", "european", "a file each", "id spaces", "header files", "apoc"],
)
def test_each_way_of_listing_a_graph_gives_the_same_one(graph, files):
    found = graph(files)
    assert found.rows(LIKES) == [["Ann", 4.5, "Up"], ["Bob", 3, "Up"]]
    assert sorted(found.catalog.names) == ["LIKES", "Movie", "Person"]
    assert found.catalog["LIKES"].column_names == ["stars"]


def test_declared_types_hold(graph):
    header = "code:ID,zip:string,n:long,w:double,ok:boolean,day:date,tags:string[],ns:int[],x:IGNORE,:LABEL"
    found = graph({"n.csv": f"{header}\n01,1234,9007199254740993,2,TRUE,2020-01-31,a;b,1;2,junk,A;B\n02,,,,,,,,,A\n"})
    first = {
        "zip": "1234",
        "n": 2**53 + 1,
        "w": 2.0,
        "ok": True,
        "day": date(2020, 1, 31),
        "tags": ["a", "b"],
        "ns": [1, 2],
    }
    assert found.rows("MATCH (n:A) RETURN n") == [[{"code": "01", **first}], [{"code": "02"}]]
    assert (found.catalog["A"].key, found.catalog["A"].column("w").type) == (("code",), "DOUBLE")


def test_loose_edges_and_repeated_nodes_are_told_of(graph):
    found = graph(
        {"nodes.csv": NODES + "2,Person,Bob\n", "edges.csv": EDGES + "9,3,LIKES,1\n1,,LIKES,1\n1,8,HATES,1\n"}
    )
    assert len(found.rows(LIKES)) == 2
    assert found.catalog["LIKES"].notices == (
        "Left out 2 edges with an end that is no node's id (data rows 3 and 4 of edges.csv).",
    )
    assert "data row 5" in found.catalog.notices[0]
    assert "listed again (data row 4 of nodes.csv)" in found.catalog["Person"].notices[0]


def test_labels_and_types_that_are_missing_or_misspelt_are_told_of(graph):
    nodes = "id,label\n1.0,Person\n2.0,Person.\n3.0,\n"
    found = graph(
        {"nodes.csv": nodes, "edges.csv": "source,target,type\n1,2,KNOWS\n1,3,\n", "links.csv": "from,to\n"}
    ).catalog
    assert "spelt nearly as Person_ is" in found["Person"].notices[0]
    assert "no label (data row 3 of nodes.csv)" in found["Node"].notices[0]
    assert "no type (data row 2 of edges.csv)" in found["Edge"].notices[0]
    assert found.notices == ("links.csv has no rows.",)


def test_a_drawing_programs_captions_are_no_labels(graph):
    nodes = "Id,Label\n" + "".join(f"{at},{name}\n" for at, name in enumerate(["Ann", "Bob", "Cy", "Di", "Ed"]))
    found = graph({"nodes.csv": nodes, "edges.csv": "Source,Target,Type\n0,1,Undirected\n"})
    assert found.rows("MATCH (a:Node)-[r:Edge]->(b) RETURN a.Label, r.Type, b.Id") == [["Ann", "Undirected", 1]]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"nodes.csv": NODES + "1,Movie,It\n"}, "Two nodes have the id '1' (data rows 1 and 4 of nodes.csv)"),
        ({"nodes.csv": NODES + ",Movie,It\n"}, "The node in data row 4 of nodes.csv has no id"),
        ({"Firm.csv": "id,name\n3,Acme\n"}, "'3' is the id of more than one node (Firm and Movie)"),
        ({"edges.csv": "source,target\nAnn,Up\n"}, "No row of edges.csv joins two nodes"),
        ({"acted.csv": "person_id,movie_id\n1,3\n"}, "acted.csv has no column of ids"),
        ({"more.csv": "id:ID,n:int\na,1\nb,1.5\n"}, "In data row 2 of more.csv, '1.5' is not the int"),
        ({"more.csv": "id,day\na,01/02/2020\n"}, "Set read.date_order"),
        ({"nodes.csv": "id,label\n"}, "There is no node in"),
    ],
)
def test_what_would_give_another_graph_is_refused(graph, files, said):
    with pytest.raises(SourceError, match=re.escape(said)):
        graph({"nodes.csv": NODES, "edges.csv": EDGES, **files}).rows(LIKES)


def test_a_files_read_settings_apply(graph):
    found = graph({"n.csv": "id,day\na,01/02/2020\n"}, tables={"n": {"read": {"date_order": "dmy"}}})
    assert found.rows("MATCH (n) RETURN n.day") == [[date(2020, 2, 1)]]

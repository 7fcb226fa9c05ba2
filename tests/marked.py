"""Data and plans in which all that a person, a model or a source wrote holds a mark that no id or number can."""

from support import plan, search, sql

MARK = "zq"
SCRIPT = """
CREATE TABLE zqsales (zqid INTEGER PRIMARY KEY, zqtown TEXT, zqamount INTEGER);
INSERT INTO zqsales VALUES (1, 'Zqton', 7001), (2, 'Zqton', 7002), (3, 'Zqville', 7004);
"""
FILES = {"zqfolder/zqrules.md": "# Zqheading\n\nA zqaudit must be held every 6 months.\n"}
TOTAL = sql("SELECT SUM(zqamount) AS zqtotal FROM zqsales", "zqstep", goal="Zqgoal")
# Its second step has a literal in the wrong case, which the engine repairs.
REPAIRED = plan(
    TOTAL,
    sql("SELECT zqamount FROM zqsales WHERE zqtown = 'zqville' AND zqamount < $zqstep.zqtotal", "zqlater"),
    name="zqplan",
    question="Zqquestion?",
)
BROKEN = plan(sql("SELECT json(zqtown) AS zqjson FROM zqsales", "zqbad"), sql("SELECT $zqbad.zqjson", "zqnext"))
REFUSED = plan(sql("DELETE FROM zqsales", "zqwrite"))
LOOKUP = plan(search("zqaudit", "zqfound", depth="keyword"))

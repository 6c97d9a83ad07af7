"""A row estimator and a cost model for the experiment lab, with Python's standard library alone.

    planisphere experiment experiment.json --export exported
    python3 contender.py exported
    planisphere experiment experiment.json --out results
"""

import json
import math
import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


def read_lines(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def template_and_constants(sub_plan):
    sql = sub_plan["sql"]
    return NUMBER.sub("?", sql), [float(number) for number in NUMBER.findall(sql)]


def estimate_rows(sub_plans):
    """Gives the rows of the training sub-plan with the same template and the nearest constants."""
    training = [sub_plan for sub_plan in sub_plans if sub_plan["train"] and sub_plan["rows"] is not None]
    typical_rows = statistics.median(sub_plan["rows"] for sub_plan in training)
    seen = defaultdict(list)
    for sub_plan in training:
        template, constants = template_and_constants(sub_plan)
        seen[template].append((constants, sub_plan["rows"]))
    for sub_plan in sub_plans:
        if sub_plan["test"]:
            template, constants = template_and_constants(sub_plan)
            _, rows = min(seen[template], key=lambda each: math.dist(each[0], constants), default=(None, typical_rows))
            yield {"id": sub_plan["id"], "rows": rows}


def score_plans(plans):
    """Gives the rows that a plan's joins hold in memory or produce."""
    for plan in plans:
        if plan["test"]:
            joins = [operator for operator in plan["operators"] if "joinType" in operator]
            yield {"id": plan["id"], "score": sum(join["inputRows"][1] + join["rows"] for join in joins)}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_lines(folder / "rows.jsonl", estimate_rows(read_lines(folder / "sub-plans.jsonl")))
    write_lines(folder / "scores.jsonl", score_plans(read_lines(folder / "plans.jsonl")))

"""Reads {schema, examples} as JSON, and prints sqlglot's lineage for each example with the seconds that all took."""

import json
import logging
import sys
import time

import sqlglot
from sqlglot import exp
from sqlglot.lineage import to_node
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope
from sqlglot.schema import MappingSchema


def analyse(sql, dialect, schema):
    """Gives the source columns of each result column. This is sqlglot.lineage, parsing and qualifying only once."""
    query = sqlglot.parse_one(sql, dialect=dialect)
    if isinstance(query, (exp.Insert, exp.Create)):
        ctes, query = query.ctes if query.args.get("with_") else [], query.expression.unnest()
        for cte in ctes:
            query = query.with_(cte.alias, cte.this)
    query = qualify(query, dialect=dialect, schema=schema, validate_qualify_columns=False, identify=False)
    scope = build_scope(query)
    columns = []
    for position in range(len(query.selects)):
        leaves = [node for node in to_node(position, scope, dialect, trim_selects=False).walk() if isinstance(node.expression, exp.Table)]
        columns.append(sorted({f"{leaf.expression.name}.{exp.to_column(leaf.name, dialect=dialect).name}".lower() for leaf in leaves}))
    return columns


def main():
    logging.disable()
    request = json.load(sys.stdin)
    tables = {table: dict.fromkeys(columns, "unknown") for table, columns in request["schema"].items()}
    schemas = {dialect: MappingSchema(tables, dialect=dialect) for dialect in {example["dialect"] for example in request["examples"]}}
    for _ in range(3):  # the last round is warm
        answers, start = [], time.process_time()
        for example in request["examples"]:
            try:
                answers.append(analyse(example["sql"], example["dialect"], schemas[example["dialect"]]))
            except Exception:
                answers.append(None)
    json.dump({"answers": answers, "seconds": time.process_time() - start}, sys.stdout)


if __name__ == "__main__":
    main()

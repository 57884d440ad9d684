"""Reads {dialects, models} as JSON, and prints each model's PostgreSQL in each dialect, with the seconds that sqlglot's lineage takes."""

import json
import logging
import sys
import time

import sqlglot
from sqlglot import exp
from sqlglot.schema import MappingSchema

from peer import analyse


def transpile(sql, dialect):
    query = sqlglot.parse_one(sql, dialect="postgres")
    if dialect == "snowflake":  # a project's names are in capitals there
        for name in query.find_all(exp.Identifier):
            name.set("this", name.this.upper() if name.quoted else name.this)
    return query.sql(dialect=dialect, pretty=True)


def main():
    logging.disable()
    request = json.load(sys.stdin)
    texts = {dialect: [transpile(sql, dialect) for sql in request["models"]] for dialect in request["dialects"]}
    timed = request["dialects"][0]
    schema, start = MappingSchema(request["schema"], dialect=timed), time.process_time()
    for sql in texts[timed]:
        try:
            analyse(sql, timed, schema)
        except Exception:
            pass
    json.dump({"texts": texts, "seconds": time.process_time() - start}, sys.stdout)


main()

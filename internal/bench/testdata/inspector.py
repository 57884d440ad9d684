"""Reads a database's columns, keys and comments with SQLAlchemy's inspector.

Usage: inspector.py bulk|each URL. Prints the seconds taken, and the number of columns.
"""

import sys
import time

import sqlalchemy


def bulk(inspector):
    inspector.get_multi_pk_constraint()
    inspector.get_multi_foreign_keys()
    inspector.get_multi_table_comment()
    return sum(map(len, inspector.get_multi_columns().values()))


def each(inspector):
    columns = 0
    for table in inspector.get_table_names():
        inspector.get_pk_constraint(table)
        inspector.get_foreign_keys(table)
        inspector.get_table_comment(table)
        columns += len(inspector.get_columns(table))
    return columns


read = {"bulk": bulk, "each": each}[sys.argv[1]]
engine = sqlalchemy.create_engine(sqlalchemy.make_url(sys.argv[2]).set(drivername="postgresql+psycopg2"))
began = time.perf_counter()
with engine.connect() as connection:
    count = read(sqlalchemy.inspect(connection))
print(time.perf_counter() - began, count)

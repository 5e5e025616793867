"""Inserts rows, or replaces those that have their primary keys."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        insert = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)
        changes = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)

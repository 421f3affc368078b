"""Scratch databases on a PostgreSQL server, which by default is the one that XINGXI_TEST_DATABASE_URL names."""

import os
from urllib.parse import urlsplit
from uuid import uuid4

SERVER = os.environ.get("XINGXI_TEST_DATABASE_URL", "")


def connect(url):
    import psycopg

    return psycopg.connect(url, autocommit=True)


def name_of(url):
    return urlsplit(url).path[1:]


def create(server=SERVER, options="", name=""):
    """Makes a database, and returns its URL."""
    name = name or f"xingxi_test_{uuid4().hex}"
    execute(server, f"CREATE DATABASE {name} {options}")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def drop(url):
    execute(SERVER, f"DROP DATABASE IF EXISTS {name_of(url)} WITH (FORCE)")


def execute(url, statement):
    with connect(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []

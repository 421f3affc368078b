from django.db import migrations

SHELF = "shelf_id integer NOT NULL REFERENCES spaces_shelf (id) ON DELETE CASCADE"


class Migration(migrations.Migration):
    """The tables of spaces/search/postings.py. Django cannot declare one WITHOUT ROWID."""

    dependencies = [("spaces", "0001_initial")]

    operations = [
        migrations.RunSQL(
            [
                f"""CREATE TABLE search_term (
                    {SHELF}, term text NOT NULL, passages integer NOT NULL, newest blob NOT NULL,
                    PRIMARY KEY (shelf_id, term)
                ) WITHOUT ROWID""",
                "CREATE INDEX search_term_full ON search_term (shelf_id) WHERE length(newest) >= 256",
                f"CREATE TABLE search_block (id integer PRIMARY KEY, {SHELF}, term text NOT NULL, ids blob NOT NULL)",
                "CREATE INDEX search_block_term ON search_block (shelf_id, term)",
            ],
            ["DROP TABLE search_block", "DROP TABLE search_term"],
        )
    ]

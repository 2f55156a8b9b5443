"""Django's PostgreSQL backend, with transactions taking turns as they do on SQLite.

Every transaction here is short and writes: it checks something, such as a budget or a duplicate, and then acts on it.
One lock keeps all of those right on both databases, and leaves no order of locks to get wrong. Reads never wait.
"""

from django.db.backends.postgresql import base

from shamra.database.config import WRITE_LOCK


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        if not autocommit:
            try:
                with self.cursor() as cursor:
                    cursor.execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
            except BaseException:
                self.close()  # Or it would be left in a transaction that nobody ends.
                raise

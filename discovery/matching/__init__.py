"""The one duplicate matcher, for imports, searches and `shamra dedupe`. It needs no database."""

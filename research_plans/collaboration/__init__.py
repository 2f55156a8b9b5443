"""Sharing a plan, discussing it, and catching up with it. Pages and the API both come through here."""

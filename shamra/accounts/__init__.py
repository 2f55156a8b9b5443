"""Signing in, API tokens, invitations, passwords and their rate limits."""

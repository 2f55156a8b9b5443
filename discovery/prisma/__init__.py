"""Reporting a search under PRISMA: its protocol, its strategy and its flow of records."""

"""What a search tells its reader: the PRISMA flow, the strategy, the gap report and the downloads."""

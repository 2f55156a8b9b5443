"""From a topic to a cited research plan."""

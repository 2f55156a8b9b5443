"""The page on which an administrator connects a model and enters the sources' keys."""

"""Word, by python-docx."""

from research_plans.exports.typeset.word.body import render

__all__ = ["render"]

"""The agents: functions that call a model. They take and return the dataclasses of values.py, and store nothing."""

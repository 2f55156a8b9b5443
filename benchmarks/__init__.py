"""Measurements behind docs/measurements.md. They read corpora from the folder named by SHAMRA_TEST_DATA."""

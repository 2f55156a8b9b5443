"""The library: adding, correcting, listing and downloading papers. Every change goes through services.py."""

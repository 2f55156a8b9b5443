import sys
from importlib import import_module

from benchmarks import corpora, servers

PARTS = ("files", "library", "saving", "comments", "queue")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"Unknown: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}.")
parts = sys.argv[1:] or PARTS
if "queue" in parts:
    servers.connect_model()
corpora.start()
for part in parts:
    print(f"\n== {part}", flush=True)
    import_module(f"benchmarks.stalls.{part}").main()

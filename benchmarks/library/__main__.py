import sys
from importlib import import_module

from benchmarks import corpora

PARTS = ("exports", "duplicates", "ranking", "topics", "scale")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"Unknown: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}.")
corpora.start()
for part in sys.argv[1:] or PARTS:
    print(f"\n== {part}", flush=True)
    import_module(f"benchmarks.library.{part}").main()

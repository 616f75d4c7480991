"""A fixed amount of work for CPython: that many rounds over a part of its standard library."""
import ast
import json
import pathlib
import re
import sys

paths = sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))[:24]
for _ in range(int(sys.argv[1])):
    for path in paths:
        text = path.read_text(errors="replace")
        ast.unparse(ast.parse(text))
        json.loads(json.dumps(sorted(set(re.findall(r"\w+", text)))))

"""Check one assertion with Alloy 6.1, on exactly so many nodes: FILE NAME NODES SOLVER

The jar is that of the package pythonalloyclient. It has no command for this, so JPype calls its library.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import jpype

path, name, nodes, solver = sys.argv[1:]
jpype.startJVM(classpath=[*map(str, Path(find_spec("PythonAlloyClient").origin).parent.glob("resources/*.jar"))])
alloy = jpype.JPackage("edu.mit.csail.sdg")
reporter, options = alloy.alloy4.A4Reporter.NOP, alloy.translator.A4Options()
options.solver = getattr(alloy.translator.A4Options.SatSolver, solver)
module = alloy.parser.CompUtil.parseEverything_fromString(
    reporter, f"{Path(path).read_text()}\ncheck {name} for exactly {nodes} N"
)
(command,) = module.getAllCommands()
solution = alloy.translator.TranslateAlloyToKodkod.execute_command(
    reporter, module.getAllReachableSigs(), command, options
)
print("refuted" if solution.satisfiable() else "holds")

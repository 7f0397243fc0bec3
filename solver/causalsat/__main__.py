from causalsat.cli import program

program()

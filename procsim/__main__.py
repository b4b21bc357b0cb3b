"""`python -m procsim` is the command."""

from procsim.cli import program

if __name__ == "__main__":
    program()

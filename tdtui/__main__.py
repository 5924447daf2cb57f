from tdtui.cli import program

program()

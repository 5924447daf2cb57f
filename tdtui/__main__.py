from tdtui.cli import main

main(prog_name="tdtui")

from grnkit.cli import main

main(prog_name="grnkit")

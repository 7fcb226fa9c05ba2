from groundplan.interfaces.cli import main

main()

from meshtag.cli import main

main()

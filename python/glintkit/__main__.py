from glintkit.cli import main

main()

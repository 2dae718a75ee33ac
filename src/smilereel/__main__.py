from smilereel.cli.app import main

main()

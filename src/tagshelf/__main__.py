from tagshelf.cli import main

main()

from caronfox.cli import main

main()
